"""What a player does to decoded frames before it shows them, as FFmpeg filters."""

import math
import re
from dataclasses import dataclass
from fractions import Fraction

from ..conversion import Conversion
from ..ffmpeg import Frame, Source, Track, has_filter
from .still import Still


@dataclass(frozen=True)
class Orientation:
    matrix: tuple[int, int, int, int]  # a, b, c and d of a display matrix
    filter: str
    words: str

    @property
    def swaps_sides(self) -> bool:
        return not self.matrix[0]


ORIENTATIONS = {  # by EXIF's number
    2: Orientation((-1, 0, 0, 1), "hflip", "mirrored left to right"),
    3: Orientation((-1, 0, 0, -1), "hflip,vflip", "turned 180 degrees"),
    4: Orientation((1, 0, 0, -1), "vflip", "mirrored top to bottom"),
    5: Orientation(
        (0, 1, 1, 0), "transpose=cclock_flip", "turned 90 degrees clockwise and mirrored"
    ),
    6: Orientation((0, 1, -1, 0), "transpose=clock", "turned 90 degrees clockwise"),
    7: Orientation(
        (0, -1, -1, 0), "transpose=clock_flip", "turned 90 degrees anticlockwise and mirrored"
    ),
    8: Orientation((0, -1, 1, 0), "transpose=cclock", "turned 90 degrees anticlockwise"),
}

_NEARLY_SQUARE = 0.01
_HDR = {"smpte2084": "PQ", "arib-std-b67": "HLG"}
_WIDE_GAMUTS = {"bt2020": "BT.2020", "smpte431": "DCI-P3", "smpte432": "Display P3"}
_TONE_MAP = (
    "zscale=t=linear:npl=100,format=gbrpf32le,zscale=p=bt709,tonemap=hable:desat=0,"
    "zscale=t=bt709:m=bt709:r=tv,format=yuv420p"
)
_MAY_HAVE_ALPHA = r"rgba|bgra|argb|abgr|gbrap|yuva|ayuv|vuya|ya\d|pal8"
_NEGATIVE = "lutrgb=r=negval:g=negval:b=negval"
# Premultiplying lays a picture on black, so doing it to the negative lays it on white.
_ON_WHITE = f"format=gbrap,{_NEGATIVE},premultiply=inplace=1,{_NEGATIVE}"


@dataclass(frozen=True)
class Display:
    filters: list[str]
    swaps_sides: bool
    pixel_aspect: Fraction

    def scale(self, unit: int, longest: int, colour_range: str) -> str:
        """The filter to square pixels, in sides that are multiples of `unit`."""
        # FFmpeg works out the sides, as it knows them only after it has cropped and turned a frame.
        aspect = self.pixel_aspect
        sides = ("iw", f"ih*{aspect}") if self.swaps_sides else (f"iw*{aspect}", "ih")
        shrink = f"min(1,{longest}/max({sides[0]},{sides[1]}))"
        width, height = (f"'{unit}*max(1,round({side}*{shrink}/{unit}))'" for side in sides)
        scale = f"scale={width}:{height}:out_range={colour_range}:out_color_matrix=bt601"
        return scale if aspect == 1 else f"{scale},setsar=1"


def size_of(picture: Track | Frame, swapped: bool = False) -> str:
    width, height = picture["width"], picture["height"]
    return f"{height}x{width}" if swapped else f"{width}x{height}"


def changes_size(frames: list[Frame]) -> bool:
    return len(set(map(size_of, frames))) > 1


def note_scaling(
    track: Track, encoded: list[Frame], display: Display, size: str, conversion: Conversion
) -> None:
    if size != (upright := size_of(track, swapped=display.swaps_sides)):
        conversion.note(f"scaled from {upright} to {size}")
    if changes_size(encoded):
        conversion.warn(f"its size changes midway, and every frame is stretched to {size}")


def as_displayed(
    source: Source,
    track: Track,
    frames: list[Frame],
    still: Still,
    conversion: Conversion,
    colours: str = "BT.601",
) -> Display:
    filters: list[str] = []
    if any(frame.get("interlaced_frame") for frame in frames):
        filters.append("yadif=deint=interlaced")
        conversion.note("deinterlaced")
    filters += _colour_filters(track, still, conversion, colours)
    if _is_transparent(source, track):
        filters.append(_ON_WHITE)
        conversion.note("transparent parts laid on white")
    elif any(key.lower() == "alpha_mode" for key in track.get("tags", {})):
        conversion.note("its alpha channel is left out")
    if orientation := _orientation(track, frames, still):
        filters.append(orientation.filter)
        conversion.note(orientation.words)
    width, _, height = track.get("sample_aspect_ratio", "1:1").partition(":")
    # FFmpeg derives a still picture's pixel shape from its dots per inch, which viewers ignore.
    lone = still.is_picture and len(frames) == 1
    declared = Fraction(1) if lone else Fraction(int(width), int(height) or 1)
    aspect = pixel_aspect(declared, conversion)
    return Display(filters, bool(orientation and orientation.swaps_sides), aspect)


def pixel_aspect(declared: Fraction, conversion: Conversion) -> Fraction:
    """By how much to widen a picture, as RFC 2435's pixels are square."""
    if not declared or abs(declared - 1) < _NEARLY_SQUARE:
        return Fraction(1)
    conversion.note(f"pixels of {declared.numerator}:{declared.denominator} made square")
    return declared


def _orientation(track: Track, frames: list[Frame], still: Still) -> Orientation | None:
    side_data = [each for part in (*frames[:1], track) for each in part.get("side_data_list", [])]
    printed = next((each["displaymatrix"] for each in side_data if "displaymatrix" in each), None)
    if printed is None:
        return ORIENTATIONS.get(still.orientation)
    a, b, _, c, d, *_ = map(int, re.findall(r" (-?\d+)", printed))
    degrees = round(math.degrees(math.atan2(b, a)))
    if degrees % 90:
        words = f"turned {degrees % 360} degrees clockwise"
        return Orientation((1, 0, 0, 1), f"rotate={degrees}*PI/180", words)
    across, down = math.hypot(a, b) or 1, math.hypot(c, d) or 1
    matrix = (round(a / across), round(b / across), round(c / down), round(d / down))
    return next((each for each in ORIENTATIONS.values() if each.matrix == matrix), None)


def _colour_filters(track: Track, still: Still, conversion: Conversion, colours: str) -> list[str]:
    if still.cmyk:
        conversion.note("colours converted from CMYK")
    elif (matrix := track.get("color_space", "")).startswith(("bt709", "bt2020")):
        conversion.note(f"colours converted from {matrix} to {colours}")
    if hdr := _HDR.get(track.get("color_transfer", "")):
        tagged = "color_primaries" in track and "color_space" in track
        if tagged and has_filter("zscale"):
            conversion.note(f"HDR ({hdr}) tone-mapped to standard range")
            return [_TONE_MAP]
        cause = "this FFmpeg has no zscale filter" if tagged else "it does not name its colours"
        conversion.warn(f"HDR ({hdr}) is not tone-mapped and will look pale, as {cause}")
    elif profile := still.profile or _WIDE_GAMUTS.get(track.get("color_primaries", "")):
        conversion.note(f"its colour profile, {profile!r}, is not applied, so colours may differ")
    return []


def _is_transparent(source: Source, track: Track) -> bool:
    if not re.match(_MAY_HAVE_ALPHA, track.get("pix_fmt", "")):
        return False
    least_alpha = "format=rgba,alphaextract,signalstats,metadata=print:lavfi.signalstats.YMIN"
    log = source.filter_log(track, "-vf", least_alpha)
    return any(int(alpha) < 255 for alpha in re.findall(r"signalstats\.YMIN=(\d+)", log))
