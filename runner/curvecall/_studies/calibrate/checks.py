"""Reads each quantity from a trace, and takes its tolerance from simulations of the link."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from curvecall_netem import Shape
from curvecall_netem.reference_model import Trace, frame_bits, saturated_rate_bps, simulate

from .trains import Train

_SIMULATIONS = 200
_STANDARD_DEVIATIONS = 4
_RATE_TOLERANCE = 0.02
_LEAST_BURSTS = 5


@dataclass(frozen=True)
class Reading:
    quantity: str
    unit: str
    asked: float
    measured: float | None  # None if too few probes came
    tolerance: float
    probes_per_s: float

    @property
    def ok(self) -> bool:
        return self.measured is not None and abs(self.measured - self.asked) <= self.tolerance


@dataclass(frozen=True)
class _Quantity:
    name: str
    unit: str
    read: Callable[[Trace], float]  # NaN if the trace cannot tell
    allowance: float  # for the host's noise, beyond the link's own randomness


def _median_delay(trace: Trace) -> float:
    return float(np.median(trace.delays_ms)) if len(trace.seq) else math.nan


def _spread(trace: Trace) -> float:
    """The interquartile range, which a few stalls of the host do not move."""
    return float(np.ptp(np.percentile(trace.delays_ms, [25, 75]))) if len(trace.seq) else math.nan


def _missing(trace: Trace) -> NDArray[np.bool_]:
    return ~np.isin(np.arange(len(trace.sent_ms)), trace.seq)


def _loss(trace: Trace) -> float:
    return 100 * float(_missing(trace).mean())


def _burst_length(trace: Trace) -> float:
    missing = _missing(trace)
    bursts = np.count_nonzero(np.diff(missing.astype(int), prepend=0) == 1)
    return float(missing.sum() / bursts) if bursts >= _LEAST_BURSTS else math.nan


def _reordering(trace: Trace) -> float:
    """As in RFC 4737: the share that arrived after a probe that was sent later."""
    late = np.count_nonzero(trace.seq < np.maximum.accumulate(trace.seq))
    return float(100 * late / len(trace.seq)) if len(trace.seq) else math.nan


def _duplication(trace: Trace) -> float:
    return 100 * (len(trace.seq) - len(np.unique(trace.seq))) / len(trace.sent_ms)


DELAY = (_Quantity("delay", "ms", _median_delay, 0.3), _Quantity("spread", "ms", _spread, 0.3))
LOSS = (
    _Quantity("loss", "%", _loss, 0.02),
    _Quantity("burst length", "packets", _burst_length, 0.1),
    _Quantity("reordering", "%", _reordering, 0.02),
    _Quantity("duplication", "%", _duplication, 0.02),
)


def read(
    quantities: tuple[_Quantity, ...], shape: Shape, train: Train, trace: Trace
) -> list[Reading]:
    """Leaves out the burst length if any simulation had too few bursts to measure it."""
    chance = np.random.default_rng(0)
    simulated = (simulate(shape, trace.sent_ms, train.bytes, chance) for _ in range(_SIMULATIONS))
    values = np.array([[each.read(other) for each in quantities] for other in simulated]).T
    return [
        Reading(
            each.name,
            each.unit,
            asked=float(np.nanmean(expected)),
            measured=None if math.isnan(measured := each.read(trace)) else measured,
            tolerance=each.allowance + _STANDARD_DEVIATIONS * float(np.nanstd(expected)),
            probes_per_s=train.pps,
        )
        for each, expected in zip(quantities, values, strict=True)
        if not (np.any if each.read is _burst_length else np.all)(np.isnan(expected))
    ]


def read_rate(shape: Shape, train: Train, trace: Trace) -> Reading:
    """Fits a line to the arrivals from after the queue has filled until before it empties."""
    arrivals = trace.arrival_ms[len(trace.seq) // 3 : -max(1, len(trace.seq) // 10)]
    measured = None
    if len(arrivals) > 2:
        gap_ms = float(np.polyfit(np.arange(len(arrivals)), arrivals, 1)[0])
        measured = frame_bits(train.bytes) / gap_ms
    asked = saturated_rate_bps(shape, train.bytes) / 1000
    # Corrupted probes are lost at random, which adds noise to the rate.
    by_chance = math.sqrt(shape.corrupt / 100 / max(len(arrivals), 1))
    tolerance = asked * (_RATE_TOLERANCE + _STANDARD_DEVIATIONS * by_chance)
    return Reading("rate", "kbit/s", asked, measured, tolerance, train.pps)
