"""Every payload format, by its name."""

from curvecall_analysis.format.manifest import MediaRecord
from curvecall_analysis.format.records import Stream
from curvecall_analysis.format.settings import Settings, default_of, flag_of

from .._common.errors import BadInput, Failure, choose
from .._jvm.orders import MediaFormat
from .audio.codec import AudioCodec
from .audio.opus import OPUS
from .audio.pcm import L16, PCMA, PCMU
from .capture.playback import CapturedFormat
from .conversion import Conversion
from .ffmpeg import Source, Track
from .payload_format import Packetizer, PayloadFormat
from .video.copying import COPY
from .video.h264 import AVC
from .video.jpeg import JPEG
from .video.vp8 import VP8

FORMATS = {each.name: each for each in (PCMU, PCMA, L16, OPUS, JPEG, AVC, VP8)}


def choose_codec(settings: Settings) -> AudioCodec:
    """Also refuses a packet time that the codec does not have."""
    codecs = {name: each for name, each in FORMATS.items() if isinstance(each, AudioCodec)}
    codec = codecs[choose("codec", settings.codec, codecs)]
    if (ptime := settings.ptime) is not None and ptime not in codec.ptimes_ms:
        raise BadInput(f"{codec.name} has no ptime of {ptime:g} ms. Valid: {codec.ptimes_in_words}")
    return codec


def choose_video_codec(settings: Settings) -> str:
    """Also refuses the settings of an encoder that would not run."""
    names = [name for name, each in FORMATS.items() if each.kind == "video"]
    aliases = {"mjpeg": JPEG.name, "h.264": AVC.name, "avc": AVC.name}
    chosen = choose("video codec", settings.video_codec, [*names, COPY], aliases)
    for name in ("video_bitrate", "keyframe_interval"):
        if getattr(settings, name) != default_of(name) and chosen in (JPEG.name, COPY):
            raise BadInput(f"{flag_of(name)} needs --video-codec h264 or vp8, and not {chosen}")
    return chosen


def video_format(chosen: str, source: Source, track: Track) -> Packetizer:
    own = {"mjpeg": JPEG, AVC.name: AVC, VP8.name: VP8}.get(codec := track.get("codec_name", ""))
    if chosen != COPY:
        return FORMATS[chosen]
    if not own:
        raise BadInput(
            f"media file {source.name} is in {codec or 'an unknown codec'}, and only H.264, VP8 "
            "and JPEG can be copied; use --video-codec h264, vp8 or jpeg"
        )
    return own


def format_of(stream: Stream | MediaFormat) -> PayloadFormat:
    known = FORMATS.get(name := stream.codec.lower())
    # Our own Opus is played on the assumption that all its packets are equally long.
    if stream.replay and known in (None, OPUS):
        return CapturedFormat(name, "decodebin", stream.replay.video)
    if not known:
        raise Failure(f"the stream has the unknown codec {name!r}")
    return known


def record_of(stream: Stream) -> MediaRecord:
    """What a caller can tell of the media from the server's answer alone."""
    return format_of(stream).record(stream, "as the server prepared it", Conversion())
