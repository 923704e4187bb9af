"""Reads received.packets, in which the client stores what it cannot make playable by itself."""

import struct
from collections.abc import Iterator
from os import SEEK_CUR
from pathlib import Path
from typing import NamedTuple

from curvecall_analysis.format.files import RECEIVED_PACKETS

_HEAD = struct.Struct(">qI??H")  # a PlainPacket, with its payload's length


class PlainPacket(NamedTuple):
    seq: int
    tick: int
    marker: bool
    of_another_type: bool
    payload: bytes


def received_packets(folder: Path) -> Iterator[PlainPacket]:
    """In the order in which they were sent."""
    with (folder / RECEIVED_PACKETS).open("rb") as file:
        heads = []
        while head := file.read(_HEAD.size):
            heads.append((*_HEAD.unpack(head), file.tell()))
            file.seek(heads[-1][-2], SEEK_CUR)
        for seq, tick, marker, of_another_type, length, offset in sorted(heads):
            file.seek(offset)
            yield PlainPacket(seq, tick, marker, of_another_type, file.read(length))
