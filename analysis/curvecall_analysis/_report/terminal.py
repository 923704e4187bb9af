"""The short table that the runner prints at the end, and its line after each repeat."""

from collections.abc import Sequence
from typing import NamedTuple

from .._look.titles import link_in_words
from .._metrics.arm import ArmResults
from .._metrics.declarations import METRICS
from .._stats.comparisons import Comparison
from .._stats.groups import Group
from .._stats.settling import is_settled
from .._text import counted, one_line
from ..sheet import Sheet
from .answer.whole import topic
from .sentences import amount

_MOST_STANDINGS = 2
_VAGUE_MS = 1


class TerminalTable(NamedTuple):
    shared: str  # a line on what all the arms have in common
    names: dict[str, list[str]]  # each column's cells, by its heading
    figures: dict[str, list[str]]  # the same; a heading has its unit on a second line


def terminal_table(groups: Sequence[Group], summary: Sheet) -> TerminalTable:
    rows = [(group, member) for group in groups for member in group.members]
    arms = [member.results for _, member in rows]
    places = {
        "medium": [group.media_name if group.setup.has_media else "" for group, _ in rows],
        "link": [link_in_words(group) for group, _ in rows],
        "at": [group.point.key if group.point else "" for group, _ in rows],
    }
    names = {
        heading: list(map(one_line, cells))
        for heading, cells in places.items()
        if len(set(cells)) > 1
    }
    names["arm"] = [one_line(member.results.marked(member.name)) for _, member in rows]
    figures = _figures(arms, summary)
    shared = [
        f"{field} {values.pop()}"
        for field in ("suite", "curve", "engine")
        if len(values := {getattr(arm.setup.arm, field) for arm in arms}) == 1
        and not arms[0].setup.arm.commands
        and "none" not in values
    ]
    shared += [
        f"{key} {cells[0]}" for key, cells in places.items() if key not in names and any(cells)
    ]
    if len(trials := set(figures.get("trials", ()))) == 1:
        shared.append(f"{counted(int(trials.pop()), 'trial')} each")
        del figures["trials"]
    line = one_line(f"All arms: {', '.join(shared)}.") if shared else ""
    return TerminalTable(line, names, figures)


def _figures(arms: Sequence[ArmResults], summary: Sheet) -> dict[str, list[str]]:
    shown = {
        metric: column
        for metric in METRICS
        for arm in arms
        if (column := metric.role(arm.setup).terminal)
        and (not column.only_if or column.only_if(arm))
    }
    row_of = {label: row for row, label in enumerate(summary.column("arm"))}
    figures = {}
    for metric, column in sorted(shown.items(), key=lambda pair: pair[1].place):
        every = summary.column(metric.key)
        values = (every[row_of[arm.label]] for arm in arms)
        heading = f"{column.heading}\n{metric.unit.symbol}".strip()
        figures[heading] = ["-" if v is None else f"{v:.{column.decimals}f}" for v in values]
    return figures


def standings(awaited: Sequence[Comparison]) -> list[str]:
    """A line on how far a run has come, once it has an interval."""
    shown: dict[str, Comparison] = {}  # the first of each arm is its delay
    for each in awaited:
        if each.interval:
            shown.setdefault(each.candidate.results.label, each)
    if not shown:
        return []
    groups = list(dict.fromkeys(each.group for each in awaited))

    def standing(c: Comparison) -> str:
        assert c.interval
        gap, half = c.interval.difference, c.interval.half
        scale = half or abs(gap) / 10
        if half > _VAGUE_MS and half > abs(gap):
            who = f" for {c.candidate.name}" * (len(c.group.members) > 2)
            return f"{topic(c.group, groups)}: too early to say{who} (± {amount(half, half)} ms)."
        return (
            f"{topic(c.group, groups)}: {c.candidate.name} {amount(abs(gap), scale)} "
            f"± {amount(half, half)} ms {'faster' if gap < 0 else 'slower'}."
        )

    parts = [standing(each) for each in shown.values()]
    if len(parts) > _MOST_STANDINGS:
        widest = max(shown.values(), key=lambda each: each.interval.half if each.interval else 0)
        parts = [f"Widest interval, {standing(widest)}"]
    repeats = max(each.pairs for each in awaited)
    tally = f"{sum(map(is_settled, awaited))} of {len(awaited)} settled"
    return [one_line(f"After {repeats} repeats, {tally}. {' '.join(parts)}")]
