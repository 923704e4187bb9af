"""Encodes a track as a real-time encoder would: no look-ahead, and a steady bit rate."""

import math
from pathlib import Path
from typing import NamedTuple

from curvecall_analysis.format.settings import bits_in

from ..._common.errors import BadInput
from ..conversion import Conversion
from ..ffmpeg import (
    LOCAL_FILES_ONLY,
    UNTURNED,
    Source,
    Track,
    has_encoder,
    listed_packets,
    listed_size,
)
from ..prepared import Pictures, Target
from .copying import Film, extract
from .display import as_displayed, changes_size, note_scaling
from .still import read_still
from .timing import CLOCK_RATE, choose_timing, first_frames

_BITS_PER_PIXEL = 0.1
_LEAST_BPS = 20_000
_BUFFER_S = 0.5  # of the rate control, which limits how large a key frame gets
_LONGEST_SIDE = 4096


class Encoder(NamedTuple):
    name: str  # FFmpeg's
    codec: str  # FFmpeg's name for what it makes
    description: str
    options: str


def encode(
    source: Source, track: Track, encoder: Encoder, target: Target, conversion: Conversion
) -> Film:
    if not has_encoder(encoder.name):
        raise BadInput(
            f"this FFmpeg has no {encoder.name} encoder; install one that has, or use "
            "--video-codec copy on a file that is already in this codec"
        )
    settings, frames = target.settings, first_frames(source, track)
    timing = choose_timing(track, frames, source.limit_s, conversion)
    display = as_displayed(source, track, frames, read_still(source.path), conversion)
    step, ticks = CLOCK_RATE / timing.fps, max(1, round(settings.duration * CLOCK_RATE))
    starts = [math.floor(index * step + 0.5) for index in range(math.ceil(ticks / step))]

    rate = f"{timing.fps:.6f}"
    # As an input option, the rate replaces the timestamps, so each frame comes out once.
    once_each = ("-r", rate) if timing.repeats and max(timing.repeats) == 1 else ()
    scale = display.scale(2, _LONGEST_SIDE, "tv")
    steady = ["setpts=PTS-STARTPTS", *display.filters, f"fps={rate}", scale, "format=yuv420p"]
    pictures = Pictures(source.input(*once_each), track["index"], ",".join(steady))

    pixels_per_s = track["width"] * track["height"] * timing.fps
    usual_bps = max(round(float(f"{_BITS_PER_PIXEL * pixels_per_s:.2g}")), _LEAST_BPS)
    bps = bits_in(settings.video_bitrate) if settings.video_bitrate else usual_bps
    interval = max(1, round(settings.keyframe_interval * timing.fps))
    options = (
        f"-c:v {encoder.name} {encoder.options} -g {interval} -keyint_min {interval} "
        f"-b:v {bps} -minrate {bps} -maxrate {bps} -bufsize {round(bps * _BUFFER_S)} "
        "-threads 1"  # or else the bytes would depend on the host
    )
    encoded = target.folder / "video.mkv"

    def write(pictures: Pictures, file: Path, options: str) -> str:
        chosen = ("-map", f"0:{pictures.track}", "-vf", pictures.filters, "-r", rate)
        output = ("-frames:v", str(len(starts)), *options.split(), str(file))
        return source.ffmpeg(*pictures.input, *chosen, *output).stderr

    def split() -> tuple[Path, Path]:
        own = {"index": 0, "codec_name": encoder.codec}
        return extract(source, ("-i", str(encoded)), own, target.folder)[:2]

    conversion.warn_of_errors(write(pictures, encoded, options))
    joined, listing = split()
    if changes_size(frames) or sum(1 for _ in listed_packets(listing)) < len(starts):
        # Looping the encoded frames instead would add a key frame at each lap.
        lossless = target.folder / "pictures.mkv"
        write(pictures, lossless, "-c:v ffv1")
        # These are upright, but FFmpeg 6.1 and later copy the source's request for a turn to them.
        looping = (*LOCAL_FILES_ONLY, UNTURNED, "-stream_loop", "-1", "-i", str(lossless))
        pictures = Pictures(looping, 0, f"setpts=N/({rate}*TB)")
        write(pictures, encoded, options)
        joined, listing = split()

    size = listed_size(listing)
    encoded.unlink()
    note_scaling(track, frames, display, size, conversion)
    conversion.note(f"encoded as {encoder.description}")
    made_bps = 8 * sum(each.length for each in listed_packets(listing)) / (len(starts) / timing.fps)
    if settings.video_bitrate and len(starts) >= interval and not 0.5 < made_bps / bps < 1.5:
        conversion.warn(
            f"the encoder gave {made_bps / 1000:,.0f} kbit/s for these pictures, and not the "
            f"{bps / 1000:,g} that were asked for"
        )
    words = f"{size}, {timing.fps:.4g} frames a second"
    if "java" in settings.endpoint:  # a browser encodes for itself
        words += (
            f", aiming at {bps / 1000:g} kbit/s, a key frame every {interval / timing.fps:.3g} s"
        )
    elif settings.video_bitrate:
        words += f", at most {bps / 1000:g} kbit/s"
    is_rate_set = "java" in settings.endpoint or settings.video_bitrate
    rate_bps = round(bps) if is_rate_set else None
    return Film(joined, listing, starts, ticks, timing.fps, words, pictures, rate_bps)
