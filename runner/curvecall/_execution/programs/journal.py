"""Reads the carrier's journal of IP packets. Its format is in Journal.java."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from struct import Struct

UDP, TCP = 17, 6

_ENTRY = Struct(">BqqH")  # kind, the packet's number, time, and the count of bytes that follow
_ENTERED_UP, _LEFT = 1, 2
_IPV4 = Struct(">BxHHHxB")  # version and header's length, length, id, fragment, protocol
_MORE_FRAGMENTS, _OFFSET = 0x2000, 0x1FFF
_UDP_HEADER_BYTES = 8
# The pcap format with times in nanoseconds, and packets that begin with their IP header.
_PCAP_HEADER = Struct("<IHHiIII").pack(0xA1B23C4D, 2, 4, 0, 0, 65_535, 101)
_PCAP_RECORD = Struct("<IIII")


@dataclass(slots=True)
class Packet:
    is_up: bool
    entered_ns: int
    kept: bytes  # its first bytes
    left_ns: list[int] = field(default_factory=list)  # of each copy that the link delivered


@dataclass(frozen=True, slots=True)
class Datagram:
    """Of UDP, or a segment of TCP."""

    is_up: bool
    protocol: int
    ports: bytes
    payload: bytes  # its first bytes
    payload_bytes: int
    entered_ns: int
    left_ns: Sequence[int]


def read_journal(file: Path) -> list[Packet]:
    """In the order in which they entered the link."""
    packets: list[Packet] = []
    with file.open("rb") as entries:
        while head := entries.read(_ENTRY.size):
            kind, number, time_ns, length = _ENTRY.unpack(head)
            if kind == _LEFT:
                packets[number].left_ns.append(time_ns)
            else:
                packets.append(Packet(kind == _ENTERED_UP, time_ns, entries.read(length)))
    return packets


def datagrams_in(packets: Sequence[Packet]) -> list[Datagram]:
    """One that was sent in fragments arrives with the last of them, and is lost with any."""
    found: list[Datagram] = []
    unfinished: dict[tuple[bool, int], int] = {}  # places in `found`, by direction and id
    for packet in packets:
        first_byte, length, identity, fragment, protocol = _IPV4.unpack_from(packet.kept)
        if first_byte >> 4 != 4 or protocol not in (UDP, TCP):
            continue
        start, key = 4 * (first_byte & 0x0F), (packet.is_up, identity)
        if not fragment & _OFFSET:
            if fragment & _MORE_FRAGMENTS:
                unfinished[key] = len(found)
            found.append(_datagram(packet, protocol, packet.kept[start:], length - start))
        elif (place := unfinished.get(key)) is not None:
            so_far = found[place]
            found[place] = replace(
                so_far,
                payload_bytes=so_far.payload_bytes + length - start,
                left_ns=list(map(max, so_far.left_ns, packet.left_ns)),
            )
    return found


def _datagram(packet: Packet, protocol: int, kept: bytes, length: int) -> Datagram:
    header = _UDP_HEADER_BYTES if protocol == UDP else 4 * (int.from_bytes(kept[12:13]) >> 4)
    return Datagram(
        packet.is_up,
        protocol,
        kept[:4],
        kept[header:],
        length - header,
        packet.entered_ns,
        packet.left_ns,
    )


def write_capture(packets: Sequence[Packet], to_wall_clock_ns: int, file: Path) -> None:
    """As the client saw them."""
    with file.open("wb") as capture:
        capture.write(_PCAP_HEADER)
        for time_ns, content in sorted(_at_the_client(packets), key=lambda pair: pair[0]):
            seconds, ns = divmod(time_ns + to_wall_clock_ns, 10**9)
            capture.write(_PCAP_RECORD.pack(seconds, ns, len(content), len(content)) + content)


def _at_the_client(packets: Sequence[Packet]) -> Iterator[tuple[int, bytes]]:
    for packet in packets:
        for time_ns in [packet.entered_ns] if packet.is_up else packet.left_ns:
            yield time_ns, packet.kept
