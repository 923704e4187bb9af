"""Tells an end that cannot keep up from one whose queue fills and drains."""

import numpy as np
import pandas as pd

from ..._arrays import Floats

_PARTS = 5
_RISES_NEEDED = 3
_MIN_RISE_MS = 1.0
_MIN_FRAMES = 2 * _PARTS


def keeps_growing(media_ms: Floats, wait_ms: Floats) -> bool:
    """Whether the shortest wait rose into each of the trial's last three fifths.

    A frame's burst leaves the shortest wait alone, as its first packet finds the queue empty.
    A stall raises it once, and then it falls. Only a lasting overload raises it again and again.
    """
    frame_waits = pd.Series(wait_ms).groupby(media_ms).min().to_numpy()
    if len(frame_waits) < _MIN_FRAMES:
        return False
    shortest = [part.min() for part in np.array_split(frame_waits, _PARTS)]
    return bool((np.diff(shortest)[-_RISES_NEEDED:] >= _MIN_RISE_MS).all())


def ends_with_backlog(media_ms: Floats, work_ms: Floats, frame_ms: float, stall_ms: float) -> bool:
    """Whether sealing or opening alone leaves a backlog both before and after the last frame.

    It queues the measured work on the media's own clock, so that neither a late timer nor a link
    that bunches packets counts. A stall may have fallen into that work, and is allowed for.
    """
    if not len(media_ms):
        return False
    work = pd.Series(work_ms).groupby(media_ms).sum()
    starts_ms = work.index.to_numpy(np.float64)
    excess_ms = np.cumsum(work.to_numpy() - np.diff(starts_ms, append=starts_ms[-1] + frame_ms))
    backlog_ms = excess_ms - np.minimum(np.minimum.accumulate(excess_ms), 0)
    return bool(backlog_ms[-2:].min() - stall_ms >= _MIN_RISE_MS)
