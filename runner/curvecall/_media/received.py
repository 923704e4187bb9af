"""The plain packets of a stream: those that a receiver stored, or all that were sent."""

import struct
from collections.abc import Iterator
from heapq import heappop, heappush
from pathlib import Path
from typing import NamedTuple

from curvecall_analysis.format.files import RECEIVED_PACKETS

from .packet_file import MAIN_TYPE, Packet

_HEAD = struct.Struct(">qI??H")  # a PlainPacket, with its payload's length


class PlainPacket(NamedTuple):
    seq: int
    tick: int
    marker: bool
    of_another_type: bool
    payload: bytes


def as_received(seq: int, sent: Packet, payload: bytes) -> PlainPacket:
    return PlainPacket(seq, sent.tick % 2**32, sent.marker, sent.payload_type != MAIN_TYPE, payload)


def received_packets(folder: Path) -> Iterator[PlainPacket]:
    """In the order in which they were sent. It holds only as many as overtook one another."""
    file = folder / RECEIVED_PACKETS
    if lag := _longest_lag(file):
        return _sorted(_as_stored(file), lag)
    return _as_stored(file)


def _as_stored(file: Path) -> Iterator[PlainPacket]:
    """A receiver that was killed may have left its last record cut short."""
    with file.open("rb") as records:
        while len(head := records.read(_HEAD.size)) == _HEAD.size:
            seq, tick, marker, of_another_type, length = _HEAD.unpack(head)
            if len(payload := records.read(length)) == length:
                yield PlainPacket(seq, tick, marker, of_another_type, payload)


def _longest_lag(file: Path) -> int:
    """How far a packet's number lay behind the highest that had come before it."""
    highest, lag = 0, 0
    for packet in _as_stored(file):
        if packet.seq > highest:
            highest = packet.seq
        else:
            lag = max(lag, highest - packet.seq)
    return lag


def _sorted(packets: Iterator[PlainPacket], lag: int) -> Iterator[PlainPacket]:
    waiting: list[PlainPacket] = []
    for packet in packets:
        heappush(waiting, packet)
        while waiting[0].seq < packet.seq - lag:
            yield heappop(waiting)
    yield from sorted(waiting)
