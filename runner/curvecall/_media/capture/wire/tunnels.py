"""The headers with which a call is mirrored or relayed. Each function takes one off."""

from collections.abc import Callable

ETHERNET, RAW_IP = 1, 101  # link types, by the numbers at tcpdump.org/linktypes.html
SAME_FLOW = -1  # in place of a link type: what is inside is a datagram between the same ends

Inner = tuple[int, bytes]  # with its link type
Peel = Callable[[bytes], Inner | None]  # None if it is not such a header after all

_BY_ETHER_TYPE = {0x0800: RAW_IP, 0x86DD: RAW_IP, 0x6558: ETHERNET}
_ERSPAN_1_OR_2, _ERSPAN_3 = 0x88BE, 0x22EB
_STUN_COOKIE = b"\x21\x12\xa4\x42"
_SEND_OR_DATA, _DATA = (b"\x00\x16", b"\x00\x17"), 0x0013
_GTP_DATA = 0xFF
_TZSP_PADDING, _TZSP_END = 0, 1


def turn(payload: bytes) -> Inner | None:
    """RFC 8656: ChannelData, and the Send and Data indications. They may use any port."""
    length = int.from_bytes(payload[2:4])
    if payload[0] >> 6 == 1 and 0 <= len(payload) - 4 - length < 4:
        return SAME_FLOW, payload[4 : 4 + length]
    if payload[:2] not in _SEND_OR_DATA or payload[4:8] != _STUN_COOKIE:
        return None
    at = 20
    while at < len(payload):
        kind, length = (
            int.from_bytes(payload[at : at + 2]),
            int.from_bytes(payload[at + 2 : at + 4]),
        )
        if kind == _DATA:
            return SAME_FLOW, payload[at + 4 : at + 4 + length]
        at += 4 + length + -length % 4
    return None


def _vxlan(payload: bytes) -> Inner | None:
    """RFC 7348. With the flag of its generic extension, the fourth byte says what follows."""
    if len(payload) < 8 or payload[0] & 0x38 != 0x08 or payload[1] & 0x37:
        return None
    return RAW_IP if payload[0] & 0x04 and payload[3] in (1, 2) else ETHERNET, payload[8:]


def _geneve(payload: bytes) -> Inner | None:
    """RFC 8926."""
    if len(payload) < 8 or payload[0] >> 6:
        return None
    return _of_ether_type(int.from_bytes(payload[2:4]), payload[8 + 4 * payload[0] :])


def _gtp_u(payload: bytes) -> Inner | None:
    """3GPP TS 29.281, section 5."""
    if len(payload) < 12 or payload[0] >> 4 != 3 or payload[1] != _GTP_DATA:
        return None
    at = 12 if payload[0] & 0x07 else 8
    while payload[0] & 0x04 and at < len(payload) and payload[at - 1] and payload[at]:
        at += 4 * payload[at]  # each extension ends with the type of the next
    return RAW_IP, payload[at:]


def _tzsp(payload: bytes) -> Inner | None:
    """Version 1 with Ethernet inside, as MikroTik's routers send it."""
    if payload[:1] != b"\1" or payload[2:4] != b"\0\1":
        return None
    at = 4
    while at + 1 < len(payload) and payload[at] != _TZSP_END:
        at += 1 if payload[at] == _TZSP_PADDING else 2 + payload[at + 1]
    return ETHERNET, payload[at + 1 :]


def _gre(packet: bytes) -> Inner | None:
    """RFC 2890, with the three types of ERSPAN in it."""
    if len(packet) < 4:
        return None
    ether_type, has_number = int.from_bytes(packet[2:4]), packet[0] & 0x10
    inner = packet[4 + 4 * (packet[0] & 0xB0).bit_count() :]
    if ether_type == _ERSPAN_1_OR_2:
        return ETHERNET, inner[8 if has_number else 0 :]
    if ether_type == _ERSPAN_3 and len(inner) >= 12:
        return ETHERNET, inner[20 if inner[11] & 1 else 12 :]
    return _of_ether_type(ether_type, inner)


def _ip_in_ip(packet: bytes) -> Inner:
    return RAW_IP, packet


def _of_ether_type(ether_type: int, inner: bytes) -> Inner | None:
    return (_BY_ETHER_TYPE[ether_type], inner) if ether_type in _BY_ETHER_TYPE else None


BY_PROTOCOL: dict[int, Peel] = {4: _ip_in_ip, 41: _ip_in_ip, 47: _gre}
BY_PORT: dict[int, Peel] = {
    **dict.fromkeys((4789, 4790, 8472), _vxlan),
    6081: _geneve,
    2152: _gtp_u,
    37008: _tzsp,
}
