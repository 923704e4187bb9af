"""A call sends frames at one steady rate. This finds a rate that shows each of them on time."""

import math
import statistics
from dataclasses import dataclass
from itertools import pairwise

from ..._common.errors import BadInput
from ..conversion import Conversion
from ..ffmpeg import Frame, Source, Track

CLOCK_RATE = 90_000  # of all video over RTP

_MAX_FPS = 1000
_MAX_FPS_WITH_REPEATS = 100  # a GIF's delays are hundredths of a second
_FPS_OF_A_BARE_STREAM = 25.0
_MAX_REORDERED_FRAMES = 16
_TOLERANCE_S = 0.04
# FFmpeg drops or repeats no frame that is off its steady place by less than this share of a frame.
_STEADY = 0.25


@dataclass(frozen=True)
class Timing:
    fps: float
    repeats: list[int] | None = None  # how often each frame goes; None leaves that to FFmpeg


def first_frames(source: Source, track: Track) -> list[Frame]:
    """All the frames that the call needs, and perhaps a few more."""
    limit_s, usual_s = source.limit_s, 1 / declared_fps(track)
    # Counted in packets, as ffprobe cannot stop by time in a stream without timestamps.
    packets = math.ceil(limit_s / usual_s) + 2 * _MAX_REORDERED_FRAMES
    while True:
        frames, whole = source.frames(track, packets) if track.get("width") else ([], True)
        if whole and not frames:
            raise BadInput(f"FFmpeg finds no readable picture in media file {source.name}")
        starts = _starts(frames[:-_MAX_REORDERED_FRAMES], usual_s)
        if whole or sum(abs(later - earlier) for earlier, later in pairwise(starts)) >= limit_s:
            return frames
        packets *= 2


def choose_timing(
    track: Track, frames: list[Frame], limit_s: float, conversion: Conversion
) -> Timing:
    declared = declared_fps(track)
    times = _times(frames, 1 / declared, limit_s)
    if not times:
        return Timing(declared)
    count, length_s = len(times) - 1, times[-1]
    if count / length_s > _MAX_FPS * 1.01:
        conversion.warn(f"frames are dropped, as it has over {_MAX_FPS} a second")
        return Timing(declared)
    errors_s = [time - index / declared for index, time in enumerate(times)]
    if length_s == limit_s:  # the last frame is only short because reading stopped there
        errors_s[-1] = max(errors_s[-1], 0)
    error_s = max(map(abs, errors_s))
    if error_s <= min(_STEADY / declared, _TOLERANCE_S):
        return Timing(declared)
    timing = Timing(declared, [1] * count) if error_s <= _TOLERANCE_S else _slowest_that_fits(times)
    assert timing.repeats
    repeated = ", with repeats of those that last longer" * (max(timing.repeats) > 1)
    conversion.note(f"frames retimed to a steady {timing.fps:.4g} a second{repeated}")
    return timing


def declared_fps(track: Track) -> float:
    for key in ("avg_frame_rate", "r_frame_rate"):
        frames, seconds = map(int, track[key].split("/"))
        # For a stream that has no rate, FFmpeg gives that of its clock.
        guessed = key == "r_frame_rate" and track["time_base"] == f"{seconds}/{frames}"
        most = _MAX_FPS_WITH_REPEATS if guessed else _MAX_FPS
        if seconds and 0 < frames / seconds <= most:
            return frames / seconds
    return _FPS_OF_A_BARE_STREAM


def _starts(frames: list[Frame], usual_s: float) -> list[float]:
    starts: list[float] = []
    for frame in frames:
        expected = starts[-1] + usual_s if starts else 0
        starts.append(float(frame.get("best_effort_timestamp_time", expected)))
    return starts


def _times(frames: list[Frame], usual_s: float, limit_s: float) -> list[float]:
    """When each frame starts and the last ends, from 0. Empty if the timestamps are unusable."""
    starts = _starts(frames, usual_s)
    gaps = [later - earlier for earlier, later in pairwise(starts)]
    # A clock that runs backwards is two recordings joined, which FFmpeg mends as it converts.
    if not any(gaps) or min(gaps) < -_MAX_REORDERED_FRAMES * usual_s:
        return []
    last_s = float(frames[-1].get("duration_time") or frames[-1].get("pkt_duration_time") or 0)
    starts = sorted(starts)
    # FFmpeg fills in a missing duration with one tick of the clock.
    end = starts[-1] + (last_s if last_s > 1 / _MAX_FPS else statistics.median(gaps))
    times = [start - starts[0] for start in starts if start - starts[0] < limit_s]
    return [*times, min(end - starts[0], limit_s)]


def _slowest_that_fits(times: list[float]) -> Timing:
    """Tries the mean rate, the median, and then faster ones. Each keeps the film's length."""
    count, length_s = len(times) - 1, times[-1]
    usual_s = statistics.median(later - earlier for earlier, later in pairwise(times))
    usual = min(1 / usual_s if usual_s else math.inf, _MAX_FPS_WITH_REPEATS)
    rates = [0, usual, *range(math.ceil(usual), _MAX_FPS_WITH_REPEATS + 1)]
    for rate in rates:
        slots = max(count, round(rate * length_s))
        fps, places = slots / length_s, [0]
        for index in range(1, count):
            wanted = max(round(times[index] * fps), places[-1] + 1)
            places.append(min(wanted, slots - (count - index)))
        if all(
            abs(at / fps - time) <= _TOLERANCE_S for at, time in zip(places, times, strict=False)
        ):
            break
    repeats = [later - earlier for earlier, later in pairwise([*places, slots])]
    return Timing(min(fps, _MAX_FPS), repeats)
