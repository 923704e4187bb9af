"""Checks a replay probe by probe, against what its recording says should happen to each."""

from dataclasses import replace

import numpy as np

from curvecall_netem import Link, Shape, chance_header_bytes
from curvecall_netem.recordings import Chances, Recording, Series
from curvecall_netem.reference_model import Floats

from .checks import Reading
from .probing import Direction, Probers
from .trains import Train

_DELAY_TOLERANCE_MS = 0.3  # as for a profile's delay
_FATE_TOLERANCE_PCT = 2  # a probe sent just as a sample ends may meet either
_RATE_TOLERANCE = 0.02
_FULL_BYTES = 1200
_OVERLOAD, _OVERLOAD_S, _MOST_PPS = 1.2, 2, 2000
_DETUNING = 1.007
_LONGEST_WAIT_MS = 60_000


def check_replay(
    ends: Probers,
    recording: Recording,
    direction: Direction,
    paced: Train,
    own_ms: float,
    seed: int,
) -> tuple[list[Reading], Floats, Floats]:
    """Also returns the delays that the paced probes should have had, and those that they had."""
    series = recording.down if direction == "down" else recording.up
    assert series
    link = Link(down=Shape(), up=Shape(), recording=recording)

    def probe(train: Train) -> tuple[Floats, Floats]:
        start_ms = recording.start_ms(seed, paced.seconds)
        planned_ms = np.arange(train.order().count, dtype=np.float64) * 1000 / train.pps
        longest_ms = np.nanmax(_delays_ms(series, start_ms + planned_ms, train), initial=0)
        # A link of its own and one try, since the stretch begins with the first probe.
        with ends.through(link, seed, paced.seconds):
            trace = ends.trace(direction, train, min(longest_ms, _LONGEST_WAIT_MS), tries=1)
        measured = np.full(len(trace.sent_ms), np.nan)
        measured[trace.seq] = trace.delays_ms - own_ms
        return _delays_ms(series, start_ms + trace.sent_ms, train), measured

    # Off the recording's whole milliseconds, or every probe could fall on the edge of a sample.
    paced = replace(paced, pps=paced.pps * _DETUNING)
    asked, measured = probe(paced)
    wrong_pct = 100 * float(np.mean(np.isnan(asked) != np.isnan(measured)))
    readings = [
        _error(asked, measured, paced),
        Reading("loss off schedule", "%", 0, wrong_pct, _FATE_TOLERANCE_PCT, paced.pps),
    ]
    if isinstance(series, Chances):
        _, kbps = series.stretch(recording.start_ms(seed, paced.seconds), 1000 * _OVERLOAD_S)
        pps = min(_OVERLOAD * float(kbps.mean()) * 1000 / 8 / _FULL_BYTES, _MOST_PPS)
        overload = Train(max(pps, 1), _OVERLOAD_S, _FULL_BYTES)
        readings.append(_rate(*probe(overload), overload))
    return readings, asked[~np.isnan(asked)], measured[~np.isnan(measured)]


def _delays_ms(series: Series, sent_ms: Floats, train: Train) -> Floats:
    return series.departures_ms(sent_ms, train.bytes) - sent_ms


def _error(asked: Floats, measured: Floats, train: Train) -> Reading:
    """The median, as a stall of the host moves a few probes far."""
    errors = np.abs(measured - asked)[~np.isnan(measured - asked)]
    median = float(np.median(errors)) if len(errors) else None if np.isfinite(asked).any() else 0
    return Reading("delay off schedule", "ms", 0, median, _DELAY_TOLERANCE_MS, train.pps)


def _rate(asked: Floats, measured: Floats, train: Train) -> Reading:
    """Not probe by probe, as one chance more or less at the start moves a whole queue."""
    bits = 8 * (train.bytes + chance_header_bytes(ipv6=False))
    sent_ms = np.arange(len(asked)) * 1000 / train.pps

    def kbps(delays_ms: Floats) -> float | None:
        arrivals_ms = (sent_ms + delays_ms)[~np.isnan(delays_ms)]
        return float(bits * len(arrivals_ms) / arrivals_ms.max()) if len(arrivals_ms) else None

    expected = kbps(asked) or 0
    tolerance = _RATE_TOLERANCE * expected
    return Reading("rate under load", "kbit/s", expected, kbps(measured), tolerance, train.pps)
