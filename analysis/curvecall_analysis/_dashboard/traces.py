"""A call's lines in the live page's charts."""

from typing import NamedTuple, TypedDict

import numpy as np

from .._arrays import Floats, Ints, mean_or_none
from .._metrics.formulas.jitter import running_jitter, transit_changes
from .._metrics.stream import StreamResults
from .._metrics.trial import TrialResults
from .._read.handshakes import Handshakes
from .._read.logs import read_logs
from .._read.packets import Opened, Sent, incomplete_seq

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
    direction: str  # empty in a one-way call
    x: list[float | None]
    lines: dict[str, Line]  # by the chart's key


class Packets(NamedTuple):
    """A stream, or its part that is logged so far."""

    route: tuple[str, str]
    sent: Sent
    opened: Opened
    incomplete: Ints  # these arrived, so they are not lost


STREAM_CHARTS = [
    Chart(
        key="delay", title="Delay", unit="ms", help="From when a packet is due until it is open."
    ),
    Chart(key="added", title="Added delay", unit="ms", help="The delay without the network."),
    Chart(key="jitter", title="Jitter", unit="ms", help="How much the delay varies, by RFC 3550."),
    Chart(key="lost", title="Loss", unit="packets", help="Packets lost so far."),
]
HANDSHAKE_CHARTS = [
    Chart(key="handshake", title="Handshake", unit="ms", help="Until both ends have their keys."),
]


def traces_of(trial: TrialResults) -> list[Trace]:
    """Of a conference only the first stream, as there may be a thousand."""
    if trial.setup.call == "setup-only":
        return [_handshake_trace(trial.handshakes)] if trial.handshakes else []
    streams = trial.streams[:1] if trial.setup.call == "conference" else trial.streams
    return [stream_trace(_packets(each), named=trial.setup.call != "one-way") for each in streams]


def _packets(stream: StreamResults) -> Packets:
    sent, opened, incomplete = stream.sent, stream.opened, np.empty(0, np.int64)
    if stream.incomplete:  # the results keep only their count
        incomplete = incomplete_seq(read_logs(stream.source, []), sent, opened)
    return Packets(stream.route, sent, opened, incomplete)


def stream_trace(packets: Packets, *, named: bool, first_seq: int = 0) -> Trace:
    """Packets that share a time, as those of a frame do, share a point."""
    sent, opened = packets.sent, packets.opened
    drawn, arrived = sent.seq >= first_seq, opened.seq >= first_seq
    times_ms, places = np.unique(sent.media_ms[drawn], return_inverse=True)
    count = min(len(times_ms), MOST_POINTS)
    sent_at = places * count // len(times_ms)
    opened_at = sent_at[np.searchsorted(sent.seq[drawn], opened.seq[arrived])]
    changes_ms = transit_changes(opened.media_ms, opened.open_end_ms)
    jitter_ms = running_jitter(changes_ms)[arrived[1:]]
    is_lost = ~np.isin(sent.seq[drawn], np.append(opened.seq, packets.incomplete))
    return Trace(
        direction=" to ".join(packets.route) if named else "",
        x=_means(sent_at, sent.media_ms[drawn] / 1000, count),
        lines={
            "delay": _line(opened_at, opened.delay_ms[arrived], count),
            "added": _line(opened_at, opened.added_delay_ms[arrived], count),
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
