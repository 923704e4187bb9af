"""A call's lines in the live page's charts."""

from typing import TypedDict

import numpy as np

from .._arrays import Floats, Ints, mean_or_none
from .._metrics.formulas.jitter import running_jitter, transit_changes
from .._metrics.trial import TrialResults
from .._read.handshakes import Handshakes
from .._read.packets import Opened, Sent
from ..format.topology import SERVER, Route, Topology

MOST_POINTS = 300  # of a line; a longer call's points are means

_DECIMALS = 4


class Chart(TypedDict):
    key: str
    title: str
    unit: str
    help: str


class Line(TypedDict):
    y: list[float | None]  # None where nothing arrived
    summary: str


class Trace(TypedDict):
    direction: str  # empty for a call's only stream
    x: list[float | None]
    lines: dict[str, Line]  # by the chart's key


# By the metric that each goes with.
CHARTS = {
    "typical_delay_ms": Chart(
        key="delay", title="Delay", unit="ms", help="From when a packet is due until it is open."
    ),
    "typical_added_delay_ms": Chart(
        key="added", title="Added delay", unit="ms", help="The delay without the network."
    ),
    "network_mean_ms": Chart(
        key="network", title="Network delay", unit="ms", help="The time on the link."
    ),
    "jitter_ms": Chart(
        key="jitter", title="Jitter", unit="ms", help="How much the delay varies, by RFC 3550."
    ),
    "loss_pct": Chart(key="lost", title="Loss", unit="packets", help="Packets lost so far."),
    "handshake_ms": Chart(
        key="handshake", title="Handshake", unit="ms", help="Until both ends have their keys."
    ),
}


def drawn_of(routes: list[Route]) -> list[Route]:
    """The server's own. Of those between parties only the first, as there may be a thousand."""
    return [route for route in routes if SERVER in route] or routes[:1]


def direction_of(route: Route, topology: Topology) -> str:
    return topology.name_of_route(route) if topology.streams[1:] else ""


def traces_of(trial: TrialResults) -> list[Trace]:
    drawn, topology = drawn_of([each.route for each in trial.streams]), trial.setup.topology
    traces = [
        stream_trace(
            direction_of(each.route, topology), each.sent, each.opened, each.incomplete_seq
        )
        for each in trial.streams
        if each.route in drawn
    ]
    return traces or ([_handshake_trace(trial.handshakes)] if trial.handshakes else [])


def stream_trace(
    direction: str, sent: Sent, opened: Opened, incomplete_seq: Ints, first_seq: int = 0
) -> Trace:
    """Packets that share a time, as those of a frame do, share a point."""
    drawn, arrived = sent.seq >= first_seq, opened.seq >= first_seq
    times_ms, places = np.unique(sent.media_ms[drawn], return_inverse=True)
    count = min(len(times_ms), MOST_POINTS)
    sent_at = places * count // len(times_ms)
    opened_at = sent_at[np.searchsorted(sent.seq[drawn], opened.seq[arrived])]
    changes_ms = transit_changes(opened.media_ms, opened.open_end_ms)
    jitter_ms = running_jitter(changes_ms)[arrived[1:]]
    is_lost = ~np.isin(sent.seq[drawn], np.append(opened.seq, incomplete_seq))
    return Trace(
        direction=direction,
        x=_means(sent_at, sent.media_ms[drawn] / 1000, count),
        lines={
            "delay": _line(opened_at, opened.delay_ms[arrived], count),
            "added": _line(opened_at, opened.added_delay_ms[arrived], count),
            "network": _line(opened_at, opened.network_ms[arrived], count),
            "jitter": Line(
                y=_means(opened_at[len(opened_at) - len(jitter_ms) :], jitter_ms, count),
                summary=_summary(changes_ms[arrived[1:]]),
            ),
            "lost": Line(
                y=np.bincount(sent_at, is_lost).cumsum().tolist(),
                summary=f"{is_lost.sum()} of {len(is_lost)} ({100 * is_lost.mean():.2f}%)",
            ),
        },
    )


def _handshake_trace(handshakes: Handshakes) -> Trace:
    times_ms = handshakes.handshake_ms
    count, places = min(len(times_ms), MOST_POINTS), np.arange(len(times_ms))
    at = places * count // max(len(times_ms), 1)
    line = _line(at, times_ms, count)
    line["summary"] += f", {handshakes.failed} of {handshakes.count} failed"
    return Trace(
        direction="",
        x=_means(at, (places + 1).astype(np.float64), count),
        lines={"handshake": line},
    )


def _line(points: Ints, values_ms: Floats, count: int) -> Line:
    return Line(y=_means(points, values_ms, count), summary=_summary(values_ms))


def _summary(values_ms: Floats) -> str:
    mean_ms = mean_or_none(values_ms)
    return "no time" if mean_ms is None else f"mean {mean_ms:.3f} ms"


def _means(points: Ints, values: Floats, count: int) -> list[float | None]:
    sums, sizes = np.bincount(points, values, count), np.bincount(points, minlength=count)
    pairs = zip(sums.tolist(), sizes.tolist(), strict=True)
    return [round(total / size, _DECIMALS) if size else None for total, size in pairs]
