"""Takes the frames of an H.264 or VP8 track out of its file, as they are."""

import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from ..._common.errors import BadInput
from ..conversion import Conversion
from ..ffmpeg import Source, Track, listed_packets, split_into_packets
from ..prepared import Pictures, Target
from .display import as_displayed, size_of
from .still import Still
from .timing import CLOCK_RATE, declared_fps, first_frames

COPY = "copy"  # as a video codec

_ROUNDING_TICKS = CLOCK_RATE // 1000  # WebM and FLV keep times in whole milliseconds


@dataclass(frozen=True)
class Film:
    """Encoded frames, in the order in which they are shown."""

    joined: Path
    listing: Path
    frame_ticks: Sequence[int]  # when each starts
    ticks: int  # its length
    fps: float
    words: str
    pictures: Pictures | None = None
    bit_rate: int | None = None  # that every kind of endpoint aims at

    def frames(self) -> Iterator[bytes]:
        with self.joined.open("rb") as file:
            for each in listed_packets(self.listing):
                yield file.read(each.length)


def extract(
    source: Source, input: Sequence[str], track: Track, folder: Path
) -> tuple[Path, Path, str]:
    """Returns the joined frames, their listing, and the errors that FFmpeg read past."""
    joined, listing = folder / "video.joined", folder / "video.listing"
    options = ["-map", f"0:{track['index']}", "-t", f"{source.limit_s:f}"]
    if track["codec_name"] == "h264":
        options += ["-bsf:v", "h264_mp4toannexb"]
    errors = source.ffmpeg(*input, *split_into_packets(joined, listing, *options)).stderr
    return joined, listing, errors


def copy(source: Source, track: Track, target: Target, conversion: Conversion) -> Film:
    frames = first_frames(source, track)
    if any(frame.get("pict_type") == "B" for frame in frames):
        raise BadInput(
            f"media file {source.name} has B-frames, which a live call cannot wait for, so it "
            "cannot be copied; use --video-codec h264"
        )
    undone = Conversion()
    if as_displayed(source, track, frames, Still(), undone).filters:
        conversion.warn(f"it is sent as stored, and not as a player shows it ({undone.steps[-1]})")
    joined, listing, errors = extract(source, source.input(), track, target.folder)
    # A hidden frame of VP8 has the time of its neighbour, and that is no error.
    conversion.warn_of_errors("".join(e for e in errors.splitlines() if "monotonically" not in e))
    if not (listed := list(listed_packets(listing))):
        raise BadInput(f"media file {source.name} has no key frame; use --video-codec h264")
    if listed[0].time_s < 0:
        conversion.warn(
            f"it starts {-float(listed[0].time_s):.3g} s earlier than in a player, at a key frame "
            "that was trimmed away"
        )

    ticks = [0]
    for earlier, later in pairwise(listed):
        # Each frame needs a timestamp of its own, even a hidden one of VP8.
        step = round(later.time_s * CLOCK_RATE) - round(earlier.time_s * CLOCK_RATE)
        ticks.append(ticks[-1] + max(step, 1))
    usual = CLOCK_RATE / declared_fps(track)
    held = round(listed[-1].duration_s * CLOCK_RATE)  # a screen's last picture may stay for long
    if held > usual + _ROUNDING_TICKS or any(
        abs(tick - index * usual) > _ROUNDING_TICKS for index, tick in enumerate(ticks)
    ):
        usual = statistics.median([later - earlier for earlier, later in pairwise(ticks)] or [held])
        length = ticks[-1] + max(round(usual), held)
        rate = f"usually {CLOCK_RATE / usual:.4g} frames a second"
    else:
        ticks = [round(index * usual) for index in range(len(ticks))]
        length, rate = round(len(ticks) * usual), f"{CLOCK_RATE / usual:.4g} frames a second"
    words = f"{size_of(track)}, {rate}, copied from the file"
    return Film(joined, listing, ticks, length, CLOCK_RATE / usual, words)
