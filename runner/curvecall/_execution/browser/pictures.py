"""What a browser showed of a stream of video, set against the pictures of its camera's file."""

import math
from bisect import bisect
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean, median

from curvecall_analysis.format.browser import Viewing
from curvecall_analysis.format.records import FrameType

from ..._common.errors import Failure
from ..._jvm.orders import MediaFormat
from ..._media.prepared import Pictures
from ..._media.video.coded import WholeFrame
from ..._media.video.vp8 import VP8
from ..._scoring.ssim import ssim_of, with_their_references
from .chromium import PICTURE_TIMES
from .devices import digests_of_camera
from .messages import Captured, Frame, PeerReport, Played

_ROUNDING_US = 1000  # the page and its worker each get a coarsened time


def play_out_pictures(
    sender: PeerReport, receiver: PeerReport, camera: Path, wire: MediaFormat, folder: Path
) -> Played:
    """Writes the film of what was shown. A frame's number counts the pictures from the first."""
    assert sender.camera
    assert receiver.screen
    count = math.ceil(wire.ticks / wire.ticks_per_unit)
    places = places_in(digests_of_camera(camera), sender.camera, sender.seal)
    first = min(places.values(), default=0)
    numbers = {key: place - first for key, place in places.items() if place < first + count}
    frames = [each for each in sender.seal if each.timestamp in numbers]
    decoded = [each for each in receiver.screen.decoded if each.timestamp in numbers]
    shown = {numbers[each.timestamp]: round(each.time - decoded[0].time, 1) for each in decoded}
    filmed = list(with_their_references(_opened(receiver, numbers), set(shown)))
    if filmed:
        ticks = ((round(each.tick * wire.ticks_per_unit), each.data) for each in filmed)
        VP8.write_film(ticks, wire.clock_rate, folder)
    cut = f"trim=start_frame={first}"
    source = Pictures(("-stream_loop", "-1", "-i", str(camera)), 0, cut)
    viewing = Viewing(
        pictures=count,
        shown=shown,
        film_start=filmed[0].tick if filmed else 0,
        height=fmean(each.height for each in decoded) if decoded else None,
        ssim=ssim_of(VP8, filmed, sorted(shown), source, count),
    )
    captured_us = {each.timestamp: each.captured_us for each in frames}
    delays_ms = [
        (receiver.ns(each.time) - 1000 * us) / 1e6
        for each in receiver.screen.on_screen
        if each.timestamp is not None and (us := captured_us.get(each.timestamp))
    ]
    return Played(frames, median(delays_ms) if delays_ms else None, viewing)


def places_in(
    file: Sequence[bytes], camera: Sequence[Captured], frames: Sequence[Frame]
) -> dict[int, int]:
    """Each frame's place in the looping file, by RTP timestamp. A busy camera leaves some out."""
    places = [-1]
    for picture in camera:
        later = range(places[-1] + 1, places[-1] + 1 + len(file))
        places.append(next((n for n in later if file[n % len(file)] == picture.digest), -1))
        if places[-1] < 0:
            raise Failure("this Chromium's camera does not give the pictures of its file")
    times_us, found = [picture.captured_us for picture in camera], {}
    for frame in frames:
        if frame.captured_us is None:
            raise Failure(f"this Chromium ignores {PICTURE_TIMES}")
        found[frame.timestamp] = places[bisect(times_us, frame.captured_us + _ROUNDING_US)]
    return found


def _opened(receiver: PeerReport, numbers: dict[int, int]) -> list[WholeFrame]:
    """In the order of their numbers, which stand for their ticks."""
    frames = {
        number: WholeFrame(number, each.data, FrameType.KEY if each.key else FrameType.DELTA, False)
        for each in receiver.open
        if each.data and (number := numbers.get(each.timestamp)) is not None
    }
    return sorted(frames.values())
