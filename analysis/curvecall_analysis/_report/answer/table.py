"""The answer for many arms: a row for each arm and link, with time and bytes for each medium."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress

from ..._look.tables import Heading
from ..._look.titles import link_in_words, media_in_words
from ..._metrics.declarations import figure_of
from ..._metrics.outcome import OVERLOADS
from ..._stats.groups import Group, Member
from ..._text import one_line
from ..tables import NO_FIGURE
from .contrast import Contrast, size, span, within

_MOST_MEDIA_IN_COLUMNS = 2  # a capture may hold dozens
_OF_DIFFERENCES = "The baseline's own delay, and each other arm's difference from it"
_OUR_HEADINGS = {"adds", "typical delay", "mean", "size", "failed"}
_OUR_HEADINGS |= {"security", "key", "added delay", "handshake time", "slower by"}
_OUR_HEADINGS |= {"buffer", "bit rate", "crypto CPU", "set-up"}
_OUR_HEADINGS |= {"network delay", "loss", "packet", "first media", "before it"}


@dataclass(frozen=True)
class AnswerTable:
    headings: list[str]  # each may have its unit on a second line
    rows: list[list[str]]
    name_columns: int
    title: str = ""

    @property
    def page_headings(self) -> list[Heading]:
        """Our own words get a capital there. The name of an arm or a medium stays as it is."""
        headings = []
        for name, is_figure, unit in (heading.partition("\n") for heading in self.headings):
            is_users = ":" in name or (unit and name not in _OUR_HEADINGS)
            headings.append(
                Heading(name if is_users else name[:1].upper() + name[1:], unit, bool(is_figure))
            )
        return headings


Row = tuple[Sequence[str], Mapping[object, str]]  # its names, and its cells by their columns' keys


def table_of(
    names: Sequence[str], columns: Mapping[object, str], rows: Iterable[Row]
) -> AnswerTable:
    """Takes the headings. Of the names, it leaves out those without one, and a lone link."""
    rows = list(rows)
    links = {own[names.index("link")] for own, _ in rows}
    kept = [len(links) > 1 if name == "link" else bool(name) for name in names]
    cells = [
        [*map(one_line, compress(own, kept)), *(row.get(key) or NO_FIGURE for key in columns)]
        for own, row in rows
    ]
    return AnswerTable([*compress(names, kept), *columns.values()], cells, sum(kept))


def answer_table(groups: Sequence[Group], contrasts: Sequence[Contrast]) -> AnswerTable:
    by_arm = {contrast.delay.candidate.results.label: contrast for contrast in contrasts}
    in_rows = len({(group.media_name, group.media) for group in groups}) > _MOST_MEDIA_IN_COLUMNS
    columns: dict[object, str] = {}
    rows: dict[object, tuple[list[str], dict[object, str]]] = {}
    for group in groups:
        medium, name = (group.media_name, group.media), media_in_words(group)
        column, row, prefix = (None, medium, "") if in_rows else (medium, None, f"{name}: ")
        columns[column, "time"] = f"{one_line(prefix + 'typical delay')}\nms"
        columns[column, "bytes"] = "adds\nbytes"
        for member in group.members:
            names = [name, link_in_words(group), member.name]
            _, cells = rows.setdefault((row, group.link, *names[1:]), (names, {}))
            cells[column, "time"] = _time(member, group, by_arm.get(member.results.label))
            cells[column, "bytes"] = cell_of(member, "overhead_bytes", 0)
    table = table_of(["medium" * in_rows, "link", "arm"], columns, rows.values())
    is_compared = any(contrast.delay.interval for contrast in contrasts)
    return replace(table, title=_OF_DIFFERENCES * is_compared)


def _time(member: Member, group: Group, contrast: Contrast | None) -> str:
    if not contrast or not (found := contrast.delay.interval):
        time = cell_of(member, "typical_delay_ms", 2)
        if member.results.outcome.count(*OVERLOADS):
            return f"overloaded: {time}"
        return f"baseline: {time}" if member is group.baseline and group.candidates else time
    if found.has_winner:
        return f"{size(found, '', 'faster', 'slower')} ({span(found)})"
    word = "same" if found.verdict == "equivalent" else "undecided"
    return f"{word}, {within(found).removesuffix(' ms')}"


def cell_of(member: Member, key: str, decimals: int) -> str:
    value = figure_of(member.results, key)
    return NO_FIGURE if value is None else f"{value:,.{decimals}f}"
