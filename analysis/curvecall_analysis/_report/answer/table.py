"""The answer for many arms: a row for each arm and link, with time and bytes for each medium."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..._metrics.declarations import figure_of
from ..._stats.groups import Group, Member
from ..._text import one_line
from ..tables import NO_FIGURE
from .findings import Finding, size, span, within


@dataclass(frozen=True)
class AnswerTable:
    headings: list[str]  # each may have its unit on a second line
    rows: list[list[str]]
    name_columns: int


def answer_table(groups: Sequence[Group], findings: Sequence[Finding]) -> AnswerTable:
    by_arm = {finding.delay.candidate.results.label: finding for finding in findings}
    media = {(group.media_name, group.media): group.media_in_words for group in groups}
    rows: dict[tuple[object, str, str], dict[object, list[str]]] = {}
    for group in groups:
        link = ", ".join(filter(None, [group.link_name, group.members[0].results.setup.processor]))
        for member in group.members:
            cells = _cells(member, group, by_arm.get(member.results.label))
            row = rows.setdefault((group.link, link, member.name), {})
            row[group.media_name, group.media] = cells
    first = 0 if len({link for _, link, _ in rows}) > 1 else 1
    headings = ["link", "arm"][first:]
    for name in media.values():
        headings += [f"{one_line(name)}: typical delay\nms", "adds\nbytes"]
    return AnswerTable(
        headings,
        [
            [
                *map(one_line, names[first:]),
                *(cell for medium in media for cell in row.get(medium, [NO_FIGURE] * 2)),
            ]
            for (_, *names), row in rows.items()
        ],
        name_columns=2 - first,
    )


def _cells(member: Member, group: Group, finding: Finding | None) -> list[str]:
    found = finding.delay.interval if finding else None
    if not found:
        delay = figure_of(member.results, "typical_delay_ms")
        time = NO_FIGURE if delay is None else f"{delay:,.2f}"
        if member is group.baseline and group.candidates:
            time = f"baseline: {time}"
    elif found.has_winner:
        time = f"{size(found, '', 'faster', 'slower')} ({span(found)})"
    else:
        word = "same" if found.verdict == "equivalent" else "undecided"
        time = f"{word}, {within(found).removesuffix(' ms')}"
    overhead = figure_of(member.results, "overhead_bytes")
    return [time, NO_FIGURE if overhead is None else f"{overhead:,.0f}"]
