"""serve --source: finds out what a GStreamer source gives, and how to capture it for a call."""

import re
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from pathlib import Path

from curvecall_analysis.format.settings import MAX_MTU, Settings

from .._common.errors import BadInput
from .._common.installation import SAMPLES
from .._jvm.catalogue import Protection, catalogue
from .._media import opus
from .._media.audio import audio_conversion, audio_format, audio_record, choose_codec
from .._media.conversion import Conversion
from .._media.display import ORIENTATIONS, pixel_aspect
from .._media.prepared import Prepared, Target, under_one_mtu
from .._media.video import prepared_video
from .gstreamer import Pipeline, launch_command, require_gstreamer, split_description

_DEVICES = {"mic": "autoaudiosrc", "camera": "autovideosrc"}
_L16_RATE = 48_000  # a whole number of samples at every packet time
_USUAL_FPS = Fraction(25)
_PCM_ENCODERS = {
    "pcmu": "mulawenc ! rtppcmupay",
    "pcma": "alawenc ! rtppcmapay",
    "l16": "rtpL16pay",
}
_FULL_RANGE_BT601 = "1:4:0:0"  # JPEG's colours
_CAPTURED = "captured live by GStreamer"
_TURNS = {  # by GStreamer's orientation tag: EXIF's number, and videoflip's direction
    "flip-rotate-0": (2, "horiz"),
    "rotate-180": (3, "180"),
    "flip-rotate-180": (4, "vert"),
    "flip-rotate-270": (5, "ul-lr"),
    "rotate-90": (6, "90r"),
    "flip-rotate-90": (7, "ur-ll"),
    "rotate-270": (8, "90l"),
}

Caps = dict[str, str]


def prepare_sources(
    descriptions: Sequence[str],
    experiment: Settings,
    protections: Sequence[Protection],
    scratch: Path,
) -> dict[str, Prepared]:
    """Each under its kind. Its file is only a stand-in of the same format, for the warm-up."""
    prepared: dict[str, Prepared] = {}
    for medium in under_one_mtu(
        partial(_prepare, description, experiment, protections, scratch)
        for description in descriptions
    ):
        kind = medium.record.kind
        if kind in prepared:
            raise BadInput(
                f"serve takes one {kind} source, and {medium.record.source!r} is a second"
            )
        prepared[kind] = medium
    return prepared


def _prepare(
    description: str, experiment: Settings, protections: Sequence[Protection], scratch: Path
) -> Prepared:
    require_gstreamer("--source")
    codec, what = choose_codec(experiment), f"the source {description!r}"
    words = split_description("--source", _DEVICES.get(description.lower(), description))
    source = [*words, "!", "decodebin", "!"]
    kind, caps = _probe(what, source)
    target = Target(
        kind, scratch, experiment.duration, experiment.mtu, protections, experiment.ptime
    )
    medium, encoder = (
        _audio(description, caps, codec, target)
        if kind == "audio"
        else _video(description, caps, target)
    )
    encoded = [*source, *encoder.split(), "!"]
    _first_caps(what, encoded)  # a missing encoder shows now, and not in a call
    # The sink keeps to the clock, which paces a source that is not live, such as a file.
    capture = launch_command("--quiet", *encoded, "fdsink", "sync=true")
    return replace(medium, capture=tuple(capture))


def _probe(what: str, source: list[str]) -> tuple[str, Caps]:
    caps = _first_caps(what, source)
    kind = re.match(r"(audio|video)/x-raw", caps)
    if not kind:
        raise BadInput(f"{what} gives neither sound nor picture, but {caps}")
    return kind[1], dict(re.findall(r"([\w-]+)=\(\w+\)([^,]+)", caps))


def _first_caps(what: str, elements: list[str]) -> str:
    """With the picture's orientation as one more field, though GStreamer has it in a tag."""
    sink = ("fakesink", "name=probe", "num-buffers=1")
    with Pipeline(what, "--tags", *elements, *sink) as pipeline:
        caps = pipeline.await_saying(r":probe\.GstPad:sink: caps = (.*)\n")[1]
        pipeline.await_saying("Got EOS")
        if failure := pipeline.stop():
            raise BadInput(failure)
        if reason := pipeline.missing_device():
            raise BadInput(f"GStreamer finds no device for {what}: {reason}")
        tag = re.search(r"^ *image orientation: (\S+)$", pipeline.said(), re.MULTILINE)
        return f"{caps}, orientation=(string){tag[1]}" if tag else caps


def _audio(description: str, caps: Caps, codec: str, target: Target) -> tuple[Prepared, str]:
    rate, channels = int(caps["rate"]), int(caps["channels"])
    wire = audio_format(description, codec, _L16_RATE, min(channels, 2), target)
    if codec == "opus":
        bit_rate = opus.BITS_PER_CHANNEL_S * wire.channels
        usual = round(bit_rate * wire.unit_ms / 8000)
        longest = target.first_payload_that_fits([2 * usual], f"{description} as opus")
        stand_in = opus.framed(bytes(usual))
        encoder = (
            f"opusenc audio-type=voice bitrate={bit_rate} bitrate-type=constrained-vbr "
            f"frame-size={int(wire.unit_ms)} max-payload-size={longest} ! rtpopuspay"
        )
    else:
        ptime_ns, stand_in = round(wire.unit_ms * 10**6), bytes(wire.clock_rate)
        encoder = f"{_PCM_ENCODERS[codec]} min-ptime={ptime_ns} max-ptime={ptime_ns}"
    file = target.folder / "stand-in.raw"
    file.write_bytes(stand_in)
    samples = f"pcm_{caps['format'].lower()}"
    conversion = [_CAPTURED, *audio_conversion(samples, rate, channels, wire)]
    # audiorate fills a device's gaps, so that counting samples keeps time.
    return Prepared(file, wire, audio_record(wire, description, None, conversion)), (
        "audioconvert ! audiorate skip-to-first=true ! audioresample ! audioconvert ! "
        f"audio/x-raw,rate={wire.clock_rate},channels={wire.channels} ! "
        f"{encoder} mtu={MAX_MTU} ! rtpstreampay"
    )


def _video(description: str, caps: Caps, target: Target) -> tuple[Prepared, str]:
    target.first_payload_that_fits([catalogue().jpeg_min_payload], description)
    fps = Fraction(caps.get("framerate", "0")) or _USUAL_FPS
    conversion, upright = Conversion([_CAPTURED]), ""
    if caps.get("interlace-mode", "progressive") != "progressive":
        upright += "videoconvert ! deinterlace fields=top ! "
        conversion.note("deinterlaced")
    sides = int(caps["width"]), int(caps["height"])
    aspect = pixel_aspect(Fraction(caps.get("pixel-aspect-ratio", "1")), conversion)
    shown = float(sides[0] * aspect), float(sides[1])
    # The tag outlives a turn that the user's own videoflip has made.
    if (turn := _TURNS.get(caps.get("orientation", ""))) and "videoflip" not in description:
        upright += f"videoconvert ! videoflip video-direction={turn[1]} ! "
        conversion.note(ORIENTATIONS[turn[0]].words)
        if ORIENTATIONS[turn[0]].swaps_sides:
            sides, shown = sides[::-1], shown[::-1]
    scale, unit = min(1, catalogue().jpeg_max_side / max(shown)), catalogue().jpeg_side_unit
    width, height = (unit * max(1, round(side * scale / unit)) for side in shown)
    conversion.note("encoded as baseline 4:2:0 JPEG")
    if (width, height) != sides:
        conversion.note(f"scaled from {sides[0]}x{sides[1]} to {width}x{height}")
    size = f"{width}x{height}"
    return prepared_video(
        SAMPLES["video"], size, float(fps), target, description, None, conversion
    ), (
        f"{upright}videorate skip-to-first=true ! videoscale add-borders=false ! videoconvert ! "
        f"video/x-raw,format=I420,colorimetry={_FULL_RANGE_BT601},width={width},height={height},"
        f"framerate={fps.numerator}/{fps.denominator} ! jpegenc"
    )
