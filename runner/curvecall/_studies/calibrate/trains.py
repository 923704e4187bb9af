"""The trains of evenly spaced probes that measure a link's delay, loss and rate."""

from dataclasses import dataclass, replace

from curvecall_netem import Shape
from curvecall_netem.reference_model import frame_bits

from ..._jvm.orders import ProbeTrain

_MAX_RATE_BPS = 200e6  # above it, the host would be the bottleneck
_VOICE_BYTES = 172
_SMALL_BYTES = 20
_LARGEST_BYTES = 9000
_FAST_PPS = 2000
_OVERLOAD = 1.5
_OVERLOAD_S = 2.0
_LEAST_OVERLOAD_PROBES = 100


@dataclass(frozen=True)
class Train:
    pps: float
    seconds: float
    bytes: int
    timed: bool = True  # False if only counts and order are read from it

    def order(self) -> ProbeTrain:
        count = max(1, round(self.pps * self.seconds))
        return ProbeTrain(count=count, gap_ns=round(1e9 / self.pps), bytes=self.bytes)


def delay_train(shape: Shape, pps: float, seconds: float) -> Train:
    return _within_capacity(shape, pps, seconds, _VOICE_BYTES)


def loss_train(shape: Shape, seconds: float) -> Train:
    """Many small probes, because loss is rare."""
    return replace(_within_capacity(shape, _FAST_PPS, seconds, _SMALL_BYTES), timed=False)


def rate_train(shape: Shape) -> Train | None:
    """More than the link can carry, in probes small enough that their headers count."""
    # Reordered packets bypass the rate limit, so the rate cannot be measured.
    if not shape.rate_bps or shape.rate_bps > _MAX_RATE_BPS or shape.reorder:
        return None
    surviving = max(0.2, 1 - shape.loss_model.mean_percent / 100)
    offered_bps = _OVERLOAD * shape.rate_bps / surviving
    size = min(max(_VOICE_BYTES, round(offered_bps / 8 / _FAST_PPS)), _LARGEST_BYTES)
    pps = offered_bps / frame_bits(size)
    # Long enough for the queue to outgrow the jitter.
    seconds = max(_OVERLOAD_S, _LEAST_OVERLOAD_PROBES / pps, 40 * shape.jitter_ms / 1000)
    return Train(pps, seconds, size)


def _within_capacity(shape: Shape, pps: float, seconds: float, size: int) -> Train:
    """Uses at most half of the link's rate and queue, so that neither drops a probe."""
    by_rate = (shape.rate_bps or float("inf")) / frame_bits(size)
    by_limit = 1000 * shape.limit / max(shape.unclipped_delays_ms[-1], 1)
    copies = 1 + shape.duplicate / 100
    return Train(min(pps, by_rate / 2 / copies, by_limit / 2 / copies), seconds, size)
