"""What each captured video frame depends on, and whether the capture has all of that."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from curvecall_analysis.format.records import FrameType

from ...video.coded import CodedVideo, FrameTyper
from ...video.jpeg_frames import joined


class CapturedFrame(NamedTuple):
    payloads: list[bytes]
    follows_gap: bool  # the capture lacks packets just before it
    lacks_packets: bool  # within it, or perhaps at its end
    is_marked: bool


def coded_frame_types(frames: Iterable[CapturedFrame], codec: CodedVideo) -> Iterator[FrameType]:
    typer, intact, is_healing = FrameTyper(codec), False, False
    for payloads, follows_gap, lacks_packets, _ in frames:
        own, begins = typer.next_type(payloads), codec.starts_frame(payloads[0])
        is_lost = lacks_packets and own != FrameType.DISPOSABLE
        if own == FrameType.KEY:
            intact, is_healing = begins and not is_lost, False
        else:
            intact &= not (follows_gap or is_lost)
            is_healing = begins if own == FrameType.REFRESH else is_healing and not follows_gap
            is_healing &= not is_lost
            intact |= is_healing and own == FrameType.REFRESHED
        if intact and not lacks_packets:
            yield own
        else:
            yield FrameType.HIDDEN if is_healing and not lacks_packets else FrameType.UNDECODABLE


def jpeg_frame_types(frames: Iterable[CapturedFrame]) -> list[FrameType]:
    """By RFC 2435. A frame may lean on the quantisation tables of an earlier one with its Q."""
    types, known = [], set()
    for frame in frames:
        is_whole = frame.is_marked and not frame.lacks_packets
        found = joined(frame.payloads) if is_whole else None
        if not found:
            types.append(FrameType.UNDECODABLE)
        elif not found.tables:
            types.append(FrameType.DISPOSABLE if found.q in known else FrameType.UNDECODABLE)
        else:
            known.add(found.q)
            types.append(FrameType.INDEPENDENT)
    if FrameType.DISPOSABLE in types:
        return [FrameType.KEY if each == FrameType.INDEPENDENT else each for each in types]
    return types
