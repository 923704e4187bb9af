"""Finds the logs of a trial, whatever its kind of call, and measures each of its streams."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations
from pathlib import Path

from .._arrays import column
from .._errors import UnusableTrialError
from .._read.clock import SHARED_CLOCK, ClockMap, fit_clock
from .._read.handshakes import Handshakes, read_handshakes
from .._read.logs import Logs, StreamSource, read_logs, read_probes, read_record
from .._read.merge import TrialSource
from .._read.setup import ArmSetup
from .._text import counted, listed
from ..format import files
from ..format.records import (
    ClientRecord,
    ClientsRecord,
    ForwarderRecord,
    Health,
    ShaperRecord,
    WitnessRecord,
)
from .stream import Surroundings, measure_stream, with_speech
from .trial import TrialResults


def measure_trial(source: TrialSource, setup: ArmSetup, playout_ms: float) -> TrialResults:
    """Raises UnusableTrialError if its logs would give a wrong figure."""
    reader = _Reader(source, setup, playout_ms)
    if setup.call == "setup-only":
        return reader.handshakes_alone()
    return reader.conference() if setup.call == "conference" else reader.between_two_ends()


class _Reader:
    def __init__(self, source: TrialSource, setup: ArmSetup, playout_ms: float) -> None:
        self._source, self._setup, self._playout_ms = source, setup, playout_ms
        self._folder, self._notes = source.client_logs, list(source.record.warnings)

    def between_two_ends(self) -> TrialResults:
        down = StreamSource("server", "client", self._source.server_logs, self._folder)
        logs = {down: read_logs(down, self._notes)}
        client = read_record(self._folder / files.CLIENT, ClientRecord)
        if self._setup.call == "two-way":
            uplink = self._folder / files.UPLINK
            up = StreamSource("client", "server", uplink, uplink)
            logs[up] = self._named_logs(up)
        sent = logs[down].sent
        ends_ns = int(column(sent, "due_ns")[0]), int(column(sent, "seal_end_ns")[-1])
        self._refuse_if_silent(logs)
        clock = self._clock(self._folder, *ends_ns)
        handshakes = None
        if (self._folder / files.SETUPS).exists():
            handshakes = self._handshakes([self._folder])
        return self._with_streams(logs, clock, handshakes, client, logs[down].sender.health)

    def conference(self) -> TrialResults:
        clients = read_record(self._folder / files.CLIENTS, ClientsRecord)
        forwarder = read_record(self._source.server_logs / files.FORWARDER, ForwarderRecord)
        if forwarder.call_id != clients.call_id:
            raise UnusableTrialError(
                f"{files.FORWARDER} and {files.CLIENTS} describe different calls"
            )
        gone = sorted({*clients.failures, *forwarder.vanished})
        stayed = [party for party in range(1, clients.calls + 1) if party not in gone]
        streams = (
            StreamSource(
                f"party {speaker}",
                f"party {listener}",
                files.spoken_folder(self._folder, speaker, listener),
                files.heard_folder(self._folder, speaker, listener),
                listener,
            )
            for speaker, listener in permutations(stayed, 2)
        )
        logs = {stream: self._named_logs(stream) for stream in streams}
        self._refuse_if_silent(logs)
        if gone:
            who = listed(f"party {party}" for party in gone)
            why = "".join(f" ({each})" for each in set(clients.failures.values()))
            self._notes.append(f"{who} vanished{why}; the figures are of the others")
        if lost := forwarder.overflowed + forwarder.socket_overflowed:
            self._notes.append(f"the server's own buffers dropped {counted(lost, 'datagram')}")
        handshakes = self._handshakes([files.party_folder(self._folder, each) for each in stayed])
        # All the parties read one clock, wherever the server is.
        trial = self._with_streams(logs, SHARED_CLOCK, handshakes, clients, forwarder.health)
        return replace(trial, forwarder=forwarder, vanished=len(gone))

    def handshakes_alone(self) -> TrialResults:
        clients = read_record(self._folder / files.CLIENTS, ClientsRecord)
        handshakes = self._handshakes([self._folder])
        if handshakes.count != clients.calls:
            raise UnusableTrialError(
                f"{files.SETUPS} is cut off or damaged: it has {handshakes.count} whole rows, "
                f"but the client made {clients.calls} calls"
            )
        if len(clients.failures) == clients.calls:
            [(why, _)] = Counter(clients.failures.values()).most_common(1)
            self._notes.append(f"every handshake failed ({why})")
        return self._with_streams({}, SHARED_CLOCK, handshakes, clients, None)

    def _named_logs(self, stream: StreamSource) -> Logs:
        try:
            return read_logs(stream, self._notes)
        except UnusableTrialError as error:
            where = f"from {stream.sender} to {stream.receiver}"
            raise UnusableTrialError(f"in the stream {where}, {error}") from None

    def _refuse_if_silent(self, logs: dict[StreamSource, Logs]) -> None:
        """Under --tamper, to reject every packet is a result."""
        statuses = ("ok", "rejected") if self._setup.tamper else ("ok",)
        if not any(len(own.of_status(each, "seq")) for own in logs.values() for each in statuses):
            raise UnusableTrialError("no packet was opened")

    def _clock(self, folder: Path, start_ns: int, end_ns: int) -> ClockMap:
        if self._source.shared_clock:
            return SHARED_CLOCK
        return fit_clock(read_probes(folder, self._notes), start_ns, end_ns)

    def _handshakes(self, folders: list[Path]) -> Handshakes:
        return read_handshakes(folders, lambda *ns: self._clock(folders[0], *ns), self._notes)

    def _with_streams(
        self,
        logs: dict[StreamSource, Logs],
        clock: ClockMap,
        handshakes: Handshakes | None,
        client: ClientRecord | ClientsRecord,
        server_health: Health | None,
    ) -> TrialResults:
        media, playout_ms = self._setup.media, self._playout_ms
        shaper = None if self._setup.link.shaper == "none" else self._read_shaper()
        witness = self._read_witness()
        by_route = {
            (stream.sender, stream.receiver): measure_stream(
                stream, own, self._around(stream, clock, witness, shaper), media, playout_ms
            )
            for stream, own in logs.items()
        }
        streams = [
            with_speech(each, by_route.get((receiver, sender)), media, playout_ms)
            for (sender, receiver), each in by_route.items()
        ]
        own_notes = (note for each in streams for note in each.notes)
        notes = list(dict.fromkeys([*self._notes, *own_notes, *_relay_notes(shaper)]))
        return TrialResults(
            self._source, self._setup, streams, handshakes, client, server_health, shaper, notes
        )

    def _around(
        self,
        stream: StreamSource,
        clock: ClockMap,
        witness: WitnessRecord | None,
        shaper: ShaperRecord | None,
    ) -> Surroundings:
        """The relay runs on the client's host."""
        relay = (shaper and shaper.stalls) or []
        down, up = (shaper.overflowed, shaper.overflowed_up) if shaper else (0, 0)
        server, client = (witness.server, witness.client) if witness else ([], [])
        tampered = None
        if shaper and self._setup.tamper:
            tampered = {each.ssrc: each for each in shaper.tampered if each.client == stream.client}
        if stream.sender == "server":
            stalls = (server, client) if witness else None
            return Surroundings(clock, stalls, ([], relay), down, tampered)
        if stream.receiver == "server":
            stalls = (client, server) if witness else None
            return Surroundings(clock.reversed(), stalls, (relay, []), up, tampered)
        stalls = (server * self._source.shared_clock, client) if witness else None
        return Surroundings(clock, stalls, ([], relay), down + up, tampered)

    def _read_shaper(self) -> ShaperRecord | None:
        try:
            return read_record(self._folder / files.LINK, ShaperRecord)
        except UnusableTrialError as error:
            self._notes.append(f"{error}, so the shaper's drop counts are unknown")
            return None

    def _read_witness(self) -> WitnessRecord | None:
        if not self._source.record.quiet:  # a call by hand, or an older folder
            return None
        try:
            return read_record(self._folder / files.WITNESS, WitnessRecord)
        except UnusableTrialError as error:
            self._notes.append(f"{error}, so the host's stalls are unknown")
            return None


def _relay_notes(shaper: ShaperRecord | None) -> Iterator[str]:
    if shaper and shaper.refused:
        yield (
            f"the relay's host refused to send {counted(shaper.refused, 'datagram')}, "
            "so up to that much of the loss is not the link's"
        )
