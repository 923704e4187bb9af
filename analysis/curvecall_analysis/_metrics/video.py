"""Video by the frame, which can be shown only once its last packet is open."""

from dataclasses import dataclass
from typing import final

import numpy as np
import pandas as pd

from .._arrays import Floats, Series
from .._read.packets import Opened, Sent
from .jitter import mean_jitter, transit_changes

# As in WebRTC's statistics, a freeze is a gap of three frame times, or of one and 150 ms if longer.
_FREEZE_FRAMES = 3
_FREEZE_EXTRA_MS = 150


@final
@dataclass(frozen=True)
class FrameFigures:
    sent_ms: Floats  # each frame's place in the stream
    wire_kbps: Floats  # each frame's UDP payloads, over the time between two frames
    delivered_kbps: Floats  # the bits opened up to each frame, over the time until it has played
    delay: Series  # of the complete frames, in the order of their completion
    added_delay_ms: Floats  # of the packet that completed each
    transit_changes_ms: Floats
    jitter_ms: float | None
    shown: int  # complete, and in time for the playout buffer
    freezes_ms: Floats  # each one's length

    @property
    def sent(self) -> int:
        return len(self.sent_ms)

    @property
    def complete(self) -> int:
        return len(self.delay.values_ms)


def measure_frames(sent: Sent, opened: Opened, stream_ms: float, playout_ms: float) -> FrameFigures:
    frame_times, frame_sent, packets_sent = np.unique(
        sent.media_ms, return_inverse=True, return_counts=True
    )
    frame_of = np.searchsorted(frame_times, opened.media_ms)
    is_complete = np.bincount(frame_of, minlength=len(frame_times)) == packets_sent
    last_opened = pd.Series(opened.open_end_ms).groupby(frame_of).idxmax().to_numpy(np.int64)
    completing = np.sort(last_opened[is_complete[frame_of[last_opened]]])
    delay = Series(opened.media_ms[completing], opened.delay_ms[completing])
    shown_ms = delay.media_ms[delay.values_ms - opened.delay_ms.min() <= playout_ms]
    # Not the stream's length over the count of frames: a stream may end partway through a frame.
    frame_ms = frame_times[-1] / (len(frame_times) - 1) if len(frame_times) > 1 else stream_ms
    plain_bytes = sent.plain_bytes[np.searchsorted(sent.seq, opened.seq)]
    so_far_bytes = np.bincount(frame_of, plain_bytes, len(frame_times)).cumsum()
    ready_ms = frame_times.copy()
    np.maximum.at(ready_ms, frame_of, opened.media_ms + opened.delay_ms)
    return FrameFigures(
        sent_ms=frame_times,
        wire_kbps=8 * np.bincount(frame_sent, weights=sent.wire_bytes) / frame_ms,
        delivered_kbps=8 * so_far_bytes / (np.maximum.accumulate(ready_ms) + frame_ms),
        delay=delay,
        added_delay_ms=opened.added_delay_ms[completing],
        transit_changes_ms=transit_changes(delay.media_ms, opened.open_end_ms[completing]),
        jitter_ms=mean_jitter(delay.media_ms, opened.open_end_ms[completing]),
        shown=len(shown_ms),
        freezes_ms=_freezes_ms(frame_times, shown_ms, frame_ms),
    )


def _freezes_ms(frames_ms: Floats, shown_ms: Floats, interval_ms: float) -> Floats:
    """A picture stays until the next is shown. Losses at either end of the stream count too."""
    before, after = frames_ms[0] - interval_ms, frames_ms[-1] + interval_ms
    gaps = np.diff(np.sort(shown_ms), prepend=before, append=after)
    frozen = gaps[gaps >= max(_FREEZE_FRAMES * interval_ms, interval_ms + _FREEZE_EXTRA_MS) - 1e-6]
    return np.minimum(frozen, len(frames_ms) * interval_ms)
