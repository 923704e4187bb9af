"""The answer for many arms: a row for each arm and link, with time and bytes for each medium."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

from ..._metrics.declarations import figure_of
from ..._metrics.outcome import OVERLOADS
from ..._stats.groups import Group, Member
from ..._text import one_line
from ..tables import NO_FIGURE
from .contrast import Contrast, size, span, within

_MOST_MEDIA_IN_COLUMNS = 2  # a capture may hold dozens


@dataclass(frozen=True)
class AnswerTable:
    headings: list[str]  # each may have its unit on a second line
    rows: list[list[str]]
    name_columns: int


def answer_table(groups: Sequence[Group], contrasts: Sequence[Contrast]) -> AnswerTable:
    by_arm = {contrast.delay.candidate.results.label: contrast for contrast in contrasts}
    media = {(group.media_name, group.media): group.media_in_words for group in groups}
    in_rows = len(media) > _MOST_MEDIA_IN_COLUMNS
    columns: dict[object, str] = {None: ""} if in_rows else {k: f"{n}: " for k, n in media.items()}
    rows: dict[tuple[object, str, str, str], dict[object, list[str]]] = {}
    for group in groups:
        link = ", ".join(filter(None, [group.link_name, group.members[0].results.setup.processor]))
        medium = group.media_name, group.media
        place, name = ((group.link, medium), media[medium]) if in_rows else (group.link, "")
        for member in group.members:
            cells = _cells(member, group, by_arm.get(member.results.label))
            rows.setdefault((place, name, link, member.name), {})[None if in_rows else medium] = (
                cells
            )
    named = [in_rows, len({link for _, _, link, _ in rows}) > 1, True]
    headings = list(compress(["medium", "link", "arm"], named))
    for name in columns.values():
        headings += [f"{one_line(name + 'typical delay')}\nms", "adds\nbytes"]
    return AnswerTable(
        headings,
        [
            [
                *map(one_line, compress(names, named)),
                *(cell for column in columns for cell in row.get(column, [NO_FIGURE] * 2)),
            ]
            for (_, *names), row in rows.items()
        ],
        name_columns=sum(named),
    )


def _cells(member: Member, group: Group, contrast: Contrast | None) -> list[str]:
    found = contrast.delay.interval if contrast else None
    if not found:
        delay = figure_of(member.results, "typical_delay_ms")
        time = NO_FIGURE if delay is None else f"{delay:,.2f}"
        if member.results.outcome.count(*OVERLOADS):
            time = f"overloaded: {time}"
        elif member is group.baseline and group.candidates:
            time = f"baseline: {time}"
    elif found.has_winner:
        time = f"{size(found, '', 'faster', 'slower')} ({span(found)})"
    else:
        word = "same" if found.verdict == "equivalent" else "undecided"
        time = f"{word}, {within(found).removesuffix(' ms')}"
    overhead = figure_of(member.results, "overhead_bytes")
    return [time, NO_FIGURE if overhead is None else f"{overhead:,.0f}"]
