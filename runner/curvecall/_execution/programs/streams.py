"""Finds the RTP streams among two programs' datagrams, and writes their record."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise, takewhile
from pathlib import Path
from typing import NamedTuple

from curvecall_analysis.format.observed import RTP_COLUMNS, ObservedStream
from curvecall_analysis.format.topology import SERVER

from ..._media.capture.codecs import clock_rate_of
from ..._media.capture.rtp import HEADER, MARKER, VERSION_2, ticks_between
from .journal import UDP, Datagram

_RTCP = range(192, 224)  # in the second byte: RFC 5761, section 4
_CLIENT = 1
_EARLY_NS = 5e6  # so that a packet which is due just as the call ends never counts


class RtpPacket(NamedTuple):
    ssrc: int
    payload_type: int
    seq: int
    timestamp: int
    datagram: Datagram


class Found(NamedTuple):
    record: ObservedStream
    packets: list[RtpPacket]
    ended_s: float  # when its last packet was sent, from its direction's first


def find_streams(datagrams: Sequence[Datagram], duration_s: float) -> list[Found]:
    """The largest comes first. A direction counts for the call's length from its first packet."""
    by_source: dict[tuple[bool, bytes, int], list[RtpPacket]] = {}
    for each in filter(may_be_rtp, datagrams):
        _, second, seq, timestamp, ssrc = HEADER.unpack_from(each.payload)
        packet = RtpPacket(ssrc, second & ~MARKER, seq, timestamp, each)
        by_source.setdefault((each.is_up, each.ports, ssrc), []).append(packet)
    began_ns: dict[bool, int] = {}
    found = []
    for own in _joined(filter(_counts_up, by_source.values())):
        first, last = own[0].datagram, own[-1].datagram
        start_ns = began_ns.setdefault(first.is_up, first.entered_ns)
        if packets := _until(start_ns + duration_s * 1e9 - _EARLY_NS, own):
            ended_s = (last.entered_ns - start_ns) / 1e9
            found.append(Found(_record(packets, datagrams), packets, ended_s))
    return sorted(found, key=lambda each: -sum(p.datagram.payload_bytes for p in each.packets))


def may_be_rtp(datagram: Datagram) -> bool:
    payload = datagram.payload
    is_long_enough = datagram.protocol == UDP and len(payload) >= HEADER.size
    return is_long_enough and payload[0] & 0xC0 == VERSION_2 and payload[1] not in _RTCP


def _counts_up(packets: Sequence[RtpPacket]) -> bool:
    """A source is valid once two of its numbers follow each other: RFC 3550, appendix A.1."""
    return any((later.seq - earlier.seq) % 2**16 == 1 for earlier, later in pairwise(packets))


def _joined(sources: Iterable[list[RtpPacket]]) -> list[list[RtpPacket]]:
    """A source that takes over from one of its kind, as after a re-INVITE, goes on with its stream.

    Both lists are in the order in which their items began.
    """

    def kind(packets: Sequence[RtpPacket]) -> tuple[bool, int]:
        return packets[0].datagram.is_up, packets[0].payload_type

    streams: list[list[RtpPacket]] = []
    for source in sources:
        start_ns = source[0].datagram.entered_ns
        ended = (each for each in streams if each[-1].datagram.entered_ns < start_ns)
        if earlier := next((each for each in ended if kind(each) == kind(source)), None):
            earlier.extend(source)
        else:
            streams.append(source)
    return streams


def _until(end_ns: float, packets: Sequence[RtpPacket]) -> list[RtpPacket]:
    """A frame that began in time stays whole."""
    early = list(takewhile(lambda each: each.datagram.entered_ns < end_ns, packets))
    rest = packets[len(early) :] if early else ()
    return [*early, *takewhile(lambda each: each.timestamp == early[-1].timestamp, rest)]


def _record(packets: list[RtpPacket], datagrams: Sequence[Datagram]) -> ObservedStream:
    first = packets[0].datagram
    before = takewhile(lambda each: each is not first, datagrams)
    [(payload_type, _)] = Counter(each.payload_type for each in packets).most_common(1)
    ticks = sum(ticks_between(a.timestamp, b.timestamp) for a, b in pairwise(packets))
    seconds = (packets[-1].datagram.entered_ns - first.entered_ns) / 1e9
    has_one_clock = packets[0].ssrc == packets[-1].ssrc and seconds > 0
    return ObservedStream(
        sender=_CLIENT if first.is_up else SERVER,
        ssrc=packets[0].ssrc,
        payload_type=payload_type,
        clock_rate=clock_rate_of(payload_type, ticks / seconds) if has_one_clock else None,
        packets=len(packets),
        arrivals=sum(len(each.datagram.left_ns) for each in packets),
        first_media_ms=(first.entered_ns - datagrams[0].entered_ns) / 1e6,
        first_media_bytes=sum(each.payload_bytes for each in before if not may_be_rtp(each)),
    )


def write_packets(streams: Sequence[Found], file: Path) -> None:
    with file.open("w") as table:
        for row in (RTP_COLUMNS, *_rows(streams)):
            print(*row, sep=",", file=table)


def _rows(streams: Sequence[Found]) -> Iterator[tuple[int, ...]]:
    for stream, found in enumerate(streams):
        for number, (_, _, seq, timestamp, datagram) in enumerate(found.packets):
            sent = stream, number, seq, timestamp, datagram.payload_bytes, datagram.entered_ns
            yield from ((*sent, left_ns) for left_ns in datagram.left_ns or [0])
