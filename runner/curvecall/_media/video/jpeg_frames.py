"""Joins RFC 2435 payloads into frames, and makes a JPEG file of each."""

import io
import struct
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import groupby
from typing import NamedTuple

from ..received import PlainPacket

_MAIN_HEADER = struct.Struct(">IBBBB")  # the offset, in 24 bits; type, Q, width and height
_RESTART_HEADER = struct.Struct(">H2x")  # the interval
_TABLE_HEADER = struct.Struct(">xBH")  # a bit for each table that has 16 bits; their length
_HALVED_VERTICALLY, _HAS_RESTARTS = 1, 64  # of the type
_HIGHEST_QUALITY, _FIRST_IN_BAND_Q, _FRESH_TABLES_Q = 99, 128, 255
_SIDE_UNIT = 8
_TABLE_ENTRIES = 64

_SOI, _EOI = b"\xff\xd8", b"\xff\xd9"
_APP0, _DQT, _DRI, _SOF0, _SOF1, _DHT, _SOS = 0xE0, 0xDB, 0xDD, 0xC0, 0xC1, 0xC4, 0xDA
_JFIF = b"JFIF\0\1\1\0\0\1\0\1\0\0"  # version 1.01, with square pixels: players probe for it

Tables = tuple[bytes, ...]  # for luma and for chroma, in zigzag order


class JpegFrame(NamedTuple):
    type: int
    q: int
    width: int
    height: int
    restart_interval: int
    tables: Tables  # none if they are those of an earlier frame with this Q
    scan: bytes


def jpeg_files(packets: Iterable[PlainPacket]) -> Iterator[tuple[int, bytes]]:
    """The tick and the file of each frame that arrived whole. The packets are in order."""
    tables_by_q: dict[int, Tables] = {}
    for tick, payloads in _marked_runs(packets):
        if not (frame := joined(payloads)):
            continue
        if frame.tables:
            tables_by_q[frame.q] = frame.tables
        if frame.q in tables_by_q:
            yield tick, _file(frame, tables_by_q[frame.q])


def joined(payloads: Iterable[bytes]) -> JpegFrame | None:
    """None unless they make a picture. Their offsets show whether any but the last is missing."""
    pieces: list[JpegFrame] = []
    length = 0
    for payload in payloads:
        if not (piece := piece_at(length, payload)):
            return None
        pieces.append(piece)
        length += len(piece.scan)
    return pieces[0]._replace(scan=b"".join(piece.scan for piece in pieces))


def piece_at(offset: int, payload: bytes) -> JpegFrame | None:
    """None if the payload is damaged, or belongs elsewhere in the scan."""
    rest = io.BytesIO(payload)
    restart_interval = 0
    try:
        place, kind, q, width, height = _MAIN_HEADER.unpack(rest.read(_MAIN_HEADER.size))
        if kind & _HAS_RESTARTS:
            [restart_interval] = _RESTART_HEADER.unpack(rest.read(_RESTART_HEADER.size))
        tables = () if offset else _tables(q, rest)
    except struct.error:
        return None
    is_known = not kind & ~(_HALVED_VERTICALLY | _HAS_RESTARTS)
    scan = rest.read()
    if place % 2**24 != offset or tables is None or not (is_known and width and height and scan):
        return None
    size = _SIDE_UNIT * width, _SIDE_UNIT * height
    return JpegFrame(kind, q, *size, restart_interval, tables, scan)


def _marked_runs(packets: Iterable[PlainPacket]) -> Iterator[tuple[int, list[bytes]]]:
    own = (packet for packet in packets if packet.payload and not packet.of_another_type)
    for tick, run in groupby(own, lambda packet: packet.tick):
        payloads = []
        for packet in run:
            payloads.append(packet.payload)
            if packet.marker:
                yield tick, payloads
                break


def _tables(q: int, rest: io.BytesIO) -> Tables | None:
    """Section 3.1.8. A lone table serves for both, and if either has 16 bits, both get them."""
    if q < _FIRST_IN_BAND_Q:
        return _standard_tables(q) if 0 < q <= _HIGHEST_QUALITY else None
    precision, length = _TABLE_HEADER.unpack(rest.read(_TABLE_HEADER.size))
    if not length:
        return None if q == _FRESH_TABLES_Q else ()
    data = rest.read(length)
    luma_bytes = _TABLE_ENTRIES << bool(precision & 1)
    chroma_bytes = _TABLE_ENTRIES << bool(precision & 2)
    if len(data) < luma_bytes:
        return None
    luma, chroma = data[:luma_bytes], data[luma_bytes:][:chroma_bytes]
    tables = luma, chroma if len(chroma) == chroma_bytes else luma
    return tuple(map(_with_16_bits, tables)) if precision & 3 else tables


def _with_16_bits(table: bytes) -> bytes:
    return table if len(table) > _TABLE_ENTRIES else struct.pack(f">{len(table)}H", *table)


def _standard_tables(quality: int) -> Tables:
    """Section 4.2 scales the JPEG standard's tables just as libjpeg does."""
    return tuple(body[1:] for marker, body in _segments_of_libjpeg(quality) if marker == _DQT)


@cache
def _segments_of_libjpeg(quality: int) -> list[tuple[int, bytes]]:
    """The marker and the body of each, up to the scan of a picture in colour."""
    from PIL import Image  # late, as sound needs none of it

    file = io.BytesIO()
    Image.new("RGB", (1, 1)).save(file, "JPEG", quality=quality)
    file.seek(len(_SOI))
    segments, marker = [], 0
    while marker != _SOS:
        marker, length = struct.unpack(">xBH", file.read(4))
        segments.append((marker, file.read(length - 2)))
    return segments


def _file(frame: JpegFrame, tables: Tables) -> bytes:
    has_16_bits = len(tables[0]) > _TABLE_ENTRIES  # which baseline JPEG does not have
    segments = [(_APP0, _JFIF)]
    segments += [(_DQT, bytes([has_16_bits << 4 | n]) + table) for n, table in enumerate(tables)]
    if frame.restart_interval:
        segments.append((_DRI, frame.restart_interval.to_bytes(2)))
    luma_sampling = 0x22 if frame.type & _HALVED_VERTICALLY else 0x21
    # Each component has its number, its sampling factors and its table.
    components = bytes([1, luma_sampling, 0, 2, 0x11, 1, 3, 0x11, 1])
    layout = struct.pack(">BHHB", 8, frame.height, frame.width, 3) + components
    segments.append((_SOF1 if has_16_bits else _SOF0, layout))
    # RFC 2435 assumes the standard's Huffman tables, which libjpeg writes at any quality.
    segments += [each for each in _segments_of_libjpeg(50) if each[0] in (_DHT, _SOS)]
    headers = (struct.pack(">BBH", 0xFF, marker, len(body) + 2) + body for marker, body in segments)
    # Some senders include the end marker in the scan.
    return b"".join([_SOI, *headers, frame.scan.removesuffix(_EOI), _EOI])
