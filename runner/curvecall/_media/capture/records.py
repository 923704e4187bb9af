"""The frames in a pcap or pcapng file, which may be gzipped or cut short."""

import gzip
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BufferedReader, FileIO
from pathlib import Path
from typing import TypeAlias

import dpkt

Record = tuple[int, float, bytes]  # the link type, the time in seconds, and the frame

_File: TypeAlias = "BufferedReader[FileIO] | gzip.GzipFile"

_GZIP = b"\x1f\x8b"
_SECTION = b"\n\r\r\n"  # the type of pcapng's first block, in either byte order
_LONGEST_RECORD = 16 << 20  # Wireshark's limit for a block
_BUFFER_BYTES = 1 << 20
_LINK_TYPE = 0xFFFF  # pcap's field also says whether frames end in a checksum
_BROKEN_GZIP = (gzip.BadGzipFile, zlib.error)


class Unreadable(Exception):
    """The rest of the file. The message completes "the file is"."""


class _WholeReads:
    """Gives all the bytes that are asked for, or none at the end of the file."""

    def __init__(self, file: _File) -> None:
        self._read = file.read

    def read(self, length: int) -> bytes:
        if not 0 <= length <= _LONGEST_RECORD:
            raise Unreadable("damaged")
        data = self._read(length)
        if data and len(data) < length:
            raise Unreadable("cut short")
        return data


def is_capture(path: Path) -> bool:
    with suppress(EOFError, *_BROKEN_GZIP), _opened(path) as file:
        magic = file.read(4)
        return magic == _SECTION or int.from_bytes(magic) in dpkt.pcap.MAGIC_TO_PKT_HDR
    return False


def records(path: Path) -> Iterator[Record]:
    """Raises Unreadable after the last whole record, if the file goes on."""
    try:
        with _opened(path) as file:
            read = _pcapng if file.peek(4).startswith(_SECTION) else _pcap
            yield from read(_WholeReads(file))
    except EOFError:
        raise Unreadable("cut short") from None
    except (dpkt.Error, struct.error, ValueError, IndexError, *_BROKEN_GZIP):
        raise Unreadable("damaged") from None


@contextmanager
def _opened(path: Path) -> Iterator[_File]:
    with BufferedReader(FileIO(path), _BUFFER_BYTES) as file:
        yield gzip.GzipFile(fileobj=file) if file.peek(2).startswith(_GZIP) else file


def _pcap(file: _WholeReads) -> Iterator[Record]:
    reader = dpkt.pcap.Reader(file)
    link_type = reader.datalink() & _LINK_TYPE
    for time_s, frame in reader:
        if not frame:
            raise Unreadable("cut short")
        yield link_type, float(time_s), frame


def _pcapng(file: _WholeReads) -> Iterator[Record]:
    """dpkt's own reader takes every frame for one of the first interface."""
    order, interfaces = "<", list[tuple[int, float, int]]()
    while head := file.read(12):  # the least that a block has
        if head.startswith(_SECTION):
            big_endian = int.from_bytes(head[8:]) == dpkt.pcapng.BYTE_ORDER_MAGIC
            order, interfaces = ">" if big_endian else "<", []
        kind, length, interface = struct.unpack(f"{order}III", head)
        rest = file.read(length - len(head))
        if len(rest) < length - len(head):
            raise Unreadable("cut short")
        if kind == dpkt.pcapng.PCAPNG_BT_IDB:
            interfaces.append(_interface(head + rest, order))
        elif kind == dpkt.pcapng.PCAPNG_BT_EPB:
            high, low, captured = struct.unpack_from(f"{order}III", rest)
            link_type, tick_s, offset_s = interfaces[interface]
            yield link_type, offset_s + (high << 32 | low) * tick_s, rest[16 : 16 + captured]
        elif kind == dpkt.pcapng.PCAPNG_BT_SPB:  # it has a length there, and no time
            yield interfaces[0][0], 0, rest[:-4][:interface]


def _interface(block: bytes, order: str) -> tuple[int, float, int]:
    """Its link type, and the unit and start of its clock in seconds."""
    pcapng = dpkt.pcapng
    read = pcapng.InterfaceDescriptionBlockLE if order == "<" else pcapng.InterfaceDescriptionBlock
    described = read(block)
    options = {option.code: option.data for option in described.opts}
    power = options.get(pcapng.PCAPNG_OPT_IF_TSRESOL, b"\6")[0]
    (offset_s,) = struct.unpack(f"{order}q", options.get(pcapng.PCAPNG_OPT_IF_TSOFFSET, bytes(8)))
    return described.linktype, (2.0 if power & 0x80 else 10.0) ** -(power & 0x7F), offset_s
