"""Tells an end or a link that cannot keep up from one whose queue fills and drains."""

from itertools import pairwise

import numpy as np

from ..._arrays import Floats

_PARTS = 5
_RISES_NEEDED = 3
_MIN_RISE_MS = 1.0
_MIN_FRAMES = 2 * _PARTS
_LASTING_MS = 500  # an overload that lasts this long is no mere pause or key frame


def keeps_growing(media_ms: Floats, wait_ms: Floats) -> bool:
    """Whether the shortest wait rose into each of the trial's last three fifths.

    A frame's burst leaves the shortest wait alone, as its first packet finds the queue empty.
    A stall raises it once, and then it falls. Only a lasting overload raises it again and again.
    """
    shortest = [part.min() for part in _parts(media_ms, wait_ms)]
    return _rises(np.diff(shortest))


def outgrows_its_jitter(media_ms: Floats, network_ms: Floats) -> bool:
    """The same on a link, whose delay is random: the shortest must pass the last fifth's median."""
    parts = _parts(media_ms, network_ms)
    return _rises(np.array([after.min() - np.median(before) for before, after in pairwise(parts)]))


def ends_with_backlog(media_ms: Floats, work_ms: Floats, frame_ms: float, stall_ms: float) -> bool:
    """Whether sealing or opening alone leaves a backlog both before and after the last frame.

    A stall may have fallen into that work, and is allowed for.
    """
    if not len(media_ms):
        return False
    _, excess_ms = _excess(media_ms, work_ms, frame_ms)
    return bool(_backlog_ms(excess_ms)[-2:].min() - stall_ms >= _MIN_RISE_MS)


def falls_behind(media_ms: Floats, work_ms: Floats, frame_ms: float, allowed_ms: float) -> bool:
    """Whether for half a second most frames took too long, and built more than such a backlog."""
    if not len(media_ms):
        return False
    starts_ms, excess_ms = _excess(media_ms, work_ms, frame_ms)
    period_ms = (starts_ms[-1] - starts_ms[0] + frame_ms) / len(starts_ms)
    window = max(round(_LASTING_MS / period_ms), _PARTS)
    slow_so_far = np.append(0, np.cumsum(excess_ms > 0))
    is_lasting = np.zeros(len(excess_ms), bool)
    is_lasting[window - 1 :] = slow_so_far[window:] - slow_so_far[:-window] > window / 2
    return bool((_backlog_ms(excess_ms)[is_lasting] > allowed_ms).any())


def _parts(media_ms: Floats, wait_ms: Floats) -> list[Floats]:
    """Each frame's shortest wait, in fifths. There are none if the call is too short."""
    starts_ms, frames = np.unique(media_ms, return_inverse=True)
    frame_waits = np.full(len(starts_ms), np.inf)
    np.minimum.at(frame_waits, frames, wait_ms)
    return np.array_split(frame_waits, _PARTS) if len(frame_waits) >= _MIN_FRAMES else []


def _rises(steps_ms: Floats) -> bool:
    return len(steps_ms) > 0 and bool((steps_ms[-_RISES_NEEDED:] >= _MIN_RISE_MS).all())


def _excess(media_ms: Floats, work_ms: Floats, frame_ms: float) -> tuple[Floats, Floats]:
    """Each frame's start, and by how much its work exceeds the time until the next.

    On the media's own clock, neither a late timer nor a link that bunches packets counts.
    """
    starts_ms, frames = np.unique(media_ms, return_inverse=True)
    allowed_ms = np.diff(starts_ms, append=starts_ms[-1] + frame_ms)
    return starts_ms, np.bincount(frames, work_ms) - allowed_ms


def _backlog_ms(excess_ms: Floats) -> Floats:
    so_far_ms = np.cumsum(excess_ms)
    return np.asarray(so_far_ms - np.minimum(np.minimum.accumulate(so_far_ms), 0), np.float64)
