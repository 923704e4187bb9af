"""Sound becomes raw samples in the wire's encoding, or Opus packets."""

import math
import re
from dataclasses import dataclass
from itertools import pairwise

from curvecall_analysis.format.manifest import MediaRecord
from curvecall_analysis.format.settings import Settings

from .._common.errors import BadInput, choose
from .._jvm.catalogue import catalogue
from .._jvm.orders import MediaFormat
from . import opus
from .channels import channel_filters
from .conversion import Conversion
from .ffmpeg import Source, Stream
from .prepared import Prepared, Target

_MAX_WAV_BYTES = 2**32 - 128
_G711_RATE = 8000
_USUAL_PTIME_MS = 20
_MAX_PTIME_MS = 200  # what RFC 3551 asks a receiver to accept
_OPUS_PTIMES_MS = (2.5, 5, 10, 20, 40, 60)
_SHORTEST_GAP_S = 0.1
_FILL_GAPS = f"aresample=async=1:min_hard_comp={_SHORTEST_GAP_S}"
_BARE_SAMPLES = r"[suf]\d+([lb]e)?|mulaw|alaw"  # FFmpeg's names for such formats


@dataclass(frozen=True)
class _Encoding:
    raw_format: str
    sample_bytes: int
    untouched: tuple[str, ...]  # the source codecs whose samples go as they are
    description: str
    shorter_ptimes_ms: tuple[int, ...] = ()  # tried in turn, unless the user chose one


_ENCODINGS = {
    "pcmu": _Encoding("mulaw", 1, ("pcm_mulaw",), "G.711 mu-law"),
    "pcma": _Encoding("alaw", 1, ("pcm_alaw",), "G.711 A-law"),
    "l16": _Encoding("s16be", 2, ("pcm_s16le", "pcm_s16be"), "16-bit samples", (10, 5, 4, 2, 1)),
    "opus": _Encoding("s16le", 2, (), f"Opus at {opus.BITS_PER_CHANNEL_S // 1000} kb/s a channel"),
}


def choose_codec(experiment: Settings) -> str:
    """Also refuses a packet time that the codec does not have."""
    codec, ptime = choose("codec", experiment.codec, catalogue().audio_codecs), experiment.ptime
    if codec == "opus":
        valid, named = ptime in _OPUS_PTIMES_MS, ", ".join(f"{ms:g}" for ms in _OPUS_PTIMES_MS)
    else:
        valid = ptime in (2.5, *range(1, _MAX_PTIME_MS + 1))
        named = f"2.5, or a whole number from 1 to {_MAX_PTIME_MS}"
    if ptime is not None and not valid:
        raise BadInput(f"{codec} has no ptime of {ptime:g} ms. Valid: {named}")
    return codec


def prepare_audio(source: Source, stream: Stream, codec: str, target: Target) -> Prepared:
    source_rate, source_channels = int(stream.get("sample_rate", 0)), stream.get("channels", 0)
    if not source_rate or not source_channels:
        raise BadInput(f"FFmpeg finds no readable sound in media file {source.name}")
    wire = audio_format(source.name, codec, source_rate, source_channels, target)

    conversion = Conversion()
    conversion.note_tracks(source, stream)
    _note_missing_header(source, stream, conversion)
    filters = _gap_filters(source, stream, target.duration_s, conversion)
    conversion.note(*audio_conversion(stream["codec_name"], source_rate, source_channels, wire))
    filters += channel_filters(source, stream, wire, target.duration_s, conversion)

    file = target.folder / "audio.raw"
    options = ["-ar", str(wire.clock_rate), "-f", _ENCODINGS[codec].raw_format]
    if filters:
        options += ["-af", ",".join(filters)]
    if wire.channels <= 2:  # with more, FFmpeg would remix them to its usual layout for the count
        options += ["-ac", str(wire.channels)]
    conversion.warn_of_errors(source.extract(stream, target.duration_s, file, *options))
    if not file.stat().st_size:
        raise BadInput(f"media file {source.name} has no samples, or too few to resample")
    if codec == "opus":
        samples, file = file, target.folder / "audio.packets"
        longest = opus.encode(source, samples, wire.channels, wire.unit_ms, wire.ticks, file)
        target.first_payload_that_fits([longest], f"{source.name} as opus")

    record = audio_record(wire, source.name, source.sha256, conversion.steps)
    return Prepared(file, wire, record, warnings=tuple(conversion.warnings))


def _note_missing_header(source: Source, stream: Stream, conversion: Conversion) -> None:
    taken = f"{stream['codec_name']}, {stream['sample_rate']} Hz mono"
    if source.known_by_extension:
        conversion.note(f"read as {taken}, by its extension")
    elif re.fullmatch(_BARE_SAMPLES, source.container):
        conversion.warn(f"it has no header, so FFmpeg guesses {taken}; save it as WAV to be sure")


def _gap_filters(
    source: Source, stream: Stream, duration_s: float, conversion: Conversion
) -> list[str]:
    """A recorder may leave out silence, and only the timestamps show where."""
    if source.container == "wav":  # has none
        return []
    packets = source.packets(stream, duration_s, "-c:a", "pcm_s16le")
    gaps_s = (b.start_s - a.start_s - a.duration_s for a, b in pairwise(packets))
    if max(gaps_s, default=0) <= _SHORTEST_GAP_S:
        return []
    conversion.note("gaps in its timestamps filled with silence")
    return [_FILL_GAPS]


def audio_format(name: str, codec: str, rate: int, channels: int, target: Target) -> MediaFormat:
    """For a source of that rate and channels. Its packets fit, unless they are Opus's."""
    if codec == "opus":
        rate, channels = opus.RATE, min(channels, 2)
    elif codec != "l16":
        rate, channels = _G711_RATE, 1
    ticks = max(1, round(target.duration_s * rate))
    if 2 * channels * ticks > _MAX_WAV_BYTES:
        raise BadInput(f"{target.duration_s:g} s of {name} is over a WAV file's 4 GB limit")

    encoding, what = _ENCODINGS[codec], f"{name} as {codec}"
    if target.ptime_ms is None:
        ptimes = (_USUAL_PTIME_MS, *encoding.shorter_ptimes_ms)
        choices: list[float] = [max(1, rate * ms // 1000) for ms in ptimes]
    else:
        # If that is no whole number of samples, packets differ by one and keep the mean.
        choices, what = [rate * target.ptime_ms / 1000], f"{target.ptime_ms:g} ms of {what}"
        if choices[0] < 1:
            raise BadInput(f"{what} is less than one sample; choose a longer ptime")
    per_packet = choices[0]
    if codec != "opus":
        by_payload = {math.ceil(each) * encoding.sample_bytes * channels: each for each in choices}
        per_packet = by_payload[target.first_payload_that_fits(list(by_payload), what)]
    return MediaFormat(
        codec=codec.upper(),
        clock_rate=rate,
        channels=channels,
        ticks_per_unit=per_packet,
        ticks=ticks,
    )


def audio_conversion(codec_name: str, rate: int, channels: int, wire: MediaFormat) -> list[str]:
    encoding, conversion = _ENCODINGS[wire.codec.lower()], []
    if rate != wire.clock_rate:
        conversion.append(f"resampled from {rate} Hz to {wire.clock_rate} Hz")
    if channels != wire.channels:
        mix = "mono" if wire.channels == 1 else "stereo"
        conversion.append(f"mixed from {channels} channels to {mix}")
    if conversion or codec_name not in encoding.untouched:
        conversion.append(f"converted from {codec_name} to {encoding.description}")
    return conversion


def audio_record(
    wire: MediaFormat, source: str, sha256: str | None, conversion: list[str]
) -> MediaRecord:
    layout = "mono" if wire.channels == 1 else f"{wire.channels} channels"
    ptime = f"{wire.unit_ms:.3g}"
    return MediaRecord(
        kind="audio",
        codec=wire.codec.lower(),
        clock_rate=wire.clock_rate,
        format=f"{wire.clock_rate} Hz {layout}, {ptime} ms packets",
        source=source,
        sha256=sha256,
        conversion=tuple(conversion),
        ptime_ms=float(ptime),
    )
