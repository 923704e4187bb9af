"""The frames in a pcap, pcapng or rtpdump file, which may be gzipped or cut short."""

import struct
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path

import dpkt

from .files import BROKEN_GZIP, RTPDUMP, SECTION, File, opened
from .tunnels import RAW_IP

Record = tuple[int, float, bytes]  # the link type, the time in seconds, and the frame

_RTPDUMP_RECORD = struct.Struct(">HHI")  # its own length, its packet's, and a time in ms
_IP_AND_UDP = struct.Struct(">BxH5xB10x4xH2x")
_NANOSECOND_MAGICS = (dpkt.pcap.TCPDUMP_MAGIC_NANO, dpkt.pcap.PMUDPCT_MAGIC_NANO)
_NO_ADDRESSES = b"\xff" * 8
_SHORTEST_BLOCK, _LONGEST_RECORD = 12, 16 << 20
_LINK_TYPE = 0xFFFF  # pcap's field also says whether frames end in a checksum


class Unreadable(Exception):
    """The rest of the file. The message completes "the file is"."""


def records(path: Path) -> Iterator[Record]:
    """Raises Unreadable after the last whole record, if the file goes on."""
    try:
        with opened(path) as file:
            read = {SECTION: _pcapng, RTPDUMP: _rtpdump}.get(file.peek(4)[:4], _pcap)
            yield from read(file)
    except EOFError:
        raise Unreadable("cut short") from None
    except (dpkt.Error, struct.error, ValueError, IndexError, *BROKEN_GZIP):
        raise Unreadable("damaged") from None


def _whole(file: File, length: int) -> bytes:
    if not 0 <= length <= _LONGEST_RECORD:
        raise Unreadable("damaged")
    if len(data := file.read(length)) < length:
        raise Unreadable("cut short")
    return data


def _pcap(file: File) -> Iterator[Record]:
    """dpkt gives the layouts. Its own loop is much slower, and misses a cut."""
    head = _whole(file, dpkt.pcap.FileHdr.__hdr_len__)
    link_type = dpkt.pcap.Reader(BytesIO(head)).datalink() & _LINK_TYPE
    magic, read = int.from_bytes(head[:4]), file.read
    layout = struct.Struct(dpkt.pcap.MAGIC_TO_PKT_HDR[magic].__hdr_fmt__)
    tick_s = 1e-9 if magic in _NANOSECOND_MAGICS else 1e-6
    while len(head := read(layout.size)) == layout.size:
        seconds, ticks, captured = layout.unpack(head)[:3]
        yield link_type, seconds + ticks * tick_s, _whole(file, captured)
    if head:
        raise Unreadable("cut short")


def _rtpdump(file: File) -> Iterator[Record]:
    """The format of rtptools has bare packets, so each gets headers with no addresses."""
    file.readline(1000)
    _whole(file, 16)  # when and where it was recorded
    while head := file.read(_RTPDUMP_RECORD.size):
        length, true_length, time_ms = _RTPDUMP_RECORD.unpack(head + _whole(file, 8 - len(head)))
        packet = _whole(file, length - _RTPDUMP_RECORD.size)
        if true_length:  # RTCP has none
            headers = _IP_AND_UDP.pack(
                0x45, 28 + true_length, dpkt.ip.IP_PROTO_UDP, 8 + true_length
            )
            yield RAW_IP, time_ms / 1000, headers[:12] + _NO_ADDRESSES + headers[20:] + packet


def _pcapng(file: File) -> Iterator[Record]:
    """dpkt's own reader takes every frame for one of the first interface."""
    order, interfaces = "<", list[tuple[int, float, int]]()
    while head := file.read(_SHORTEST_BLOCK):
        if len(head) < _SHORTEST_BLOCK:
            raise Unreadable("cut short")
        if head.startswith(SECTION):
            big_endian = int.from_bytes(head[8:]) == dpkt.pcapng.BYTE_ORDER_MAGIC
            order, interfaces = ">" if big_endian else "<", []
        kind, length, interface = struct.unpack(f"{order}III", head)
        rest = _whole(file, length - _SHORTEST_BLOCK)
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
