"""Goes through a capture once, and keeps running totals for each RTP stream in it."""

import math
from array import array
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from ..._common.errors import BadInput
from . import rtp
from .datagrams import DatagramReader, Flow
from .records import Unreadable, records
from .sdp import MEDIA_LINE, MediaSection, Signalling
from .sniffing import SAMPLE_PACKETS, Look, Sample, look_at

MOST_STREAMS = 20_000

_LEAST_PACKETS = 3  # that make a stream
_MOST_UNPROVEN, _MOST_UNPROVEN_PACKETS = 10_000, 8
_NAME_SERVICE_PORTS = {53, 137, 138, 5353, 5355}  # their queries can pass for RTP
_COMFORT_NOISE = 13
_ORDINARY_STEP = 10_000  # in ticks: no clock makes a jump of this
_MOST_SLOPES = 50

Key = tuple[Flow, bytes]  # with the SSRC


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
        if not 0 <= (step := timestamp - self.timestamp) <= _ORDINARY_STEP:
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
        if self.packets == SAMPLE_PACKETS:
            self._look, self._samples = self.look, []

    @property
    def look(self) -> Look:
        return self._look or look_at(self._samples)


class CapturedStream:
    def __init__(self, name: str, key: Key, first: bytes, section: MediaSection | None) -> None:
        self.name, self.key, self.section = name, key, section
        _, _, seq, timestamp, self.ssrc = rtp.HEADER.unpack_from(first)
        self.numbering = rtp.Numbering(seq, timestamp)
        self.tallies: dict[int, Tally] = {}
        self.snapped = 0  # packets that the capture has only the start of
        self.has_extensions = False

    @property
    def packets(self) -> int:
        return sum(tally.packets for tally in self.tallies.values())

    def sound_types(self) -> list[int]:
        """Those that, in audio, are not comfort noise or telephone events."""
        return [
            n
            for n, each in self.tallies.items()
            if n != _COMFORT_NOISE
            and 2 * each.repeats < each.packets
            and each.bytes > rtp.EVENT_BYTES * each.packets
        ]

    def main_type(self, first_s: float = math.inf) -> int:
        """The one with most bytes, or of several codecs for sound, that which fills the start."""
        if first_s < math.inf and len(sounds := self.sound_types()) > 1:
            end_s = min(each.first_time_s for each in self.tallies.values()) + first_s
            spans = {
                n: min(self.tallies[n].time_s, end_s) - self.tallies[n].first_time_s for n in sounds
            }
            return max(spans, key=spans.__getitem__)
        return max(self.tallies, key=lambda n: (n != _COMFORT_NOISE, self.tallies[n].bytes))

    def add(self, time_s: float, packet: bytes, length: int) -> int | None:
        """Returns the packet's place, or None if it is a duplicate."""
        flags, marked_type, seq, timestamp, _ = rtp.HEADER.unpack_from(packet)
        if (place := self.numbering.place(seq, timestamp)) is None:
            return None
        if not (tally := self.tallies.get(payload_type := marked_type & ~rtp.MARKER)):
            tally = self.tallies[payload_type] = Tally(timestamp, time_s)
        header, padding = rtp.HEADER.size, 0
        if len(packet) < length:
            self.snapped += 1
        if flags != rtp.VERSION_2:
            header = min(rtp.header_length(packet), length)
            padding = rtp.padding_length(packet, header) if len(packet) == length else 0
            self.has_extensions |= header > rtp.HEADER.size
            tally.padding += padding
        tally.packets += 1
        tally.bytes += length - header
        if place == self.numbering.highest:
            tally.advance(timestamp, time_s)
        if tally.packets <= SAMPLE_PACKETS:
            tally.sample(Sample(place, timestamp, packet[header : len(packet) - padding]))
        return place


class Capture:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.streams: dict[Key, CapturedStream] = {}
        self.signalling = Signalling()
        self.datagrams = DatagramReader()
        self.damage: str | None = None  # why the end of the file is not read
        self._unproven: dict[Key, list[tuple[float, bytes, int]]] = {}
        self._uses: Counter[int] = Counter()  # of each SSRC

    def read(self) -> Iterator[tuple[CapturedStream, int, float, bytes]]:
        """Yields each packet once, with its place and its time."""
        try:
            for flow, time_s, packet, length in self.datagrams.read(records(self.path)):
                if (
                    len(packet) < rtp.HEADER.size
                    or packet[0] >> 6 != 2
                    or packet[1] in rtp.RTCP_TYPES
                    or not flow.is_udp
                ):
                    if MEDIA_LINE in packet:
                        self.signalling.learn(packet)
                    continue
                key = flow, packet[8:12]
                if not (stream := self.streams.get(key)):
                    yield from self._prove(key, (time_s, packet, length))
                elif (place := stream.add(time_s, packet, length)) is not None:
                    yield stream, place, time_s, packet
        except Unreadable as error:
            self.damage = str(error)

    def section_of(self, flow: Flow) -> MediaSection | None:
        ends = (flow.destination, flow.destination_port), (flow.source, flow.source_port)
        return self.signalling.section_for(ends)

    def _prove(
        self, key: Key, newest: tuple[float, bytes, int]
    ) -> Iterator[tuple[CapturedStream, int, float, bytes]]:
        """A quarter of all random datagrams look like RTP, but their numbers do not follow on."""
        flow, ssrc = key[0], int.from_bytes(key[1])
        if {flow.source_port, flow.destination_port} & _NAME_SERVICE_PORTS:
            return
        if len(self._unproven) >= _MOST_UNPROVEN:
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
        stream = self.streams[key] = CapturedStream(name, key, held[0][1], self.section_of(flow))
        for time_s, packet, length in self._unproven.pop(key):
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
    return "has no RTP stream; capture the call's UDP ports as well as its signalling"
