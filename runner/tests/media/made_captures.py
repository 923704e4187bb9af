"""Writes captures by hand, without the library that reads them. All addresses are for examples."""

import struct
from ipaddress import ip_address

ALICE, BOB = "192.0.2.77", "198.51.100.88"
_MACS = bytes(range(12))


def rtp(seq, timestamp, payload, payload_type=0, marker=False, ssrc=0xABC, flags=0x80):
    numbers = seq % 2**16, timestamp % 2**32, ssrc
    return struct.pack(">BBHII", flags, marker << 7 | payload_type, *numbers) + payload


def udp(payload, ports=(4000, 6000)):
    return struct.pack(">HHHH", *ports, 8 + len(payload), 0) + payload


def ip(segment, source=ALICE, destination=BOB, protocol=17, fragment=0):
    addresses = ip_address(source).packed + ip_address(destination).packed
    if len(addresses) > 8:
        return struct.pack(">IHBB", 6 << 28, len(segment), protocol, 64) + addresses + segment
    head = struct.pack(">BBHHHBBH", 0x45, 0, 20 + len(segment), 7, fragment, 64, protocol, 0)
    return head + addresses + segment


def _ether_type(packet):
    return b"\x86\xdd" if packet[0] >> 4 == 6 else b"\x08\x00"


LINKS = {
    "ethernet": (1, lambda p: (_MACS + _ether_type(p) + p).ljust(60, b"\0")),
    "vlan": (1, lambda p: _MACS + b"\x81\x00\x00\x05" + _ether_type(p) + p),
    "two vlans": (1, lambda p: _MACS + b"\x88\xa8\0\5\x81\0\0\6" + _ether_type(p) + p),
    "cooked": (113, lambda p: b"\0\0\0\1\0\6" + bytes(8) + _ether_type(p) + p),
    "cooked 2": (276, lambda p: _ether_type(p) + b"\0\0\0\0\0\2\0\1\0\6" + bytes(8) + p),
    "loopback": (0, lambda p: struct.pack("<I", 30 if p[0] >> 4 == 6 else 2) + p),
    "raw": (101, lambda p: p),
}


def _ethernet(packet):
    return LINKS["ethernet"][1](packet)


def _over_udp(port, payload):
    return ip(udp(payload, (50_000, port)), "203.0.113.1", "203.0.113.2")


def _over_gre(header, payload):
    return ip(header + payload, "203.0.113.1", "203.0.113.2", protocol=47)


def _turn_data(packet):
    payload = packet[28:]
    peer = struct.pack(">HH", 0x12, 8) + b"\0\1" + bytes(6)
    body = peer + struct.pack(">HH", 0x13, len(payload)) + payload + bytes(-len(payload) % 4)
    return _over_udp(3478, struct.pack(">HHI", 0x17, len(body), 0x2112A442) + bytes(12) + body)


# Each puts an IPv4 packet inside another.
TUNNELS = {
    "vxlan": lambda p: _over_udp(4789, b"\x08\0\0\0\0\0\7\0" + _ethernet(p)),
    "geneve": lambda p: _over_udp(6081, b"\2\0\x65\x58\0\0\7\0\1\x08\1\1abcd" + _ethernet(p)),
    "gtp-u": lambda p: _over_udp(2152, struct.pack(">BBHI", 0x30, 255, len(p), 7) + p),
    "gtp-u of 5G": lambda p: _over_udp(
        2152, struct.pack(">BBHI", 0x34, 255, len(p) + 8, 7) + b"\0\0\0\x85\1\0\1\0" + p
    ),
    "tzsp": lambda p: _over_udp(37008, b"\1\0\0\1\0\x0a\1\x50\1" + _ethernet(p)),
    "gre": lambda p: _over_gre(b"\x20\0\x08\0\0\0\0\7", p),
    "erspan 1": lambda p: _over_gre(b"\0\0\x88\xbe", _ethernet(p)),
    "erspan 2": lambda p: _over_gre(
        b"\x10\0\x88\xbe" + bytes(4) + b"\x10" + bytes(7), _ethernet(p)
    ),
    "erspan 3": lambda p: _over_gre(
        b"\x10\0\x22\xeb" + bytes(4) + b"\x20" + bytes(11), _ethernet(p)
    ),
    "ip in ip": lambda p: ip(p, "2001:db8::1", "2001:db8::2", protocol=4),
    "turn channel": lambda p: _over_udp(3478, struct.pack(">HH", 0x4000, len(p) - 28) + p[28:]),
    "turn data": _turn_data,
}


def pcap(timed_ip, link="ethernet", snap=65535):
    link_type, wrap = LINKS[link]
    records = (
        struct.pack("<IIII", *divmod(round(s * 1e6), 10**6), len(frame[:snap]), len(frame))
        + frame[:snap]
        for s, frame in ((s, wrap(packet)) for s, packet in timed_ip)
    )
    return struct.pack("<IHHiIII", 0xA1B2C3D4, 2, 4, 0, 0, snap, link_type) + b"".join(records)


def pcapng(timed_ip, links, order=">"):
    """The packets take turns on the interfaces. The second one's clock counts nanoseconds."""

    def block(kind, body):
        body += bytes(-len(body) % 4)
        return struct.pack(f"{order}II{len(body)}sI", kind, len(body) + 12, body, len(body) + 12)

    blocks = [block(0x0A0D0D0A, struct.pack(f"{order}IHHq", 0x1A2B3C4D, 1, 0, -1))]
    for number, link in enumerate(links):
        options = struct.pack(f"{order}HHB3xI", 9, 1, 9, 0) if number else b""
        blocks.append(block(1, struct.pack(f"{order}HHI", LINKS[link][0], 0, 0) + options))
    for n, (s, packet) in enumerate(timed_ip):
        frame = LINKS[links[(interface := n % len(links))]][1](packet)
        time = divmod(round(s * (1e9 if interface else 1e6)), 2**32)
        head = struct.pack(f"{order}5I", interface, *time, len(frame), len(frame))
        blocks.append(block(6, head + frame))
    return b"".join(blocks)


def timed(packets, gap_s=0.02, **addresses):
    return [(10 + n * gap_s, ip(udp(each), **addresses)) for n, each in enumerate(packets)]


def write(folder, packets, gap_s=0.02, sdp=None, name="call.pcap"):
    before = [(9, ip(udp(invite(sdp), (5060, 5060))))] if sdp else []
    (folder / name).write_bytes(pcap(before + timed(packets, gap_s)))
    return folder / name


def invite(media):
    body = f"v=0\no=alice 1 1 IN IP4 {BOB}\ns=Secret\nc=IN IP4 {BOB}\nt=0 0\n{media}\n"
    return f"INVITE sip:bob@example.com SIP/2.0\n\n{body}".replace("\n", "\r\n").encode()


def voice(count=10, first_seq=65_530, first_timestamp=2**32 - 500, **header):
    """Both numbers wrap. Each payload is its packet's index."""
    return [
        rtp(first_seq + n, first_timestamp + 160 * n, bytes([n % 256]) * 160, **header)
        for n in range(count)
    ]


def unframed(stream):
    """The packets of RFC 4571's framing."""
    packets, at = [], 0
    while at < len(stream):
        start, at = at + 2, at + 2 + int.from_bytes(stream[at : at + 2])
        packets.append(stream[start:at])
    return packets
