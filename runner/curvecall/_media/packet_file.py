"""The file of prepared packets, which the sender plays without knowing their codec.

It is big-endian: a count (i64), that many records, and then the payloads' bytes. Records may share
bytes, so a short clip loops through a long call without being stored again.
"""

import math
import shutil
import struct
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, starmap
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO, NamedTuple

from curvecall_analysis.format.records import FrameType

from .._common.errors import Failure
from .._jvm.orders import MediaFormat

_COUNT = struct.Struct(">q")
_RECORD = struct.Struct(">qq?qibB")  # a Packet, with its offset from the start of the packet file
_RECORDS_PER_READ = 4096

MAIN_TYPE = -1  # in place of the payload type of the stream's own codec
FRAME_TYPES = {each: number for number, each in enumerate(FrameType)}

Span = tuple[int, int]  # a payload's offset and length


class Packet(NamedTuple):
    due_ns: int  # from the stream's start; neighbours that are due together go as one burst
    tick: int  # the RTP timestamp, from the stream's start
    marker: bool
    offset: int
    length: int
    payload_type: int = MAIN_TYPE
    frame_type: int = 0  # from FRAME_TYPES


def write_packet_file(file: Path, packets: Iterable[Packet], payloads: Path) -> Path:
    """Takes any schedule. The packets' offsets point into `payloads`, which is then deleted."""
    # The final offsets depend on the number of records, so those go to a draft first.
    with TemporaryFile(dir=file.parent) as draft, file.open("wb") as out:
        draft.writelines(starmap(_RECORD.pack, packets))
        start = _COUNT.size + draft.tell()
        out.write(_COUNT.pack(draft.tell() // _RECORD.size))
        draft.seek(0)
        while records := draft.read(_RECORDS_PER_READ * _RECORD.size):
            out.writelines(
                _RECORD.pack(due_ns, tick, marker, start + offset, *rest)
                for due_ns, tick, marker, offset, *rest in _RECORD.iter_unpack(records)
            )
        with payloads.open("rb") as source:
            shutil.copyfileobj(source, out)
    payloads.unlink()
    return file


def read_packet_file(file: Path) -> Iterator[tuple[Packet, bytes]]:
    def read(source: BinaryIO, length: int) -> bytes:
        if len(data := source.read(max(length, 0))) != length:
            raise Failure(f"the packet file {file.name} is damaged: it is empty or cut short")
        return data

    with file.open("rb") as records, file.open("rb") as payloads:
        for _ in range(*_COUNT.unpack(read(records, _COUNT.size))):
            packet = Packet(*_RECORD.unpack(read(records, _RECORD.size)))
            payloads.seek(packet.offset)
            yield packet, read(payloads, packet.length)


def looped(clip: Sequence[Packet], clip_ticks: int, wire: MediaFormat) -> Iterator[Packet]:
    """Repeats or cuts a schedule, so that it fills the stream."""
    for start in range(0, wire.ticks, clip_ticks):
        for packet in clip:
            due_ns = wire.ns_at(start) + packet.due_ns
            if due_ns >= wire.ns_at(wire.ticks) - 1:  # both parts were rounded down
                return
            yield packet._replace(due_ns=due_ns, tick=start + packet.tick)


def unit_ticks(wire: MediaFormat) -> Iterator[int]:
    """When each packet of audio or frame of video starts. Halves round up, as in a live call."""
    for unit in count():
        if (tick := math.floor(unit * wire.ticks_per_unit + 0.5)) >= wire.ticks:
            return
        yield tick


def steady_packets(
    wire: MediaFormat, units: Iterable[list[Span]], *, mark_last: bool = False
) -> Iterator[Packet]:
    """Sends a unit's payloads at each of `unit_ticks`. Video marks the last packet of a frame."""
    for tick, spans in zip(unit_ticks(wire), units, strict=False):
        due_ns = wire.ns_at(tick)
        for number, (offset, length) in enumerate(spans, 1):
            yield Packet(due_ns, tick, mark_last and number == len(spans), offset, length)
