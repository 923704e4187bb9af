"""Video by the frame, which can be shown only once its last packet is open."""

import hashlib
from dataclasses import dataclass
from typing import final

import numpy as np
from numpy.typing import NDArray

from ..._arrays import Bools, Floats, Ints, Series
from ..._read.packets import Opened, Sent
from ...format.browser import Viewing
from ...format.records import REFERENCES, FrameType
from .jitter import transit_changes
from .playout import Playout

# As in libwebrtc, a freeze is a gap between shown frames of three times the mean of the last 30
# such gaps, or of that mean and 150 ms if longer.
_FREEZE_FACTOR = 3
_FREEZE_EXTRA_MS = 150
_RECENT_GAPS = 30


@final
@dataclass(frozen=True)
class FrameFigures:
    sent_ms: Floats  # each frame's place in the stream
    wire_kbps: Floats  # each frame's UDP payloads, over the time between two frames
    delivered_kbps: Floats  # the bits opened up to each frame, over the time until it has played
    delay: Series  # of the complete frames, in the order of their completion
    added_delay_ms: Floats  # of the packet that completed each
    transit_changes: Series  # without the frames that waited for a repair
    ticks: Ints  # each frame's RTP timestamp, from the stream's start
    key_frames: int  # that were sent
    is_key: Bools | None  # for each complete frame; None in a codec without key frames
    is_picture: Bools  # for each frame: would it be shown on a perfect link?
    is_shown: Bools | None  # for each frame; None if it is not known what they depend on
    freezes_ms: Floats | None  # each one's length

    @property
    def sent(self) -> int:
        return len(self.sent_ms)

    @property
    def complete(self) -> int:
        return len(self.delay.values_ms)

    @property
    def shown(self) -> int | None:
        return None if self.is_shown is None else int((self.is_shown & self.is_picture).sum())

    @property
    def pictures(self) -> int:
        return int(self.is_picture.sum())

    @property
    def shown_sha256(self) -> str:
        return hashlib.sha256(b"" if self.is_shown is None else self.is_shown.tobytes()).hexdigest()

    def delay_of(self, *, key: bool) -> Floats | None:
        return None if self.is_key is None else self.delay.values_ms[self.is_key == key]


def measure_frames(sent: Sent, opened: Opened, stream_ms: float, playout: Playout) -> FrameFigures:
    in_frame = sent.frame_type != FrameType.SIDE
    in_frame |= not in_frame.any()
    rows = np.searchsorted(sent.seq, opened.seq)
    frame_times, firsts, packets_sent = np.unique(
        sent.media_ms[in_frame], return_index=True, return_counts=True
    )
    count, firsts = len(frame_times), np.flatnonzero(in_frame)[firsts]
    frame_sent = np.maximum(np.searchsorted(frame_times, sent.media_ms, "right") - 1, 0)
    frame_of, parts = frame_sent[rows], np.flatnonzero(in_frame[rows])
    is_complete = np.bincount(frame_of[parts], minlength=count) == packets_sent
    last_opened = np.zeros(count, np.int64)
    np.maximum.at(last_opened, frame_of[parts], parts)
    completing = np.sort(last_opened[is_complete])
    delay = Series(opened.media_ms[completing], opened.delay_ms[completing])
    direct = completing[~opened.awaited_repair[completing]]
    in_time = np.zeros(count, bool)
    in_time[frame_of[completing]] = ~playout.is_late[completing]
    types = sent.frame_type[firsts].astype(object)
    is_picture = ~np.isin(types, [FrameType.HIDDEN, FrameType.UNDECODABLE])
    playing_ms = np.full(count, np.inf)  # where the viewer had got to when each was complete
    playing_ms[frame_of[completing]] = delay.media_ms - playout.spare_ms[completing]
    overtaken = np.searchsorted(frame_times, playing_ms)
    is_shown = _shown(in_time, overtaken, types) if is_picture.any() else None
    predicted = np.isin(types, [FrameType.KEY, FrameType.DELTA, FrameType.DISPOSABLE]).any()
    # Not the stream's length over the count of frames: a stream may end partway through a frame.
    frame_ms = (frame_times[-1] - frame_times[0]) / (count - 1) if count > 1 else stream_ms
    so_far_bytes = np.bincount(frame_of, sent.plain_bytes[rows], count).cumsum()
    ready_ms = frame_times.copy()
    np.maximum.at(ready_ms, frame_of, opened.media_ms + opened.delay_ms)
    return FrameFigures(
        sent_ms=frame_times,
        wire_kbps=8 * np.bincount(frame_sent, weights=sent.wire_bytes) / frame_ms,
        delivered_kbps=8 * so_far_bytes / (np.maximum.accumulate(ready_ms) + frame_ms),
        delay=delay,
        added_delay_ms=opened.added_delay_ms[completing],
        transit_changes=Series(
            opened.media_ms[direct][1:],
            transit_changes(opened.media_ms[direct], opened.open_end_ms[direct]),
        ),
        ticks=sent.tick[firsts],
        is_picture=is_picture,
        key_frames=int((types == FrameType.KEY).sum()),
        is_key=types[frame_of[completing]] == FrameType.KEY if predicted else None,
        is_shown=is_shown,
        freezes_ms=None
        if is_shown is None
        else _freezes_ms(frame_times, is_shown | (types == FrameType.UNDECODABLE), frame_ms),
    )


def _shown(in_time: Bools, overtaken: Ints, types: NDArray[np.object_]) -> Bools | None:
    """A frame is shown if it and all that it depends on are complete when its turn comes.

    `overtaken` counts, for each frame, those whose turn came before it was complete.
    """
    if (types == FrameType.UNKNOWN).any():
        return None
    places = np.arange(len(types))

    def latest(*wanted: FrameType) -> Ints:
        return np.maximum.accumulate(np.where(np.isin(types, wanted), places, 0))

    refreshed_from = np.where(types == FrameType.REFRESHED, latest(FrameType.REFRESH), 0)
    first_needed = np.maximum(
        latest(FrameType.KEY, FrameType.INDEPENDENT), np.maximum.accumulate(refreshed_from)
    )
    is_missed = ~in_time & np.isin(types, REFERENCES)
    never_came = is_missed & (overtaken == len(types))
    last_lacking = np.maximum.accumulate(np.where(never_came, places, -1))
    for late in np.flatnonzero(is_missed & ~never_came):
        held_up = last_lacking[late : overtaken[late]]
        np.maximum(held_up, late, out=held_up)
    return in_time & (last_lacking < first_needed)


def _is_freeze(gaps_ms: Floats, interval_ms: float) -> Bools:
    # Before there are 30 gaps, the stream's own frame time stands in for the rest.
    padded = np.append(np.full(_RECENT_GAPS - 1, interval_ms), gaps_ms)
    recent_ms = np.convolve(padded, np.ones(_RECENT_GAPS), "valid") / _RECENT_GAPS
    return gaps_ms >= np.maximum(_FREEZE_FACTOR * recent_ms, recent_ms + _FREEZE_EXTRA_MS) - 1e-6


def freezes_in_browser(viewing: Viewing, interval_ms: float) -> dict[int, float]:
    """Each one's length, by the frame that stayed on the screen, or -1 before the first."""
    held = [-1, *viewing.shown]
    gaps_ms: Floats = np.diff(held, append=viewing.pictures) * np.float64(interval_ms)
    gaps_ms[1:-1] = np.diff(list(viewing.shown.values()))
    found = zip(held, gaps_ms.tolist(), _is_freeze(gaps_ms, interval_ms), strict=True)
    return {number: min(ms, viewing.pictures * interval_ms) for number, ms, is_so in found if is_so}


def _freezes_ms(frames_ms: Floats, is_shown: Bools, interval_ms: float) -> Floats:
    """A picture stays until the next is shown. Losses at either end of the stream count too."""
    before, after = frames_ms[0] - interval_ms, frames_ms[-1] + interval_ms
    gaps = np.diff(frames_ms[is_shown], prepend=before, append=after)
    is_long = _is_freeze(gaps, interval_ms)
    # Where the sender itself paused, the call is not to blame.
    skips_a_frame = np.diff(np.flatnonzero(is_shown), prepend=-1, append=len(frames_ms)) > 1
    return np.minimum(gaps[is_long & skips_a_frame], len(frames_ms) * interval_ms)
