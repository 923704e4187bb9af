"""A model of what a link should do to probes, by netem's definition, to check a shaper against.

A shape's numbers are not enough for that. With a rate, a delayed packet holds back those behind
it, so the right delay depends on how closely the probes follow each other.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ._shape import UNCHECKED_BYTES, Shape, header_bytes

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]


@dataclass(frozen=True)
class Trace:
    """`sent_ms` has every probe. The other two have those that arrived, in order of arrival."""

    sent_ms: Floats
    seq: Ints
    arrival_ms: Floats

    @property
    def delays_ms(self) -> Floats:
        return self.arrival_ms - self.sent_ms[self.seq]


def frame_bits(payload_bytes: int) -> int:
    return 8 * (payload_bytes + header_bytes(ipv6=False))


def simulate(
    shape: Shape, sent_ms: Floats, payload_bytes: int, chance: np.random.Generator
) -> Trace:
    """Assumes that the probes never fill the queue. They may find the link in any state."""
    shape = shape.begun_anywhere(int(chance.integers(2**63)))

    def happens(percent: float, count: int) -> NDArray[np.bool_]:
        return chance.random(count) < percent / 100

    count, model = len(sent_ms), shape.loss_model
    loss = np.where(_bad_states(shape, count, chance), model.loss_when_bad, model.loss_when_good)
    lost, duplicated = chance.random(count) < loss / 100, happens(shape.duplicate, count)
    # As in netem, a loss cancels a duplication, and the copy may be lost in the next state.
    copied = duplicated & ~lost & (chance.random(count) >= np.roll(loss, -1) / 100)
    seq = np.repeat(np.arange(count), (~lost | duplicated).astype(int) + copied)

    arrival = sent_ms[seq] + np.maximum(chance.choice(shape.unclipped_delays_ms, len(seq)), 0)
    skips = _spaced(happens(shape.reorder, len(seq)), shape.gap, _since_reordered(shape, chance))
    if shape.rate_bps:
        each_ms = 1000 * frame_bits(payload_bytes) / shape.rate_bps
        before_ms = each_ms * np.arange(np.count_nonzero(~skips))
        arrival[~skips] = np.maximum.accumulate(arrival[~skips] - before_ms) + before_ms + each_ms
    arrival[skips] = sent_ms[seq[skips]]

    intact = ~happens(shape.corrupt * _share_detected(payload_bytes), len(seq))
    order = np.argsort(arrival[intact], kind="stable")
    return Trace(sent_ms, seq[intact][order], arrival[intact][order])


def saturated_rate_bps(shape: Shape, payload_bytes: int) -> float:
    """Delayed packets count against the limit, so a short queue can hold a link below its rate."""
    assert shape.rate_bps
    bits = frame_bits(payload_bytes)
    by_limit = shape.limit * bits / (shape.delay_ms / 1000 + bits / shape.rate_bps)
    intact = 1 - shape.corrupt / 100 * _share_detected(payload_bytes)
    return min(shape.rate_bps, by_limit) * intact


def _share_detected(payload_bytes: int) -> float:
    return 1 - 8 * UNCHECKED_BYTES / frame_bits(payload_bytes)


def _bad_states(shape: Shape, count: int, chance: np.random.Generator) -> NDArray[np.bool_]:
    """Good and bad spells take turns, and each has a geometric length."""
    leaving = np.array([shape.loss_model.to_bad, shape.loss_model.to_good]) / 100
    spells = chance.geometric(np.maximum(leaving, 1e-12), (count, 2)).clip(max=count).ravel()
    return (np.searchsorted(np.cumsum(spells), np.arange(count), side="right") % 2).astype(bool)


def _since_reordered(shape: Shape, chance: np.random.Generator) -> int:
    """How many packets have gone by in order, at a moment picked by chance."""
    if not shape.reorder:
        return 0
    return int(chance.uniform(0, shape.gap - 1 + 100 / shape.reorder))


def _spaced(candidates: NDArray[np.bool_], gap: int, since: int) -> NDArray[np.bool_]:
    chosen = np.zeros_like(candidates)
    last = -1 - since
    for index in np.flatnonzero(candidates):
        if index - last >= gap:
            chosen[index], last = True, int(index)
    return chosen
