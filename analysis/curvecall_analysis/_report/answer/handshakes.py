"""The answer of a run with --setup-only."""

from collections.abc import Iterator, Sequence

from ..._grouping import grouped
from ..._stats.comparisons import Comparison
from ..._stats.groups import Group
from ..._text import listed
from .contrast import size, span, within
from .naming import points_in_words
from .table import AnswerTable, Row, cell_of, table_of

_COLUMNS = {
    "mean\nms": ("handshake_ms", 0),
    "round trips\n": ("handshake_round_trips", 1),
    "datagrams\n": ("handshake_datagrams", 1),
    "size\nbytes": ("handshake_bytes", 0),
    "failed\n%": ("handshake_failed_pct", 1),
}


def handshake_table(groups: Sequence[Group]) -> AnswerTable:
    rows: list[Row] = [
        (
            [group.link_name, group.point.amount if group.point else "", member.name],
            {heading: cell_of(member, *column) for heading, column in _COLUMNS.items()},
        )
        for group in groups
        for member in group.members
    ]
    swept = listed([group.point.quantity for group in groups if group.point] or [""])
    return table_of(["link", swept, "arm"], {heading: heading for heading in _COLUMNS}, rows)


def handshake_findings(comparisons: Sequence[Comparison]) -> Iterator[tuple[str, str]]:
    """For each arm and link, its mean time and its failures against the baseline's."""
    keys = "handshake_ms", "handshake_failed_pct"
    comparisons = [each for each in comparisons if each.metric.key in keys and each.rules.headline]
    several_links = len({each.group.link_name for each in comparisons}) > 1
    by_arm = grouped(
        (each.candidate.name + f" on {each.group.link_name}" * several_links, each)
        for each in comparisons
        if each.interval
    )
    for name, own in by_arm.items():
        times, failures = ([each for each in own if each.metric.key == key] for key in keys)
        if text := " ".join([*_times(times), *_failures(failures)]):
            yield name, text


def _times(comparisons: Sequence[Comparison]) -> Iterator[str]:
    found = [(each, each.interval) for each in comparisons if each.interval]
    for verdict in ("higher", "lower", "equivalent", "inconclusive"):
        if not (some := [pair for pair in found if pair[1].verdict == verdict]):
            continue
        most, interval = max(some, key=lambda pair: abs(pair[1].difference))
        baseline, where = most.group.baseline.name, _where([each for each, _ in some])
        if not interval.has_winner:
            widest = within(max((each for _, each in some), key=lambda each: each.furthest))
            word = "is as fast as" if verdict == "equivalent" else "cannot yet be told from"
            yield f"Its handshake {word} {baseline}'s{where}, {widest}."
        elif len(some) == 1:
            gap = size(interval, "ms", "faster", "slower")
            yield f"Its mean handshake is {gap} than {baseline}'s{where} ({span(interval)})."
        else:
            word = "slower" if verdict == "higher" else "faster"
            yield (
                f"Its mean handshake is {word} than {baseline}'s{where}. The gap is widest"
                f"{_where([most])}: {size(interval, 'ms', '', '')} ({span(interval)})."
            )


def _failures(comparisons: Sequence[Comparison]) -> Iterator[str]:
    """They qualify the means even without a verdict, as an arm may be quick by failing."""
    for verdict, word in (("higher", "more"), ("lower", "less")):
        if some := [c for c in comparisons if c.verdict == verdict]:
            yield f"It fails {word} often{_where(some)}."

    def shares(c: Comparison) -> list[float]:
        return [float(c.metric.of_arm(m.results) or 0) for m in (c.candidate, c.group.baseline)]

    if (most := max(comparisons, key=lambda c: max(shares(c)), default=None)) and any(shares(most)):
        ours, theirs = shares(most)
        yield (
            f"The means leave out the handshakes that failed: {ours:.1f}% of its own, and "
            f"{theirs:.1f}% of {most.group.baseline.name}'s{_where([most])}."
        )


def _where(comparisons: Sequence[Comparison]) -> str:
    points = [each.group.point for each in comparisons if each.group.point]
    return f" at {points_in_words(points)}" if points else ""
