"""One trial's results: its streams and handshakes, and the figures of the call as a whole."""

from dataclasses import dataclass

from .._arrays import mean_or_none
from .._read.handshakes import Handshakes
from .._read.merge import TrialSource
from .._read.setup import ArmSetup
from ..format.records import (
    ClientRecord,
    ClientsRecord,
    DirectionCounts,
    ForwarderRecord,
    Health,
    ShaperRecord,
)
from .formulas.stalls import NOTABLE_MS
from .stream import StreamResults

_BUSY_CORES = 0.5
_FULL_SHARE = 0.85  # of a thread's time or of the host's cores, from which packets queue


@dataclass(frozen=True)
class TrialResults:
    source: TrialSource
    setup: ArmSetup
    streams: list[StreamResults]  # none with --setup-only
    handshakes: Handshakes | None  # None in an older folder
    client: ClientRecord | ClientsRecord
    server_health: Health | None  # None with --setup-only
    shaper: ShaperRecord | None
    notes: list[str]
    forwarder: ForwarderRecord | None = None
    vanished: int = 0  # parties, whose streams are left out

    @property
    def setup_ms(self) -> float | None:
        """As released, it includes our cookie. DTLS is a standard, so it is timed without."""
        if isinstance(self.client, ClientRecord) and not self.handshakes:
            return self.client.setup_ms
        if not (found := self.handshakes):
            return None
        return mean_or_none(found.handshake_ms + found.cookie_ms * (not self.setup.arm.in_band))

    @property
    def sent_by_clients(self) -> list[StreamResults]:
        """A stream that was sealed once for many listeners counts once."""
        own = {each.source.sender_logs: each for each in self.streams if each.route[0] != "server"}
        return list(own.values())

    @property
    def heard_by_clients(self) -> list[StreamResults]:
        return [each for each in self.streams if each.route[1] != "server"]

    @property
    def clients(self) -> int:
        return len({each.route[1] for each in self.heard_by_clients})

    @property
    def uplink_kbps(self) -> float | None:
        return self._for_a_client(sum(each.wire_kbps for each in self.sent_by_clients))

    @property
    def downlink_kbps(self) -> float | None:
        return self._for_a_client(sum(each.wire_kbps for each in self.heard_by_clients))

    @property
    def party_cpu_pct(self) -> float | None:
        return self._for_a_client(self._share_of_a_core(self.client.health.work_ms) or 0)

    @property
    def server_cpu_pct(self) -> float | None:
        return self._share_of_a_core(self.server_health.work_ms) if self.server_health else None

    @property
    def server_cpu_us(self) -> float | None:
        """For each packet that it sent, opened or forwarded."""
        own = (s for s in self.streams if "server" in s.route)
        packets = sum(len((s.sent if s.route[0] == "server" else s.opened).seq) for s in own)
        packets += self.forwarder.packets_forwarded if self.forwarder else 0
        return 1000 * self.server_health.cpu_ms / packets if self.server_health else None

    @property
    def client_cpu_us(self) -> float | None:
        packets = sum(len(each.sent.seq) for each in self.sent_by_clients)
        packets += sum(len(each.opened.seq) for each in self.heard_by_clients)
        return 1000 * self.client.health.cpu_ms / packets if packets else None

    def _for_a_client(self, total: float) -> float | None:
        return total / self.clients if self.clients else None

    def _share_of_a_core(self, cpu_ms: float) -> float | None:
        """In percent, over the media's length."""
        return cpu_ms / 10 / self.streams[0].receiver.stream.seconds if self.streams else None

    @property
    def link_counts(self) -> list[DirectionCounts]:
        """Of the directions that media took."""
        if not self.shaper:
            return []
        up = self.shaper.up if self.setup.call != "one-way" else None
        return [self.shaper.down, *filter(None, [up])]

    @property
    def clock_bound_ms(self) -> float:
        if not self.streams and self.handshakes:
            return self.handshakes.clock_bound_ms
        return max(each.clock_bound_ms for each in self.streams)

    def shares_fates_with(self, other: "TrialResults") -> bool:
        """Whether the relay gave the nth packets of both the same delay, or lost both."""
        seeded = all(t.shaper and t.shaper.seeded and not t.forwarder for t in (self, other))
        return seeded and self.source.record.link_seed == other.source.record.link_seed

    @property
    def _beside_the_client(self) -> list[Health]:
        """Of the call's ends that ran on the client's host."""
        server = self.server_health if self.source.shared_clock else None
        return [self.client.health, *filter(None, [server])]

    @property
    def _conference_relay_ms(self) -> float:
        return self.shaper.cpu_ms if self.shaper and self.forwarder else 0

    @property
    def others_cores(self) -> float | None:
        """How many of the client host's cores other processes kept busy, a call's relay too."""
        if not (load := self.source.record.load):
            return None
        ours_ms = sum(each.cpu_ms for each in self._beside_the_client) + self._conference_relay_ms
        return max(load.cpu_ms - load.own_ms - ours_ms, 0) / load.wall_ms

    @property
    def on_a_busy_host(self) -> bool:
        return (self.others_cores or 0) >= _BUSY_CORES

    @property
    def is_host_bound(self) -> bool:
        """Whether the parties of a conference, which share a host, together needed all of it."""
        if not self.forwarder or not (cores := self.setup.client_cores):
            return False
        ours_ms = sum(each.work_ms for each in self._beside_the_client) + self._conference_relay_ms
        return (self._share_of_a_core(ours_ms) or 0) >= 100 * _FULL_SHARE * cores

    @property
    def forwarder_saturated(self) -> bool:
        if not (server := self.forwarder):
            return False
        is_full = server.busy_ms > _FULL_SHARE * server.span_ms > 0
        return is_full or server.overflowed + server.socket_overflowed > 0

    @property
    def saturated(self) -> bool:
        return self.forwarder_saturated or any(each.saturated for each in self.streams)

    @property
    def stalls_ms(self) -> dict[str, float]:
        """The longest that the host and each of the testbed's processes stood still."""
        server, server_ms = self.server_health, 0.0
        if server and server.pause_max_ms is None:
            # Older folders do not record pauses, but the sender's log shows how late it woke.
            server_ms = max(float(self.streams[0].timer_error_ms.max()) - server.gc_ms, 0)
        elif server:
            server_ms = server.stall_ms
        clients = (each.receiver.health for each in self.heard_by_clients)
        return {
            "host": max((s.stalls.host_max_ms for s in self.streams if s.stalls), default=0),
            "server": server_ms,
            "relay": (self.shaper and self.shaper.late_max_ms) or 0,
            "client": max(each.stall_ms for each in (self.client.health, *clients)),
        }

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
    def ruin(self) -> str | None:
        """Why the call is worth running again. Where its own load is the cause, it is not."""
        ruins = (each.stalls.ruin for each in self.streams if each.stalls and each.stalls.ruin)
        return None if self.is_host_bound else next(ruins, None)

    @property
    def outside_model(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(why for each in self.streams for why in each.outside_model))

    @property
    def has_speech(self) -> bool:
        return any(each.speech for each in self.streams)
