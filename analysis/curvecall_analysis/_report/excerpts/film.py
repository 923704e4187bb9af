"""Makes a film of the frames that a viewer saw, in which a freeze is held and marked."""

import io
import mmap
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFont, ImageStat

from ..._arrays import Floats, Ints, column
from ..._read.logs import read_table
from ...format import files
from ...format.playing import MOST_PIXELS, Player
from .clip import Clip
from .fates import Timeline

_JPEG_START = b"\xff\xd8\xff"
_MOST_FPS = 30
_FROZEN_COLOR = "#F0DC1E"  # as in excerpts.css

Pictures = Mapping[int, Image.Image]  # by the frame's tick


def needed_ticks(timeline: Timeline, start_s: float, seconds: float) -> Ints:
    """The frames that are shown in the stretch, and the one that is on the screen at its start."""
    shown = timeline.is_played & (timeline.starts_s < start_s + seconds)
    first = int(np.searchsorted(timeline.starts_s[shown], start_s + 1e-9)) - 1
    return timeline.ticks[shown][max(first, 0) :]


def jpeg_pictures(folder: Path, whole_ticks: Ints, wanted: Ints) -> Pictures:
    """An older folder does not list its frames, which are then those that arrived whole."""
    if (folder / files.FRAMES).exists():
        whole_ticks = column(read_table(folder / files.FRAMES, ["tick"], []), "tick")
    pictures, wanted_ticks = {}, set(wanted.tolist())
    with (
        (folder / files.RECEIVED_VIDEO).open("rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as jpegs,
    ):
        starts = [found.start() for found in re.finditer(_JPEG_START, jpegs)]
        for tick, (start, end) in zip(whole_ticks, pairwise([*starts, len(jpegs)]), strict=False):
            if tick in wanted_ticks:
                with suppress(OSError):  # a player would skip a frame that it cannot decode
                    pictures[int(tick)] = _small(io.BytesIO(jpegs[start:end]), "JPEG")
    return pictures


def decoded_pictures(
    film: Path, first_tick: int, wanted: Ints, clock_rate: int, player: Player, scratch: Path
) -> Pictures:
    """A film's time begins with its first frame."""
    times_s = (wanted - first_tick) / clock_rate
    decoded = player.decode(film, times_s.tolist(), scratch)
    return {
        int(tick): _small(file, "PPM") for tick, file in zip(wanted, decoded, strict=True) if file
    }


def screens(
    timeline: Timeline, pictures: Pictures, start_s: float, seconds: float
) -> tuple[list[Image.Image], float]:
    """What is on the screen at evenly spaced moments, and how many of those make a second."""
    durations_s: Floats = timeline.ends_s - timeline.starts_s
    fps = min(1 / max(float(np.median(durations_s)), 1e-3), _MOST_FPS)
    count = max(1, round(seconds * fps))
    # A damaged header can give one frame another size.
    sizes = [each.size for each in pictures.values()]
    size = max(dict.fromkeys(sizes), key=sizes.count, default=MOST_PIXELS)
    ticks, shown = sorted(pictures), []
    for moment_s in start_s + (np.arange(count) + 0.5) * seconds / count:
        due = timeline.ticks[max(int(np.searchsorted(timeline.starts_s, moment_s)) - 1, 0)]
        held = ticks[at - 1] if (at := int(np.searchsorted(ticks, due, "right"))) else None
        screen = Image.new("RGB", size) if held is None else pictures[held].resize(size)
        shown.append(screen if held == due else _marked_frozen(screen))
    return shown, count / seconds


def most_damaged(shown: Sequence[Image.Image]) -> int:
    """The screen that is least like either of its neighbours."""
    steps = [sum(ImageStat.Stat(ImageChops.difference(*pair)).mean) for pair in pairwise(shown)]
    return 1 + int(np.argmax([*map(min, pairwise(steps)), 0]))


def film_clip(
    shown: Sequence[Image.Image], fps: float, poster_at: int, player: Player, most_bytes: int
) -> Clip:
    poster = io.BytesIO()
    shown[min(poster_at, len(shown) - 1)].save(poster, "JPEG", quality=70)
    rgb = b"".join(each.tobytes() for each in shown)
    media_type, film = player.encode(rgb, shown[0].size, fps, most_bytes - poster.tell())
    return Clip(media_type, film, poster=poster.getvalue())


def _small(file: Path | io.BytesIO, image_format: str) -> Image.Image:
    with Image.open(file, formats=[image_format]) as picture:
        picture.thumbnail(MOST_PIXELS)
        return picture.convert("RGB")


def _marked_frozen(screen: Image.Image) -> Image.Image:
    draw = ImageDraw.Draw(screen)
    draw.rectangle((0, 0, screen.width - 1, screen.height - 1), outline=_FROZEN_COLOR, width=5)
    draw.rectangle((screen.width - 76, 0, screen.width, 28), fill=_FROZEN_COLOR)
    draw.text((screen.width - 68, 2), "frozen", fill="black", font=ImageFont.load_default(20))
    return screen
