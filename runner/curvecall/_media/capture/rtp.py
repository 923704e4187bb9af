"""RTP's header and numbers (RFC 3550), as a capture has them."""

from struct import Struct

HEADER = Struct(">BBHII")  # flags, marker and payload type, sequence number, timestamp, SSRC
VERSION_2, PADDING, MARKER = 0x80, 0x20, 0x80
EVENT_BYTES = 4  # a telephone event's payload: RFC 4733, section 2.3
# In the second byte, where they could be a marker and a payload type: RFC 5761, section 4.
RTCP_TYPES = frozenset((*range(192, 196), *range(200, 214)))

_ONLY_RTCP = range(200, 205)  # RFC 3551 keeps the payload types 72 to 76 free for them
_EXTENSION, _CSRC_COUNT = 0x10, 0x0F


def header_length(packet: bytes) -> int:
    length = HEADER.size + 4 * (packet[0] & _CSRC_COUNT)
    if packet[0] & _EXTENSION:
        length += 4 + 4 * int.from_bytes(packet[length + 2 : length + 4])
    return length


def padding_length(packet: bytes, header: int) -> int:
    """Of a plain packet. SRTP encrypts the padding."""
    return packet[-1] if packet[0] & PADDING and header + packet[-1] <= len(packet) else 0


def fits_rtcp(packet: bytes) -> bool:
    """Where RTP has its number, RTCP has its length."""
    return packet[1] in _ONLY_RTCP or 4 * int.from_bytes(packet[2:4]) < len(packet)


def ticks_between(earlier: int, later: int) -> int:
    """Timestamps wrap, and may step backwards."""
    return (later - earlier + 2**31) % 2**32 - 2**31
