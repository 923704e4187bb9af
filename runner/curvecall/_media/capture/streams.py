"""Goes through a capture once, and keeps running totals for each RTP stream in it."""

import math
from array import array
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from pathlib import Path

from ..._common.errors import BadInput
from . import rtp
from .numbering import Numbering
from .payloads.sniffing import SAMPLE_PACKETS, Look, Sample, look_at
from .sdp import MEDIA_LINE, MediaSection, Signalling
from .wire.datagrams import MOST_LAYERS, UDP, DatagramReader, Flow
from .wire.records import Unreadable, records

MOST_STREAMS = 20_000

_HEADER_BYTES = rtp.HEADER.size
_LEAST_PACKETS = 3  # that make a stream
_MOST_UNPROVEN, _MOST_UNPROVEN_PACKETS = 3 * MOST_STREAMS, 8  # half are dropped when it is full
_NAME_SERVICE_PORTS = {53, 137, 138, 5353, 5355}  # their queries can pass for RTP
_COMFORT_NOISE = 13
_ORDINARY_STEP = 4000  # in ticks: no clock makes a jump of this
_MOST_SLOPES = 50
_TELLING_BYTES = 32  # of a payload, to tell it from another with its number
_ZRTP = b"ZRTP"  # where RTP has its timestamp: RFC 6189, section 5

Key = tuple[Flow, bytes]  # with the SSRC
_Held = tuple[float, bytes, int]  # a packet, between its time and its true length


class Tally:
    """Of one payload type in a stream."""

    def __init__(self, timestamp: int, time_s: float) -> None:
        self.packets = self.bytes = self.padding = self.ticks = 0
        self.odd_steps = array("d")  # pairs: a step of the timestamp, and the seconds that it took
        self.slopes = array("d")  # in ticks a second, each over a second or more of the capture
        self.repeats = -1  # packets with the timestamp of the one before
        self.first_timestamp, self.first_time_s = timestamp, time_s
        self.timestamp, self.time_s = timestamp, time_s  # of the latest packet
        self._slope_ticks, self._slope_time_s = 0, time_s
        self._samples: list[Sample] = []
        self._look: Look | None = None

    def advance(self, timestamp: int, time_s: float) -> None:
        step = timestamp - self.timestamp
        if not 0 <= step <= _ORDINARY_STEP or time_s - self.time_s > 1:
            step = rtp.ticks_between(self.timestamp, timestamp)
            self.odd_steps.extend((step, time_s - self.time_s))
        self.ticks += step
        if not step:
            self.repeats += 1
        elif (seconds := time_s - self._slope_time_s) >= 1:
            if len(self.slopes) < _MOST_SLOPES:
                self.slopes.append((self.ticks - self._slope_ticks) / seconds)
            self._slope_ticks, self._slope_time_s = self.ticks, time_s
        self.timestamp, self.time_s = timestamp, time_s

    def sample(self, sample: Sample) -> None:
        self._samples.append(sample)
        self._look = None
        if self.packets == SAMPLE_PACKETS:
            self._look, self._samples = self.look, []

    @property
    def look(self) -> Look:
        self._look = self._look or look_at(self._samples)
        return self._look


class CapturedStream:
    def __init__(self, name: str, key: Key, first: _Held, section: MediaSection | None) -> None:
        self.name, self.key, self.section = name, key, section
        _, _, seq, timestamp, self.ssrc = rtp.HEADER.unpack_from(first[1])
        self.numbering = Numbering(seq, timestamp, first[0])
        self.tallies: dict[int, Tally] = {}
        self.snapped = 0  # packets that the capture has only the start of
        self.padded = 0
        self.has_extensions = False
        self._copy: _Held | None = None  # the latest duplicate

    @property
    def packets(self) -> int:
        return sum(tally.packets for tally in self.tallies.values())

    def sound_types(self, aside: Collection[int] = ()) -> list[int]:
        """Those that, in audio, are not comfort noise, telephone events or set `aside`."""
        return [
            n
            for n, each in self.tallies.items()
            if n not in (_COMFORT_NOISE, *aside)
            and 2 * each.repeats < each.packets
            and each.bytes > rtp.EVENT_BYTES * each.packets
        ]

    def main_type(self, aside: Collection[int] = (), first_s: float = math.inf) -> int:
        """The one with most bytes, or of several codecs for sound, that which fills the start."""
        if first_s < math.inf and len(sounds := self.sound_types(aside)) > 1:
            end_s = min(each.first_time_s for each in self.tallies.values()) + first_s
            spans = {
                n: min(self.tallies[n].time_s, end_s) - self.tallies[n].first_time_s for n in sounds
            }
            return max(spans, key=spans.__getitem__)

        def weight(n: int) -> tuple[bool, int]:
            return n not in (_COMFORT_NOISE, *aside), self.tallies[n].bytes

        return max(self.tallies, key=weight)

    def add(self, time_s: float, packet: bytes, length: int) -> int | None:
        """Returns the packet's place, or None if it is a duplicate."""
        flags, marked_type, seq, timestamp, _ = rtp.HEADER.unpack_from(packet)
        header, padding = _HEADER_BYTES, 0
        if flags != rtp.VERSION_2:
            header = min(rtp.header_length(packet), length)
            padding = rtp.padding_length(packet, header) if len(packet) == length else 0
        content = packet[header : header + _TELLING_BYTES]
        if (place := self.numbering.place(seq, timestamp, time_s, content)) is None:
            return None
        if not (tally := self.tallies.get(payload_type := marked_type & ~rtp.MARKER)):
            tally = self.tallies[payload_type] = Tally(timestamp, time_s)
        if len(packet) < length:
            self.snapped += 1
        if flags != rtp.VERSION_2:
            self.has_extensions |= header > _HEADER_BYTES
            self.padded += bool(flags & rtp.PADDING)
            tally.padding += padding
        tally.packets += 1
        tally.bytes += length - header
        if place == self.numbering.highest:
            tally.advance(timestamp, time_s)
        if tally.packets <= SAMPLE_PACKETS:
            tally.sample(Sample(place, timestamp, packet[header : len(packet) - padding]))
        return place

    def reconsider(self, copy: _Held) -> tuple[_Held, ...]:
        """Silence that restarts repeats its packets exactly. Returns those that were no copies."""
        earlier, self._copy = self._copy, copy
        if not earlier or earlier[1][_HEADER_BYTES:] != copy[1][_HEADER_BYTES:]:
            return ()
        _, _, seq, timestamp, _ = rtp.HEADER.unpack_from(earlier[1])
        follows = int.from_bytes(copy[1][2:4]) == (seq + 1) % 2**16
        if follows and self.numbering.restarts_with(seq, timestamp, earlier[0], copy[0]):
            return earlier, copy
        return ()


_Placed = tuple[CapturedStream, int, float, bytes]


class Capture:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.streams: dict[Key, CapturedStream] = {}
        self.signalling = Signalling()
        self.datagrams = DatagramReader()
        self.damage: str | None = None  # why the end of the file is not read
        self._unproven: dict[Key, list[_Held]] = {}
        self.was_crowded = False  # so that it forgot packets that might have begun streams
        self.with_zrtp: set[Flow] = set()
        self._uses: Counter[int] = Counter()  # of each SSRC

    def read(self) -> Iterator[_Placed]:
        """Yields each packet once, with its place and its time."""
        try:
            for flow, time_s, packet, length in self.datagrams.read(records(self.path)):
                if len(packet) < _HEADER_BYTES or packet[0] >> 6 != 2 or flow.protocol != UDP:
                    self._learn(flow, packet)
                    continue
                if packet[1] in rtp.RTCP_TYPES and self._is_rtcp(flow, packet):
                    continue
                key = flow, packet[8:12]
                if not (stream := self.streams.get(key)):
                    yield from self._prove(key, (time_s, packet, length))
                elif (place := stream.add(time_s, packet, length)) is not None:
                    yield stream, place, time_s, packet
                else:
                    yield from _added(stream, stream.reconsider((time_s, packet, length)))
        except Unreadable as error:
            self.damage = str(error)

    def _learn(self, flow: Flow, message: bytes) -> None:
        if MEDIA_LINE in message:
            self.signalling.learn(message)
        elif message[4:8] == _ZRTP and len(self.with_zrtp) < MOST_STREAMS:
            self.with_zrtp.add(flow)

    def _is_rtcp(self, flow: Flow, packet: bytes) -> bool:
        """Not if this sender has used that payload type without a marker, or SDP offers it."""
        key, payload_type = (flow, packet[8:12]), packet[1] & ~rtp.MARKER
        if (stream := self.streams.get(key)) and payload_type in stream.tallies:
            return False
        if any(earlier[1] == payload_type for _, earlier, _ in self._unproven.get(key, ())):
            return False
        section = self.section_of(flow)
        return rtp.fits_rtcp(packet) and not (section and payload_type in section.types)

    @cached_property
    def by_flow(self) -> dict[Flow, list[CapturedStream]]:
        """Once all is read."""
        found: dict[Flow, list[CapturedStream]] = {}
        for (flow, _), stream in self.streams.items():
            found.setdefault(flow, []).append(stream)
        return found

    @property
    def strays(self) -> int:
        """Packets between the ends of a stream that made no stream of their own."""
        return sum(len(held) for (flow, _), held in self._unproven.items() if flow in self.by_flow)

    def section_of(self, flow: Flow) -> MediaSection | None:
        ends = (flow.destination, flow.destination_port), (flow.source, flow.source_port)
        return self.signalling.section_for(ends)

    def _prove(self, key: Key, newest: _Held) -> Iterator[_Placed]:
        """A quarter of all random datagrams look like RTP, but their numbers do not follow on."""
        flow, ssrc = key[0], int.from_bytes(key[1])
        if {flow.source_port, flow.destination_port} & _NAME_SERVICE_PORTS:
            return
        if len(self._unproven) >= _MOST_UNPROVEN:
            self.was_crowded = True
            self._unproven = dict(list(self._unproven.items())[_MOST_UNPROVEN // 2 :])
        held = self._unproven.setdefault(key, [])
        held[:] = *held[-_MOST_UNPROVEN_PACKETS:], newest
        seqs = {int.from_bytes(packet[2:4]) for _, packet, _ in held}
        if len(seqs) < _LEAST_PACKETS or not any((seq + 1) % 2**16 in seqs for seq in seqs):
            return
        if len(self.streams) >= MOST_STREAMS:
            raise BadInput(
                f"capture {self.path.name} has over {MOST_STREAMS:,} streams, which is the limit; "
                "cut a part out of it with editcap"
            )
        # A relay passes a stream on under the same SSRC, so a capture may hold it twice.
        self._uses[ssrc] += 1
        name = f"0x{ssrc:08X}" + f"-{self._uses[ssrc]}" * (self._uses[ssrc] > 1)
        stream = self.streams[key] = CapturedStream(name, key, held[0], self.section_of(flow))
        yield from _added(stream, self._unproven.pop(key))


def _added(stream: CapturedStream, packets: Iterable[_Held]) -> Iterator[_Placed]:
    for time_s, packet, length in packets:
        if (place := stream.add(time_s, packet, length)) is not None:
            yield stream, place, time_s, packet


def survey(path: Path) -> Capture:
    """Refuses a capture without RTP."""
    capture = Capture(path)
    for _ in capture.read():
        pass
    if not capture.streams:
        raise BadInput(f"capture {path.name} {_why_empty(capture)}")
    return capture


def snap_advice(capture: Capture) -> str:
    return (
        f"was taken with a snap length of {capture.datagrams.snap_length} bytes, which cuts its "
        "packets off; capture again with whole packets (tcpdump -s 0)"
    )


def _why_empty(capture: Capture) -> str:
    if capture.damage:
        return f"is {capture.damage} before any RTP stream; copy or capture it again"
    if capture.datagrams.snap_length:
        return snap_advice(capture)
    if links := capture.datagrams.unknown_links:
        return (
            f"has the link type {min(links)}, which cannot be read; capture Ethernet, Linux "
            "cooked, loopback or raw IP"
        )
    if capture.datagrams.too_deep:
        return f"has its packets in over {MOST_LAYERS} layers of tunnels, which is the limit"
    if capture.was_crowded:
        return (
            f"has no RTP stream, or over {MOST_STREAMS:,} at once, which is the limit; pick a "
            "call's ports out of it with tshark -Y"
        )
    return "has no RTP stream; capture the call's UDP ports as well as its signalling"
