"""VP8 by RFC 7741."""

from collections.abc import Iterator, Sequence

from curvecall_analysis.format.records import FrameType

from .coded import CodedVideo
from .encoding import Encoder

# The payload descriptor's first byte (section 4.2), and that of its extension.
_EXTENDED, RESERVED, _NOT_A_REFERENCE, _START, _PARTITION = 0x80, 0x48, 0x20, 0x10, 0x07
_PICTURE_ID, _TL0_INDEX, _LAYER_OR_KEY_INDEX = 0x80, 0x40, 0x30
_LONG_PICTURE_ID = 0x80
_INTER_FRAME, _SHOWN = 0x01, 0x10  # of a frame's first byte (section 4.3)


class Vp8(CodedVideo):
    def packetize(self, frame: bytes, max_payload: int) -> Iterator[bytes]:
        """Section 4.4 allows a frame to be cut without regard to its partitions."""
        for at in range(0, len(frame), max_payload - 1):
            yield bytes([_START * (at == 0)]) + frame[at : at + max_payload - 1]

    def depacketize(self, payloads: Sequence[bytes]) -> bytes:
        return b"".join(map(_after_descriptor, payloads))

    def frame_type(self, payloads: Sequence[bytes]) -> FrameType:
        first = payloads[0] if payloads else b""
        data = _after_descriptor(first)
        if data and self.starts_frame(first) and not data[0] & _INTER_FRAME:
            return FrameType.KEY
        if data and self.starts_frame(first) and not data[0] & _SHOWN:
            return FrameType.HIDDEN
        return FrameType.DISPOSABLE if first and first[0] & _NOT_A_REFERENCE else FrameType.DELTA

    def starts_frame(self, payload: bytes) -> bool:
        return bool(payload) and payload[0] & (_START | _PARTITION) == _START


VP8 = Vp8(
    name="vp8",
    gst_decoder="rtpvp8depay ! vp8dec",
    fourcc=b"VP80",
    # A positive -cpu-used would adapt to the host's speed, and so make the bytes depend on it.
    encoder=Encoder(
        "libvpx", "vp8", "VP8", "-deadline realtime -cpu-used -6 -lag-in-frames 0 -auto-alt-ref 0"
    ),
)


def _after_descriptor(payload: bytes) -> bytes:
    first, extension, picture_id = payload[:3].ljust(3, b"\0")
    if not first & _EXTENDED:
        return payload[1:]
    length = 2 + bool(extension & _TL0_INDEX) + bool(extension & _LAYER_OR_KEY_INDEX)
    if extension & _PICTURE_ID:
        length += 2 if picture_id & _LONG_PICTURE_ID else 1
    return payload[length:]
