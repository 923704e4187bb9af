"""The answer where an arm has commands: what the link saw of each, and how the arms differ."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..._look.titles import link_in_words, media_in_words
from ..._metrics.declarations import metric_named
from ..._stats.comparisons import Comparison, by_candidate
from ..._stats.groups import Group
from ..._text import listed
from ..tables import NO_FIGURE
from .contrast import size, span
from .table import AnswerTable, Row, cell_of, table_of

FOOTNOTE = (
    "The network delay of commands is the time on the link alone. That of our own ends runs from "
    "socket to socket, so the two kinds get no verdict on it."
)

_IMPLIED = "wire_kbps", "arrival_jitter_ms"  # by the packets' size, and by the link's jitter
_COLUMNS = {
    "network_mean_ms": "network delay\nms",
    "loss_pct": "loss\n%",
    "packet_bytes": "packet\nbytes",
    "first_media_ms": "first media\nms",
    "first_media_bytes": "before it\nbytes",
    "stoi": "STOI\n",
}


def commands_table(groups: Sequence[Group]) -> AnswerTable:
    rows: list[Row] = [
        (
            [media_in_words(group), link_in_words(group), member.results.marked(member.name)],
            {key: cell_of(member, key, metric_named(key).unit.decimals) for key in _COLUMNS},
        )
        for group in groups
        for member in group.members
    ]
    columns: dict[object, str] = {
        key: name for key, name in _COLUMNS.items() if any(row[key] != NO_FIGURE for _, row in rows)
    }
    several_media = len({group.media_name for group in groups}) > 1
    table = table_of(["medium" * several_media, "link", "arm"], columns, rows)
    return replace(table, title="What the link saw")


def commands_sentences(comparisons: Sequence[Comparison]) -> Iterator[str]:
    """Takes those of one group. There is one for each arm that has verdicts."""
    for own in by_candidate(comparisons):
        tested = [(each, each.interval) for each in own.values() if each.interval]
        if not tested:
            continue
        first = tested[0][0]
        against = f"With {first.candidate.name}, against {first.group.baseline.name},"
        clauses = [
            f"the {each.rules.name} is {size(found, each.unit, 'lower', 'higher')} ({span(found)})"
            for each, found in tested
            if found.has_winner and _is_notable(each)
        ]
        differences = listed(clauses) if clauses else "no notable difference is shown"
        but = " Their times cannot be compared." * any(each.is_unlike for each in own.values())
        yield f"{against} {differences}.{but}"


def _is_notable(c: Comparison) -> bool:
    least = c.metric.worse.by if c.metric.worse else 0
    return c.metric.key not in _IMPLIED and abs(c.difference or 0) >= least
