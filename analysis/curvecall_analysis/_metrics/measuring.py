"""Finds the logs of a trial, whatever its kind of call, and measures each of its streams."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import permutations
from pathlib import Path

from .._arrays import column
from .._errors import UnusableTrialError
from .._read.clock import SHARED_CLOCK, ClockMap, fit_clock
from .._read.handshakes import Handshakes, read_handshakes
from .._read.logs import Logs, StreamSource, read_logs, read_probes, read_record
from .._read.merge import TrialSource
from .._read.setup import ArmSetup, Route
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
from .formulas.stalls import without_own_cost
from .overflows import overflows_by_stream
from .stream import Surroundings, measure_stream, with_speech
from .trial import CutOff, TrialResults


def measure_trial(source: TrialSource, setup: ArmSetup, playout_ms: float) -> TrialResults | CutOff:
    """Raises UnusableTrialError if its logs would give a wrong figure, by the testbed's fault."""
    reader = _Reader(source, setup, playout_ms)
    try:
        if setup.call == "setup-only":
            return reader.handshakes_alone()
        return reader.conference() if setup.call == "conference" else reader.between_two_ends()
    except UnusableTrialError:
        if not source.record.cut_off:
            raise
    return reader.cut_off()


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
        clock = self._clock(self._folder, *ends_ns)
        handshakes = None
        if (self._folder / files.SETUPS).exists():
            handshakes = self._handshakes([self._folder])
        return self._with_streams(logs, clock, handshakes, client, logs[down].sender.health)

    def conference(self) -> TrialResults | CutOff:
        clients = read_record(self._folder / files.CLIENTS, ClientsRecord)
        self._refuse_unless_silenced(clients)
        if clients.calls - len(clients.failures) < 2 and not self._has_spoken():
            return self.cut_off()
        forwarder = read_record(self._source.server_logs / files.FORWARDER, ForwarderRecord)
        if forwarder.call_id != clients.call_id:
            raise UnusableTrialError(
                f"{files.FORWARDER} and {files.CLIENTS} describe different calls"
            )
        gone, parties = {*clients.failures, *forwarder.vanished}, range(1, clients.calls + 1)
        logs, cut_routes = self._parties_logs(parties, gone)
        if not logs:
            return self.cut_off()
        if gone:
            who = listed(f"party {party}" for party in sorted(gone))
            why = "".join(f" ({each})" for each in dict.fromkeys(clients.failures.values()))
            self._notes.append(f"{who} vanished{why}")
        if lost := forwarder.overflowed + forwarder.socket_overflowed:
            self._notes.append(f"the server's own buffers dropped {counted(lost, 'datagram')}")
        folders = [files.party_folder(self._folder, each) for each in parties]
        handshakes = self._handshakes([each for each in folders if (each / files.SETUPS).exists()])
        # All the parties read one clock, wherever the server is.
        trial = self._with_streams(logs, SHARED_CLOCK, handshakes, clients, forwarder.health)
        return replace(trial, forwarder=forwarder, vanished=len(gone), cut_routes=tuple(cut_routes))

    def _refuse_unless_silenced(self, clients: ClientsRecord) -> None:
        """A party that failed is a result only if the link can have been the cause."""
        has_link = self._setup.link.shaper != "none" or self._setup.real_path
        for party, why in clients.failures.items():
            if not has_link or (clients.silent is not None and party not in clients.silent):
                raise UnusableTrialError(f"party {party} failed: {why}")

    def _has_spoken(self) -> bool:
        return any(self._folder.rglob(files.SENDER))

    def _parties_logs(
        self, parties: range, gone: set[int]
    ) -> tuple[dict[StreamSource, Logs], list[Route]]:
        """Also gives the routes whose logs are not whole, as one of their parties is `gone`."""
        logs, cut_routes = {}, []
        for speaker, listener in permutations(parties, 2):
            stream = StreamSource(
                f"party {speaker}",
                f"party {listener}",
                files.spoken_folder(self._folder, speaker, listener),
                files.heard_folder(self._folder, speaker, listener),
                listener,
            )
            try:
                logs[stream] = self._named_logs(stream)
            except UnusableTrialError:
                if gone.isdisjoint({speaker, listener}):
                    raise
                cut_routes.append((stream.sender, stream.receiver))
        return logs, cut_routes

    def cut_off(self) -> CutOff:
        failed_pct = None
        if folders := [file.parent for file in self._folder.rglob(files.SETUPS)]:
            with suppress(UnusableTrialError):
                handshakes = read_handshakes(folders, lambda *_: SHARED_CLOCK, [])
                failed_pct = 100 * handshakes.failed / handshakes.count
        return CutOff(self._source, self._setup, self._setup.routes, failed_pct)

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
        shaper = None if self._setup.link.shaper == "none" else self._read_shaper()
        shaper = shaper and without_own_cost(shaper, self._source, logs)
        witness, overflows = self._read_witness(), overflows_by_stream(logs, shaper)
        streams = []
        for stream, own in logs.items():
            around = self._around(stream, clock, witness, shaper, overflows[stream])
            streams.append(measure_stream(stream, own, around, self._setup, self._playout_ms))
        streams = with_speech(streams, self._setup)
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
        overflowed: int,
    ) -> Surroundings:
        """The relay runs on the client's host."""
        relay = (shaper and shaper.stalls) or []
        server, client = (witness.server, witness.client) if witness else ([], [])
        tampered = None
        if shaper and self._setup.tamper:
            tampered = {each.ssrc: each for each in shaper.tampered if each.client == stream.client}
        if stream.sender == "server":
            stalls = (server, client) if witness else None
            return Surroundings(clock, stalls, ([], relay), overflowed, tampered)
        if stream.receiver == "server":
            stalls = (client, server) if witness else None
            return Surroundings(clock.reversed(), stalls, (relay, []), overflowed, tampered)
        stalls = (server * self._source.shared_clock, client) if witness else None
        return Surroundings(clock, stalls, ([], relay), overflowed, tampered)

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
