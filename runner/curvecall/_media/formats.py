"""Every payload format, by its name."""

from pathlib import Path

from curvecall_analysis.format.manifest import MediaRecord
from curvecall_analysis.format.records import Stream
from curvecall_analysis.format.settings import Settings

from .._common.errors import BadInput, Failure, choose
from .audio.codec import AudioCodec
from .audio.opus import OPUS
from .audio.pcm import L16, PCMA, PCMU
from .conversion import Conversion
from .payload_format import PayloadFormat
from .video.jpeg import JPEG

FORMATS = {each.name: each for each in (PCMU, PCMA, L16, OPUS, JPEG)}


def choose_codec(settings: Settings) -> AudioCodec:
    """Also refuses a packet time that the codec does not have."""
    codecs = {name: each for name, each in FORMATS.items() if isinstance(each, AudioCodec)}
    codec = codecs[choose("codec", settings.codec, codecs)]
    if (ptime := settings.ptime) is not None and ptime not in codec.ptimes_ms:
        raise BadInput(f"{codec.name} has no ptime of {ptime:g} ms. Valid: {codec.ptimes_in_words}")
    return codec


def format_of(stream: Stream) -> PayloadFormat:
    if stream.codec not in FORMATS:
        raise Failure(f"the stream has the unknown codec {stream.codec!r}")
    return FORMATS[stream.codec]


def make_playable(folder: Path, stream: Stream) -> None:
    """Turns what the client stored in a trial's folder into a file that players open."""
    format_of(stream).make_playable(folder, stream)


def record_of(stream: Stream) -> MediaRecord:
    """What a caller can tell of the media from the server's answer alone."""
    return format_of(stream).record(stream, "as the server prepared it", Conversion())
