"""What each captured video frame depends on, and whether the capture has all of that."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from curvecall_analysis.format.records import FrameType

from ..video.coded import CodedVideo

_JPEG_OFFSET = slice(1, 4)  # of a fragment in its frame: RFC 2435, section 3.1


class CapturedFrame(NamedTuple):
    payloads: list[bytes]
    follows_gap: bool  # the capture lacks packets just before it
    lacks_packets: bool  # within it, or perhaps at its end


def frame_types(frames: Iterable[CapturedFrame], codec: CodedVideo | None) -> Iterator[FrameType]:
    """Without a codec, the frames are JPEG."""
    intact = False
    for payloads, follows_gap, lacks_packets in frames:
        own = codec.frame_type(payloads) if codec else FrameType.INDEPENDENT
        begins = codec.starts_frame(payloads[0]) if codec else not any(payloads[0][_JPEG_OFFSET])
        if own in (FrameType.KEY, FrameType.INDEPENDENT):
            intact = begins
        elif follows_gap:
            intact = False
        decodable = intact and not lacks_packets
        intact = decodable or (intact and own == FrameType.DISPOSABLE)
        yield own if decodable else FrameType.UNDECODABLE
