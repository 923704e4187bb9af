"""RTP's header and numbers (RFC 3550), as a capture has them."""

from struct import Struct

HEADER = Struct(">BBHII")  # flags, marker and payload type, sequence number, timestamp, SSRC
VERSION_2, PADDING, MARKER = 0x80, 0x20, 0x80
EVENT_BYTES = 4  # a telephone event's payload: RFC 4733, section 2.3
RTCP_TYPES = range(192, 224)  # in the second byte: RFC 5761, section 4

_EXTENSION, _CSRC_COUNT = 0x10, 0x0F
_MAX_DROPOUT, _MAX_MISORDER = 3000, 100  # appendix A.1
_MOST_AWAITED = 2 * _MAX_DROPOUT


def header_length(packet: bytes) -> int:
    length = HEADER.size + 4 * (packet[0] & _CSRC_COUNT)
    if packet[0] & _EXTENSION:
        length += 4 + 4 * int.from_bytes(packet[length + 2 : length + 4])
    return length


def padding_length(packet: bytes, header: int) -> int:
    """Of a plain packet. SRTP encrypts the padding."""
    return packet[-1] if packet[0] & PADDING and header + packet[-1] <= len(packet) else 0


def ticks_between(earlier: int, later: int) -> int:
    """Timestamps wrap, and may step backwards."""
    return (later - earlier + 2**31) % 2**32 - 2**31


class Numbering:
    """Gives each packet its place in the stream, and counts what is amiss."""

    def __init__(self, seq: int, timestamp: int) -> None:
        self.highest = self.missing = self.reordered = self.duplicates = 0
        self._awaited: set[int] = set()
        self._restart(seq, timestamp)

    def _restart(self, seq: int, timestamp: int) -> None:
        self._lowest, self._seq = self.highest + 1, seq - 1
        self._first_timestamp = self._timestamp = timestamp
        self._awaited.clear()

    def place(self, seq: int, timestamp: int) -> int | None:
        """None for a duplicate."""
        place = self.highest + 1
        if seq != self._seq + 1:
            step = (seq - self._seq + 2**15) % 2**16 - 2**15
            place = self.highest + step
            if place in self._awaited:
                self._awaited.remove(place)
                self.missing -= 1
                self.reordered += 1
                return place
            if self._lowest <= place <= self.highest and (
                step > -_MAX_MISORDER or self._has_passed(timestamp)
            ):
                self.duplicates += 1
                return None
            if self._lowest <= 1 and -_MAX_MISORDER < step < 0:  # it is older than the first
                self._await(range(place + 1, self._lowest))
                self._lowest = place
                self.reordered += 1
                return place
            if 0 < step <= _MAX_DROPOUT:
                self._await(range(self.highest + 1, place))
            else:  # the sender began to count anew
                self._restart(seq, timestamp)
                place = self.highest + 1
        self.highest, self._seq, self._timestamp = place, seq, timestamp
        return place

    def _has_passed(self, timestamp: int) -> bool:
        first = self._first_timestamp
        return (timestamp - first) % 2**32 <= (self._timestamp - first) % 2**32

    def _await(self, places: range) -> None:
        self.missing += len(places)
        if len(self._awaited) > _MOST_AWAITED:
            self._awaited = {each for each in self._awaited if each > self.highest - _MAX_DROPOUT}
        self._awaited.update(places)
