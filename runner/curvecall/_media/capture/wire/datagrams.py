"""The UDP datagrams in a capture's frames, and the TCP segments that may hold SDP."""

from collections.abc import Callable, Iterable, Iterator
from struct import Struct
from typing import Any, NamedTuple

import dpkt

from ..sdp import MEDIA_LINE
from . import tunnels
from .records import Record

MOST_LAYERS = 8  # of tunnels and relays around a packet

UDP, _TCP, _FRAGMENT = dpkt.ip.IP_PROTO_UDP, dpkt.ip.IP_PROTO_TCP, dpkt.ip.IP_PROTO_FRAGMENT
_RTP = 0x80  # its lowest first byte
_PORTS = Struct(">HH")
_NO_MACS = bytes(12)
_MOST_LAYOUTS, _MOST_FLOWS, _MOST_FRAGMENTS = 8, 50_000, 1000


def _bare_ip(packet: bytes) -> Any:
    return dpkt.ip6.IP6(packet) if packet[0] >> 4 == 6 else dpkt.ip.IP(packet)


# By the numbers at tcpdump.org/linktypes.html. Linux's cooked headers carry an EtherType.
_LINKS: dict[int, Callable[[bytes], Any]] = {
    1: dpkt.ethernet.Ethernet,
    113: lambda frame: dpkt.ethernet.Ethernet(_NO_MACS + frame[14:]),
    276: lambda frame: dpkt.ethernet.Ethernet(_NO_MACS + frame[:2] + frame[20:]),
    **dict.fromkeys((0, 108), lambda frame: _bare_ip(frame[4:])),
    **dict.fromkeys((12, 14, 101, 228, 229), _bare_ip),
}


class Flow(NamedTuple):
    source: bytes
    source_port: int
    destination: bytes
    destination_port: int
    protocol: int


_Route = tuple[Flow, tunnels.Peel | None]
Datagram = tuple[Flow, float, bytes, int]  # with its time, its payload, and that one's true length


class DatagramReader:
    """dpkt decodes a flow's first frame. Later ones with the same headers skip that, for speed."""

    def __init__(self) -> None:
        self.unknown_links: set[int] = set()
        self.too_deep = False
        self.snap_length: int | None = None  # if some datagram is not whole
        self._layouts: list[Struct] = []  # each picks the fields that a flow keeps
        self._flows: dict[tuple[bytes, ...], _Route] = {}
        self._fragments: dict[object, dict[int, tuple[bytes, bool]]] = {}

    def read(self, records: Iterable[Record]) -> Iterator[Datagram]:
        layouts, flows = self._layouts, self._flows
        for link_type, time_s, captured in records:
            frame, depth = captured, 0
            while True:  # each turn takes one layer off
                if link_type == tunnels.SAME_FLOW:
                    payload, length, peel = frame, len(frame), None
                else:
                    for layout in layouts:
                        if len(frame) >= layout.size and (
                            route := flows.get(layout.unpack_from(frame))
                        ):
                            payload = frame[layout.size :]
                            break
                    else:
                        if not (decoded := self._decode(link_type, frame)):
                            break
                        route, payload = decoded
                    flow, peel = route
                    if flow.protocol == UDP:
                        length = int.from_bytes(payload[:2]) - 8
                        payload = payload[4 : 4 + length]
                        if len(payload) < length:
                            self.snap_length = len(captured)
                    elif not peel:
                        if MEDIA_LINE in payload:
                            yield flow, time_s, payload, len(payload)
                        break
                if not payload:
                    break
                inner = peel(payload) if peel else None
                if not inner and flow.protocol == UDP and payload[0] < _RTP:
                    inner = tunnels.turn(payload)
                if not inner:
                    if flow.protocol == UDP:
                        yield flow, time_s, payload, length
                    break
                if (depth := depth + 1) > MOST_LAYERS:
                    self.too_deep = True
                    break
                link_type, frame = inner

    def _decode(self, link_type: int, frame: bytes) -> tuple[_Route, bytes] | None:
        if link_type not in _LINKS:
            self.unknown_links.add(link_type)
            return None
        if (ip := _outermost_ip(link_type, frame)) is None:
            return None
        is_v4, fragment = isinstance(ip, dpkt.ip.IP), None
        at = frame.find(ip.pack_hdr())  # dpkt does not say where a layer starts
        protocol = getattr(ip, "p", 0)
        if is_v4:
            start, end = at + 4 * ip.hl, at + ip.len
            fields = f"{at + 1}s5x2sxs2x8s{max(4 * ip.hl - 20, 0)}x"
            if ip.mf or ip.offset:
                fragment = ip.id, int.from_bytes(frame[at + 6 : at + 8]) & 0x1FFF, ip.mf
        else:
            start = at + 40 + sum(each.length for each in ip.all_extension_headers)
            end, fields = at + 40 + ip.plen, "" if ip.extension_hdrs else f"{at + 1}s5xsx32s"
            if header := ip.extension_hdrs.get(_FRAGMENT):
                fragment, protocol = (header.id, header.frag_off, header.m_flag), header.nxt
        if at < 0 or protocol not in (UDP, _TCP, *tunnels.BY_PROTOCOL):
            return None
        segment = frame[start:]
        if fragment:
            identity, offset, more = fragment
            segment = self._reassemble(
                (ip.src, ip.dst, identity), 8 * offset, frame[start:end], more
            )
        if len(segment) < _PORTS.size:
            self.snap_length = self.snap_length if fragment else len(frame)
            return None
        peel, ports, ports_bytes = tunnels.BY_PROTOCOL.get(protocol), (0, 0), 0
        if not peel:
            ports, ports_bytes = _PORTS.unpack_from(segment), _PORTS.size
            peel = tunnels.BY_PORT.get(ports[1]) if protocol == UDP else None
        route = Flow(ip.src, ports[0], ip.dst, ports[1], protocol), peel
        if fields and not fragment:
            self._remember(Struct(f"{fields}{ports_bytes}s"), frame, route)
        return route, segment[ports_bytes:]

    def _remember(self, layout: Struct, frame: bytes, route: _Route) -> None:
        if layout.size > len(frame):
            return
        if all(each.format != layout.format for each in self._layouts):
            self._layouts[:] = [layout, *self._layouts[: _MOST_LAYOUTS - 1]]
        if len(self._flows) >= _MOST_FLOWS:
            self._flows.clear()
        self._flows[layout.unpack_from(frame)] = route

    def _reassemble(self, key: object, offset: int, part: bytes, more: bool) -> bytes:
        """Empty until the packet is whole."""
        if len(self._fragments) >= _MOST_FRAGMENTS:
            del self._fragments[next(iter(self._fragments))]
        parts = self._fragments.setdefault(key, {})
        parts[offset] = part, more
        whole, more = b"", True
        while more:
            part, more = parts.get(len(whole), (b"", False))
            if not part:
                return b""
            whole += part
        del self._fragments[key]
        return whole


def _outermost_ip(link_type: int, frame: bytes) -> Any:
    try:
        layer = _LINKS[link_type](frame)
    except Exception:  # dpkt raises many types for a damaged frame
        return None
    while isinstance(layer, dpkt.Packet) and not isinstance(layer, dpkt.ip.IP | dpkt.ip6.IP6):
        layer = layer.data
    return layer if isinstance(layer, dpkt.Packet) else None
