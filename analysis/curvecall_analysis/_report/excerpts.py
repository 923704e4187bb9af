"""A short stretch of what arrived in an arm's first trial."""

import io
import struct
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from .._metrics.arm import ArmResults
from .._metrics.formulas.video import FrameFigures
from ..format.files import EXCERPT_S, RECEIVED_AUDIO, RECEIVED_FILMS, RECEIVED_VIDEO, excerpt_of

_SHORTEST_S = 0.5
_WAV_RATE_OFFSET = 24
_MOST_WAV_HEADER_BYTES = 68
_PICTURE_PIXELS = (200, 200)
_MOST_FRAMES = 100
_MOST_READ_BYTES = 32 * 2**20
_OUR_SOUND = ("pcmu", "pcma", "l16", "opus")
_JPEG_END = b"\xff\xd9"


@dataclass(frozen=True)
class Excerpt:
    media_type: str
    content: bytes
    seconds: float


def excerpt(arm: ArmResults, most_bytes: int) -> Excerpt | str:
    """Returns the excerpt, or a sentence that says why there is none."""
    first, media = arm.trials[0].streams[0], arm.setup.media
    stream, folder = first.receiver.stream, first.source.receiver_logs
    if media.capture and media.capture.srtp:
        return "Only the sizes of its packets were sent."
    if first.frames and not first.frames.complete:
        return "No frame arrived whole."
    names = {"jpeg": RECEIVED_VIDEO, **RECEIVED_FILMS}
    file = folder / (names.get(media.codec, "") if first.frames else RECEIVED_AUDIO)
    if not file.is_file() and (
        media.codec not in names if first.frames else media.codec not in _OUR_SOUND
    ):
        return f"This page cannot play {media.codec}."
    try:
        if media.codec in RECEIVED_FILMS:
            made = _film(excerpt_of(file), min(stream.seconds, EXCERPT_S), most_bytes)
        else:
            made = (
                _video(file, first.frames, most_bytes) if first.frames else _audio(file, most_bytes)
            )
    except (OSError, EOFError, ValueError, struct.error):
        return f"Its {file.name} is missing or damaged."
    return made or f"There is no room in this page: see its {file.name}."


def _film(file: Path, seconds: float, most_bytes: int) -> Excerpt | None:
    if file.stat().st_size > most_bytes:
        return None
    return Excerpt(f"video/{file.suffix[1:]}", file.read_bytes(), seconds)


def _audio(file: Path, most_bytes: int) -> Excerpt | None:
    with file.open("rb") as stream:
        wav = bytearray(stream.read(max(most_bytes, _MOST_WAV_HEADER_BYTES)))
    # Parsed by hand: Python 3.11's wave module refuses the header for more than two channels.
    start = wav.index(b"data") + 8
    rate, size = struct.unpack_from("<I4xH", wav, _WAV_RATE_OFFSET)
    if not wav.startswith(b"RIFF") or not rate or not size:
        raise ValueError
    count = min((most_bytes - start) // size, int(EXCERPT_S * rate))
    if count < _SHORTEST_S * rate:
        return None
    if (count := min(count, (len(wav) - start) // size)) < 1:
        raise EOFError
    struct.pack_into("<I", wav, 4, start - 8 + count * size)
    struct.pack_into("<I", wav, start - 4, count * size)
    return Excerpt("audio/wav", bytes(wav[: start + count * size]), count / rate)


def _video(file: Path, frames: FrameFigures, most_bytes: int) -> Excerpt | None:
    """Each complete frame stays until the next, so that a loss shows as a stall."""
    starts_ms = np.sort(frames.delay.media_ms)
    frame_ms = frames.sent_ms[-1] / (frames.sent - 1) if frames.sent > 1 else 1000
    ends_ms = np.append(starts_ms[1:], frames.sent_ms[-1] + frame_ms)
    count = min(int((starts_ms < starts_ms[0] + 1000 * EXCERPT_S).sum()), _MOST_FRAMES)
    with file.open("rb") as stream:
        jpegs = stream.read(_MOST_READ_BYTES).split(_JPEG_END, count)[:-1]
    if not jpegs:
        raise EOFError
    pictures = [Image.open(io.BytesIO(jpeg + _JPEG_END), formats=["JPEG"]) for jpeg in jpegs]
    for picture in pictures:
        picture.thumbnail(_PICTURE_PIXELS)
    while True:
        count, buffer = len(pictures), io.BytesIO()
        pictures[0].save(
            buffer,
            "WEBP",
            save_all=True,
            append_images=[picture.resize(pictures[0].size) for picture in pictures[1:]],
            duration=np.rint(ends_ms - starts_ms)[:count].astype(int).tolist(),
            quality=50,
        )
        seconds = float(ends_ms[count - 1] - starts_ms[0]) / 1000
        if buffer.tell() <= most_bytes:
            return Excerpt("image/webp", buffer.getvalue(), seconds)
        pictures = pictures[: int(0.9 * count * most_bytes / buffer.tell())]
        if not pictures or ends_ms[len(pictures) - 1] - starts_ms[0] < 1000 * _SHORTEST_S:
            return None
