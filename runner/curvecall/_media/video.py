"""A picture or film becomes JPEG frames that RFC 2435 can carry, untouched if they already are."""

from pathlib import Path

from curvecall_analysis.format.manifest import MediaRecord

from .._common.errors import BadInput
from .._jvm.catalogue import catalogue
from .._jvm.orders import MediaFormat
from .._jvm.process import ask_tool
from .conversion import Conversion
from .display import Display, as_displayed
from .ffmpeg import Frame, Source, Stream, read_s
from .prepared import Prepared, Target
from .still import Still, read_still
from .timing import Timing, choose_timing, first_frames

_CLOCK_RATE = 90_000
_QUALITY = "4"
_REENCODED = "re-encoded as baseline 4:2:0 JPEG"


def prepare_video(source: Source, stream: Stream, target: Target) -> Prepared:
    limit_s = read_s(target.duration_s)
    if not stream.get("width") or not (frames := first_frames(source, stream, limit_s)):
        raise BadInput(f"FFmpeg finds no readable picture in media file {source.name}")
    target.first_payload_that_fits([catalogue().jpeg_min_payload], source.name)
    conversion, still = Conversion(), read_still(source.path)
    conversion.note_tracks(source, stream)
    if still.more_pictures:
        conversion.note("only the first of its pictures is sent")
    timing = choose_timing(stream, frames, limit_s, conversion)
    display = as_displayed(source, stream, frames, still, target.duration_s, conversion)

    file = target.folder / "video.mjpeg"
    if reencoded := _copy_if_carried(source, stream, still, display, target.duration_s, file):
        _encode(source, stream, display, timing, target.duration_s, file, conversion)
        conversion.note(reencoded)
    if timing.repeats and max(timing.repeats) > 1:
        _repeat_frames(source, file, timing.repeats)

    size = _size(source.probe_mjpeg(file, "stream=width,height")["streams"][0])
    upright = _size(stream, swapped=display.swaps_sides)
    if size != upright:
        conversion.note(f"scaled from {upright} to {size}")
    if reencoded and len({_size(frame) for frame in frames}) > 1:
        conversion.warn(f"its size changes midway, and every frame is stretched to {size}")
    return prepared_video(file, size, timing.fps, target, source.name, source.sha256, conversion)


def prepared_video(
    file: Path,
    size: str,
    fps: float,
    target: Target,
    source: str,
    sha256: str | None,
    conversion: Conversion,
) -> Prepared:
    ticks = round(target.duration_s * _CLOCK_RATE)
    return Prepared(
        file,
        MediaFormat(
            codec="JPEG",
            clock_rate=_CLOCK_RATE,
            channels=1,
            ticks_per_unit=_CLOCK_RATE / fps,
            ticks=ticks,
        ),
        MediaRecord(
            kind="video",
            codec="jpeg",
            clock_rate=_CLOCK_RATE,
            format=f"{size}, {fps:.4g} frames a second",
            source=source,
            sha256=sha256,
            conversion=tuple(conversion.steps),
        ),
        warnings=tuple(conversion.warnings),
    )


def _copy_if_carried(
    source: Source, stream: Stream, still: Still, display: Display, duration_s: float, file: Path
) -> str | None:
    """Returns None if the copy can be sent, and otherwise the words for re-encoding."""
    if (codec := stream.get("codec_name")) != "mjpeg":
        return f"{_REENCODED}, as RFC 2435 cannot carry the codec {codec}"
    if still.cmyk:
        return f"{_REENCODED}, as RFC 2435 cannot carry CMYK"
    if display.filters or display.pixel_aspect != 1 or still.more_pictures:
        return _REENCODED
    source.extract(stream, duration_s, file, "-c", "copy", "-f", "mjpeg")
    obstacle = _obstacle(file)
    return obstacle and f"{_REENCODED}, as RFC 2435 cannot carry {obstacle}"


def _obstacle(file: Path) -> str | None:
    """Judged by the frames' own headers, in the code that will send them."""
    obstacle: str | None = ask_tool("check-jpeg", str(file))["obstacle"]
    return obstacle


def _encode(
    source: Source,
    stream: Stream,
    display: Display,
    timing: Timing,
    duration_s: float,
    file: Path,
    conversion: Conversion,
) -> None:
    rate = ("-r", f"{timing.fps:.6f}")
    filters = ("-vf", ",".join([*display.filters, _scale(display)]))
    encoder = ("-c:v", "mjpeg", "-huffman", "default", "-q:v", _QUALITY, "-pix_fmt", "yuvj420p")
    # More threads would add restart markers, and so make the bytes depend on the host.
    options = (*filters, *rate, *encoder, "-threads", "1", "-f", "mjpeg")
    # As an input option, the rate replaces the timestamps, so each frame comes out once.
    retime = rate if timing.repeats else ()
    conversion.warn_of_errors(
        source.extract(stream, duration_s, file, *options, input_options=retime)
    )
    if obstacle := _obstacle(file):
        raise BadInput(f"media file {source.name} cannot be sent, as it gives {obstacle}")


def _scale(display: Display) -> str:
    unit, longest = catalogue().jpeg_side_unit, catalogue().jpeg_max_side
    # As expressions, because FFmpeg first crops and turns the frames.
    aspect = display.pixel_aspect
    sides = ("iw", f"ih*{aspect}") if display.swaps_sides else (f"iw*{aspect}", "ih")
    shrink = f"min(1,{longest}/max({sides[0]},{sides[1]}))"
    width, height = (f"'{unit}*max(1,round({side}*{shrink}/{unit}))'" for side in sides)
    scale = f"scale={width}:{height}:out_range=pc:out_color_matrix=bt601"
    return scale if aspect == 1 else f"{scale},setsar=1"


def _repeat_frames(source: Source, file: Path, repeats: list[int]) -> None:
    packets = source.probe_mjpeg(file, "packet=size")["packets"]
    once = file.rename(file.with_suffix(".once"))
    with once.open("rb") as frames, file.open("wb") as out:
        for packet, count in zip(packets, repeats, strict=False):
            out.writelines([frames.read(int(packet["size"]))] * count)
    once.unlink()


def _size(picture: Stream | Frame, swapped: bool = False) -> str:
    width, height = picture["width"], picture["height"]
    return f"{height}x{width}" if swapped else f"{width}x{height}"
