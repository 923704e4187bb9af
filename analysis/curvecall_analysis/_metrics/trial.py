"""One trial's results: its streams and handshakes, and the figures of the call as a whole."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .._arrays import mean_or_none
from .._read.handshakes import Handshakes
from .._read.logs import Callers
from .._read.merge import TrialSource
from .._read.repairs import Datagrams
from .._read.setup import ArmSetup
from ..format.records import DirectionCounts, ForwarderRecord, Health, ShaperRecord
from ..format.topology import SERVER, Route
from .formulas.saturation import outgrows_its_jitter
from .formulas.stalls import NOTABLE_MS, OWN_SHARE
from .outcome import Trouble
from .stream import StreamResults

_FULL_SHARE = 0.85  # of a thread's time or of the host's cores, from which packets queue
_UNRECORDED_HEADER_BYTES = 42  # older folders do not say, and are taken for IPv4


@dataclass(frozen=True)
class CutOff:
    """A call, or a part of one, that the link's silence left without whole logs."""

    source: TrialSource
    setup: ArmSetup
    routes: list[Route]
    handshake_failed_pct: float | None = None


@dataclass(frozen=True)
class TrialResults:
    source: TrialSource
    setup: ArmSetup
    streams: list[StreamResults]  # none with --setup-only
    handshakes: Handshakes | None  # None in an older folder
    client: Callers
    shaper: ShaperRecord | None
    notes: list[str]
    forwarder: ForwarderRecord | None
    vanished: int  # parties
    cut_routes: tuple[Route, ...]  # of those of their streams that have no whole logs
    server_health: Health | None  # None with --setup-only
    other_streams: tuple[StreamResults, ...] = ()  # that programs sent beside the measured ones

    @property
    def setup_ms(self) -> float | None:
        """As released, it includes our cookie. DTLS is a standard, so it is timed without."""
        if not (found := self.handshakes):
            return self.client.setup_ms
        return mean_or_none(found.handshake_ms + found.cookie_ms * (not self.setup.arm.in_band))

    @property
    def reads_two_clocks(self) -> bool:
        """A forwarded stream has both its ends on the parties' host."""
        return not self.source.shared_clock and not self.forwarder

    def samples(self, stream: StreamResults) -> bool:
        """Whether it is played and scored. Of forwarded streams, only the first speaker's are."""
        return not self.forwarder or stream.route.sender == self.streams[0].route.sender

    @property
    def sent_by_parties(self) -> list[StreamResults]:
        """A stream that was sealed once for many listeners counts once."""
        own = (each for each in self.streams if each.route.sender != SERVER)
        return list({each.source.sender_summary: each for each in own}.values())

    @property
    def heard_by_parties(self) -> list[StreamResults]:
        return [each for each in self.streams if each.route.receiver != SERVER]

    @cached_property
    def _listeners(self) -> set[int]:
        return {each.route.receiver for each in self.heard_by_parties}

    @cached_property
    def _parties(self) -> set[int]:
        """Without the listeners that have no whole logs."""
        topology = self.setup.topology
        return self._listeners | (topology.speaking_parties - set(topology.listeners))

    @property
    def uplinks(self) -> int:
        """The parties' links over which their streams are shared out. There is at least one."""
        return len(self._parties.intersection(self.setup.topology.speakers)) or 1

    @property
    def downlinks(self) -> int:
        return len(self._listeners) or 1

    @property
    def uplink_kbps(self) -> float | None:
        return self._offered_bps(header_bytes=0, up=True) / 1000 if self._parties else None

    @property
    def downlink_kbps(self) -> float | None:
        return self._offered_bps(header_bytes=0, up=False) / 1000 if self._parties else None

    @property
    def party_cpu_pct(self) -> float | None:
        total = self._share_of_a_core(self.client.health.work_ms) or 0
        return total / len(self._parties) if self._parties else None

    @property
    def server_cpu_pct(self) -> float | None:
        return self._share_of_a_core(self.server_health.work_ms) if self.server_health else None

    @property
    def crypto_cpu_pct(self) -> float | None:
        """Of sealing and opening at the call's ends, for each speaker."""
        sealed = {each.source.sender_summary: each.sent for each in self.streams}
        seal_ms = sum(float(each.work_ms.sum()) for each in sealed.values())
        open_ms = sum(float(each.opened.work_ms.sum()) for each in self.streams)
        share = self._share_of_a_core(seal_ms + open_ms)
        return share and share / len(self.setup.topology.speakers)

    @property
    def server_cpu_us(self) -> float | None:
        """For each packet that it sent, opened or forwarded."""
        packets = sum(len(s.sent.seq) for s in self.streams if s.route.sender == SERVER)
        packets += sum(len(s.opened.seq) for s in self.streams if s.route.receiver == SERVER)
        packets += self.forwarder.packets_forwarded if self.forwarder else 0
        return 1000 * self.server_health.cpu_ms / packets if self.server_health else None

    @property
    def client_cpu_us(self) -> float | None:
        packets = sum(len(each.sent.seq) for each in self.sent_by_parties)
        packets += sum(len(each.opened.seq) for each in self.heard_by_parties)
        return 1000 * self.client.health.cpu_ms / packets if packets else None

    def _share_of_a_core(self, cpu_ms: float) -> float | None:
        """In percent, over the media's length. A wait for a vanished party is in the time too."""
        if self.vanished or not self.streams:
            return None
        return cpu_ms / 10 / self.streams[0].rates.seconds

    @property
    def link_counts(self) -> list[DirectionCounts]:
        """Of the directions that media took."""
        if not self.shaper:
            return []
        up = None if self.setup.is_downlink_only else self.shaper.up
        return [self.shaper.down, *filter(None, [up])]

    @property
    def clock_bound_ms(self) -> float:
        of_handshakes = self.handshakes.clock_bound_ms if self.handshakes else 0
        return max((each.clock_bound_ms for each in self.streams), default=of_handshakes)

    def shares_fates_with(self, other: "TrialResults") -> bool:
        """Whether the shaper gave the same packets of both the same delay, or lost both.

        It goes by a packet's number, so both must have cut their frames into as many packets.
        """
        seeded = all(t.shaper and t.shaper.seeded and not t.forwarder for t in (self, other))
        pairs = zip(self.streams, other.streams, strict=False)
        return (
            seeded
            and self.source.record.link_seed == other.source.record.link_seed
            and all(np.array_equal(ours.sent.tick, theirs.sent.tick) for ours, theirs in pairs)
        )

    def offered_bps(self, *, up: bool) -> float:
        """To one party's link, with the headers that its rate counts."""
        header_bytes = (self.shaper and self.shaper.header_bytes) or _UNRECORDED_HEADER_BYTES
        return self._offered_bps(header_bytes, up=up)

    def _offered_bps(self, header_bytes: int, *, up: bool) -> float:
        streams = self.sent_by_parties if up else self.heard_by_parties
        others = (each for each in self.other_streams if (each.route.sender != SERVER) == up)
        rates = [each.rates for each in (*streams, *others)]
        total = sum(1000 * r.media_kbps + 8 * header_bytes * r.packets_per_s for r in rates)
        for sent in self._repair_datagrams(up=up):
            if sent.packets:
                bits = 8 * (sent.wire_bytes + header_bytes * sent.packets)
                total += bits / self.streams[0].rates.seconds
        return total / (self.uplinks if up else self.downlinks)

    def _repair_datagrams(self, *, up: bool) -> Iterator[Datagrams]:
        """Each link is repaired by its own two ends, and requests go against their stream."""
        if up:
            yield from (each.repairs.by_sender for each in self.sent_by_parties)
            yield from (each.repairs.requests for each in self.heard_by_parties)
            return
        for stream in self.streams:
            yield stream.repairs.by_forwarder
            if stream.route.sender == SERVER:
                yield stream.repairs.by_sender
            if stream.route.receiver == SERVER:
                yield stream.repairs.requests
        if server := self.forwarder:
            yield Datagrams(server.requests_sent, server.request_bytes)

    @property
    def retransmitted(self) -> int:
        """What a speaker sent again to a forwarder counts once, however many then heard it."""
        by_sender = {each.source.sender_summary: each.repairs.by_sender for each in self.streams}
        by_forwarder = (each.repairs.by_forwarder for each in self.streams)
        return sum(each.packets for each in (*by_sender.values(), *by_forwarder))

    def overfilled_links(self) -> Iterator[tuple[str, float, int]]:
        """Each direction's name, what it was offered and its rate, in bit/s."""
        link = self.setup.link
        down = "link" if self.setup.is_downlink_only else "downlink"
        for name, rate in ((down, link.rate_bps), ("uplink", link.up_rate_bps)):
            if rate and (offered := self.offered_bps(up=name == "uplink")) > rate:
                yield name, offered, rate

    @property
    def _queued_on_the_link(self) -> bool:
        """Where no rate is stated, only a growing delay shows that the link was too slow."""
        recording = self.setup.link.recording
        if not self.setup.real_path and not (recording and recording.format == "mahimahi"):
            return False
        opened = (stream.opened for stream in self.streams)
        return any(outgrows_its_jitter(each.media_ms, each.network_ms) for each in opened)

    @cached_property
    def troubles(self) -> frozenset[Trouble]:
        failed = self.handshakes.failed if self.handshakes else 0
        found = {
            Trouble.CUT_OFF: self.cut_routes,
            Trouble.DEAD: self.handshakes and failed == self.handshakes.count,
            Trouble.SATURATED: self.saturated,
            Trouble.OVERFILLED: any(self.overfilled_links()) or self._queued_on_the_link,
            Trouble.HOST_BOUND: self.is_host_bound,
            Trouble.HANDSHAKE_FAILED: failed,
        }
        ruins = (stream.ruin for stream in self.streams if stream.ruin)
        return frozenset({*ruins, *(trouble for trouble, holds in found.items() if holds)})

    @property
    def _beside_the_client(self) -> list[Health]:
        """Of the call's ends that ran on the client's host."""
        server = self.server_health if self.source.shared_clock else None
        return [self.client.health, *filter(None, [server])]

    @property
    def _parties_relay_ms(self) -> float:
        return self.shaper.cpu_ms if self.shaper and self.forwarder else 0

    @property
    def _own_cpu_ms(self) -> float:
        return sum(each.cpu_ms for each in self._beside_the_client) + self._parties_relay_ms

    @property
    def others_cores(self) -> float | None:
        """How many of the call's cores other processes kept busy, a call's relay too."""
        load = self.source.record.load
        return load.others_cores(self._own_cpu_ms) if load else None

    @property
    def on_a_busy_host(self) -> bool:
        load = self.source.record.load
        return load is not None and load.is_busy(self._own_cpu_ms)

    @property
    def spent_its_quota(self) -> bool:
        """Whether the stalls came from a CPU quota that the call itself used up."""
        if not (load := self.source.record.load) or self.on_a_busy_host:
            return False
        stalled_ms = max((s.stalls.total_ms for s in self.streams if s.stalls), default=0)
        return load.throttled_ms >= max(NOTABLE_MS, OWN_SHARE * stalled_ms)

    @property
    def is_host_bound(self) -> bool:
        """Whether the parties of a conference, which share a host, together needed all of it."""
        if not self.forwarder or not (host := self.setup.client):
            return False
        ours_ms = sum(each.work_ms for each in self._beside_the_client) + self._parties_relay_ms
        return (self._share_of_a_core(ours_ms) or 0) >= 100 * _FULL_SHARE * host.cores

    @property
    def forwarder_saturated(self) -> bool:
        if not (server := self.forwarder):
            return False
        is_full = server.busy_ms > _FULL_SHARE * server.span_ms > 0
        return is_full or server.overflowed + server.socket_overflowed > 0

    @property
    def saturated(self) -> bool:
        return self.forwarder_saturated or any(each.saturated for each in self.streams)

    @cached_property
    def stalls_ms(self) -> dict[str, float]:
        """The longest that the host and each of the testbed's processes stood still."""
        server, server_ms = self.server_health, 0.0
        if server and server.pause_max_ms is None:
            # Older folders do not record pauses, but the sender's log shows how late it woke.
            server_ms = max(float(self.streams[0].timer_error_ms.max()) - server.gc_ms, 0)
        elif server:
            server_ms = server.stall_ms
        clients = (each.receiver.health for each in self.heard_by_parties)
        longest = {
            "host": max((s.stalls.host_max_ms for s in self.streams if s.stalls), default=0),
            "server": server_ms,
            "relay": (self.shaper and self.shaper.late_max_ms) or 0,
            "client": max(each.stall_ms for each in (self.client.health, *clients)),
        }
        # Pauses that the call's own load explains are no stalls.
        if self.spent_its_quota:
            return dict.fromkeys(longest, 0.0)
        if self.is_host_bound:
            return longest | {"server": 0.0, "relay": 0.0, "client": 0.0}
        return longest | {"server": 0.0, "client": 0.0} if self.saturated else longest

    @property
    def stall_max_ms(self) -> float:
        return max(self.stalls_ms.values())

    @property
    def stalled(self) -> list[str]:
        """Those that stood still for long enough to show in the figures."""
        return [name for name, ms in self.stalls_ms.items() if ms >= NOTABLE_MS]

    @property
    def stalled_by_themselves(self) -> list[str]:
        """When the host stands still, so does every process on it, and for about as long."""
        ms = self.stalls_ms
        if "host" not in self.stalled:
            return self.stalled
        return [name for name in self.stalled if name == "host" or ms[name] > 2 * ms["host"]]

    @property
    def disturbance(self) -> str | None:
        """Why the call is worth running again. Where its own load is the cause, it is not."""
        if self.is_host_bound or self.spent_its_quota:
            return None
        reasons = (each.stalls.disturbance for each in self.streams if each.stalls)
        return next(filter(None, reasons), None)

    @property
    def outside_model(self) -> tuple[str, ...]:
        scores = (each.speech for each in self.streams if each.speech)
        return tuple(dict.fromkeys(why for each in scores for why in each.outside_model))

    @property
    def has_speech(self) -> bool:
        return any(each.speech for each in self.streams)
