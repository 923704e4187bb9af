"""Gives each captured packet its place in its stream, and counts what is amiss."""

from array import array

_MAX_DROPOUT, _MAX_MISORDER = 3000, 100  # RFC 3550, appendix A.1
_MOST_AWAITED = 2 * _MAX_DROPOUT
_REMEMBERED = 512  # packets whose content is known
_MOST_LATE_S = 2  # a network holds a copy back no longer


class Numbering:
    """A sender may begin to count anew. The capture's clock tells that from loss and copies."""

    def __init__(self, seq: int, timestamp: int, time_s: float) -> None:
        self.highest = self.missing = self.reordered = self.duplicates = 0
        self._awaited: set[int] = set()
        self._digests = array("H", bytes(2 * _REMEMBERED))
        self._start_s = self._time_s = time_s
        self._restart(seq, timestamp)

    def _restart(self, seq: int, timestamp: int) -> None:
        self._lowest, self._seq = self.highest + 1, seq - 1
        self._first_timestamp = self._timestamp = timestamp
        self._awaited.clear()

    def place(self, seq: int, timestamp: int, time_s: float, content: bytes) -> int | None:
        """None for a duplicate. `content` is enough of the payload to tell it from another."""
        place, digest = self.highest + 1, (hash(content) + timestamp) & 0xFFFF
        if seq != self._seq + 1:
            step = (seq - self._seq + 2**15) % 2**16 - 2**15
            place = self.highest + step
            if step <= 0 and self._is_copy(place, timestamp, time_s, digest):
                self.duplicates += 1
                return None
            if step < 0 and self._takes_late(place, timestamp, time_s):
                self.reordered += 1
                if -step < _REMEMBERED:
                    self._digests[place % _REMEMBERED] = digest
                return place
            if step > 0 and self._had_time_for(step, time_s):
                self._await(range(self.highest + 1, place))
            else:
                self._restart(seq, timestamp)
                place = self.highest + 1
        self.highest, self._seq, self._timestamp, self._time_s = place, seq, timestamp, time_s
        self._digests[place % _REMEMBERED] = digest
        return place

    def restarts_with(self, seq: int, timestamp: int, first_s: float, second_s: float) -> bool:
        """Takes back two duplicates, if they begin the stream again and it has missed its turn."""
        is_the_first = (self._seq - seq) % 2**16 == self.highest - self._lowest
        has_stopped = first_s > self._time_s and second_s - self._time_s > 1.5 * self._gap_s
        if is_the_first and has_stopped:
            self.duplicates -= 2
            self._restart(seq, timestamp)
        return is_the_first and has_stopped

    @property
    def _gap_s(self) -> float:
        """The mean time from one packet to the next."""
        return max(self._time_s - self._start_s, 0) / max(self.highest - 1, 1)

    def _is_recent(self, place: int, time_s: float) -> bool:
        return time_s - self._time_s + (self.highest - place) * self._gap_s <= _MOST_LATE_S

    def _is_copy(self, place: int, timestamp: int, time_s: float, digest: int) -> bool:
        if place < self._lowest or place in self._awaited:
            return False
        # Where two captures were joined end to end, the clock goes back with the numbers.
        if not self._is_recent(place, time_s) and time_s > self._time_s:
            return False
        if self.highest - place < _REMEMBERED:
            return self._digests[place % _REMEMBERED] == digest
        return self._has_passed(timestamp)

    def _takes_late(self, place: int, timestamp: int, time_s: float) -> bool:
        if place in self._awaited and (
            self._has_passed(timestamp) or self._is_recent(place, time_s)
        ):
            self._awaited.remove(place)
            self.missing -= 1
            return True
        is_before_the_first = place < self._lowest <= 1 and self.highest - place < _MAX_MISORDER
        if is_before_the_first and time_s - self._time_s <= _MOST_LATE_S / 2:
            self._await(range(place + 1, self._lowest))
            self._lowest = place
            return True
        return False

    def _had_time_for(self, step: int, time_s: float) -> bool:
        """Whether so many packets can have been sent since the last, and be missing."""
        if not self._gap_s:
            return step <= _MAX_DROPOUT
        return step * self._gap_s <= 2 * (time_s - self._time_s) + _MOST_LATE_S

    def _has_passed(self, timestamp: int) -> bool:
        first = self._first_timestamp
        return (timestamp - first) % 2**32 <= (self._timestamp - first) % 2**32

    def _await(self, places: range) -> None:
        self.missing += len(places)
        if len(self._awaited) > _MOST_AWAITED:
            self._awaited = {each for each in self._awaited if each > self.highest - _MAX_DROPOUT}
        self._awaited.update(places[-_MAX_DROPOUT:])
