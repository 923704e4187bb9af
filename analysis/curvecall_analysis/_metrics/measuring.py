"""Reads a trial's logs, whatever its topology, and measures each of its streams."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from .._arrays import column
from .._errors import UnusableTrialError
from .._read.clock import SHARED_CLOCK, ClockMap, fit_clock
from .._read.handshakes import Handshakes, read_handshakes
from .._read.index import TrialIndex, read_index
from .._read.logs import Callers, Logs, StreamSource, read_logs, read_probes, read_record
from .._read.merge import TrialSource
from .._read.observed import health_of, read_observed
from .._read.repairs import read_forwarder_logs, read_repairs, repairs_in_browser
from .._read.setup import ArmSetup
from .._text import counted, listed
from ..format import files
from ..format.browser import BrowserStream
from ..format.observed import CommandsRecord
from ..format.records import ForwarderRecord, ShaperRecord, WitnessRecord
from ..format.settings import Buffer
from ..format.topology import SERVER, Route
from .formulas.jitter import wireshark_jitter
from .formulas.stalls import without_own_cost
from .overflows import overflows_by_stream
from .stream import StreamResults, Surroundings, measure_stream, with_speech, withheld_in_words
from .trial import CutOff, TrialResults

_Aside = TypeVar("_Aside", ShaperRecord, WitnessRecord)
_Logs = dict[StreamSource, Logs]


def measure_trial(
    source: TrialSource, setup: ArmSetup, playout_ms: Buffer
) -> TrialResults | CutOff:
    """Raises UnusableTrialError if its logs would give a wrong figure, by the testbed's fault."""
    try:
        if results := _Reader(source, setup, playout_ms).measure():
            return results
    except UnusableTrialError:
        if not source.record.cut_off:
            raise
    failed_pct = None
    if folders := [file.parent for file in source.client_logs.rglob(files.SETUPS)]:
        with suppress(UnusableTrialError):
            failed_pct = read_handshakes(folders, lambda *_: SHARED_CLOCK, []).failed_pct
    return CutOff(source, setup, setup.topology.streams, failed_pct)


class _Reader:
    def __init__(self, source: TrialSource, setup: ArmSetup, playout_ms: Buffer) -> None:
        self._source, self._setup, self._playout_ms = source, setup, playout_ms
        self._notes = list(source.record.warnings)

    def measure(self) -> TrialResults | None:
        """None if every stream was cut off."""
        source, setup = self._source, self._setup
        if setup.arm.commands:
            return self._measure_commands()
        index = read_index(setup.topology, source.server_logs, source.client_logs)
        callers = read_record(index.callers, Callers)
        gone = self._silenced_parties(index, callers)
        if gone and _none_could_speak(index, gone):
            return None
        forwarder = _read_forwarder(index, callers)
        gone |= set(forwarder.vanished if forwarder else ())
        logs, cut_routes = self._read_streams(index, gone)
        if cut_routes and not logs:
            return None
        self._note_absences(gone, callers, forwarder)
        clock = self._clock_of_streams(logs)
        handshakes = self._read_handshakes(index, callers)
        witness = self._read_witness()
        shaper = self._read_shaper(witness, logs)
        streams = self._measure_streams(logs, clock, witness, shaper, forwarder)
        self._notes += (note for each in streams for note in each.notes)
        if shaper and shaper.refused:
            self._notes.append(
                f"the relay's host refused to send {counted(shaper.refused, 'datagram')}, "
                "so up to that much of the loss is not the link's"
            )
        notes = list(dict.fromkeys(self._notes))
        servers = (each.sender for each in streams if each.route.sender == SERVER)
        server = forwarder or next(servers, None)
        return TrialResults(
            source,
            setup,
            streams,
            handshakes,
            callers,
            shaper,
            notes,
            forwarder,
            vanished=len(gone),
            cut_routes=tuple(cut_routes),
            server_health=server.health if server else None,
        )

    def _measure_commands(self) -> TrialResults:
        """The largest stream on each of the topology's routes stands for the call."""
        source, setup = self._source, self._setup
        record = read_record(source.client_logs / files.COMMANDS, CommandsRecord)
        seen = read_observed(source.client_logs, record, setup.topology, self._notes)
        witness = self._read_witness()
        shaper = self._read_shaper(witness, {})
        measured: dict[Route, StreamResults] = {}
        others = []
        for each in seen:
            route = each.source.route
            around = self._around(route, SHARED_CLOCK, witness, shaper)
            stream = replace(
                measure_stream(each.source, each.logs, around, setup, self._playout_ms),
                observed=each.record,
                arrival_jitter_ms=(times := each.by_timestamp) and wireshark_jitter(*times),
            )
            if route in setup.topology.streams and route not in measured:
                measured[route] = stream
            else:
                others.append(stream)
        if len(measured) < len(setup.topology.streams):
            raise UnusableTrialError(f"{files.COMMANDS} lacks a stream of the call")
        callers = Callers(call_id=record.call_id, strangers=0, health=health_of(record.client))
        return TrialResults(
            source,
            setup,
            [measured[route] for route in setup.topology.streams],
            None,
            callers,
            shaper,
            self._notes,
            forwarder=None,
            vanished=0,
            cut_routes=(),
            server_health=health_of(record.server),
            other_streams=tuple(others),
        )

    def _silenced_parties(self, index: TrialIndex, callers: Callers) -> set[int]:
        """A stream's end that failed is a result only if the link can have been the cause."""
        ends = {end for stream in index.streams for end in stream.route}
        failed = {party: why for party, why in callers.failures.items() if party in ends}
        has_link = self._setup.link.shaper != "none" or self._setup.real_path
        for party, why in failed.items():
            if not has_link or (callers.silent is not None and party not in callers.silent):
                raise UnusableTrialError(f"{self._setup.topology.name_of(party)} failed: {why}")
        return set(failed)

    def _read_streams(self, index: TrialIndex, gone: set[int]) -> tuple[_Logs, list[Route]]:
        """Also gives the routes whose logs are not whole, as one of their ends is `gone`."""
        logs, cut_routes = {}, []
        for stream in index.streams:
            try:
                logs[stream] = read_logs(stream, self._notes)
            except UnusableTrialError as error:
                if gone.isdisjoint(stream.route):
                    name = self._setup.topology.name_of_route(stream.route)
                    which = f"in the stream from {name}, "
                    raise UnusableTrialError(f"{which * (len(index.streams) > 1)}{error}") from None
                cut_routes.append(stream.route)
        return logs, cut_routes

    def _note_absences(
        self, gone: set[int], callers: Callers, forwarder: ForwarderRecord | None
    ) -> None:
        if gone:
            who = listed(map(self._setup.topology.name_of, sorted(gone)))
            why = "".join(f" ({each})" for each in dict.fromkeys(callers.failures.values()))
            self._notes.append(f"{who} vanished{why}")
        elif len(callers.failures) == callers.calls:
            [(why, _)] = Counter(callers.failures.values()).most_common(1)
            self._notes.append(f"every handshake failed ({why})")
        if forwarder and (lost := forwarder.overflowed + forwarder.socket_overflowed):
            self._notes.append(f"the server's own buffers dropped {counted(lost, 'datagram')}")
        if forwarder and forwarder.packets_withheld:
            self._notes.append(withheld_in_words("server", forwarder.packets_withheld))

    def _read_handshakes(self, index: TrialIndex, callers: Callers) -> Handshakes | None:
        """Streams have figures without them. Otherwise, each call must have its row."""
        if index.streams and not index.handshakes:
            return None
        folders = index.handshakes or [self._source.client_logs]
        found = read_handshakes(folders, lambda *ns: self._clock(folders[0], *ns), self._notes)
        if not index.streams and found.count != callers.calls:
            raise UnusableTrialError(
                f"{files.SETUPS} is cut off or damaged: it has {found.count} whole rows, "
                f"but the client made {callers.calls} calls"
            )
        return found

    def _clock(self, probed: Path, start_ns: int, end_ns: int) -> ClockMap:
        if self._source.shared_clock:
            return SHARED_CLOCK
        return fit_clock(read_probes(probed, self._notes), start_ns, end_ns)

    def _clock_of_streams(self, logs: _Logs) -> ClockMap:
        """From the server's to the parties'. They all read one, wherever the server is."""
        for stream, own in logs.items():
            if stream.route.sender == SERVER:
                start_ns = int(column(own.sent, "due_ns")[0])
                end_ns = int(column(own.sent, "seal_end_ns")[-1])
                return self._clock(self._source.client_logs, start_ns, end_ns)
        assert all(SERVER not in stream.route for stream in logs)
        return SHARED_CLOCK

    def _measure_streams(
        self,
        logs: _Logs,
        clock: ClockMap,
        witness: WitnessRecord | None,
        shaper: ShaperRecord | None,
        forwarder: ForwarderRecord | None,
    ) -> list[StreamResults]:
        forwarded = read_forwarder_logs(self._source.server_logs, forwarder) if forwarder else None
        arounds = {stream: self._around(stream.route, clock, witness, shaper) for stream in logs}
        browsers = {
            stream: read_record(stream.receiver_logs / files.BROWSER, BrowserStream)
            for stream in (logs if self._setup.arm.in_browser else ())
        }
        repairs = {
            stream: repairs_in_browser(browsers[stream])
            if browsers
            else read_repairs(stream, own, arounds[stream].clock, forwarded)
            for stream, own in logs.items()
        }
        overflows = overflows_by_stream(logs, repairs, shaper)
        streams = []
        for stream, own in logs.items():
            around = arounds[stream]._replace(overflowed=overflows[stream], repairs=repairs[stream])
            measured = measure_stream(stream, own, around, self._setup, self._playout_ms)
            streams.append(replace(measured, browser=browsers.get(stream)))
        return with_speech(streams, self._setup)

    def _around(
        self,
        route: Route,
        clock: ClockMap,
        witness: WitnessRecord | None,
        shaper: ShaperRecord | None,
    ) -> Surroundings:
        relay = (shaper and shaper.stalls) or []  # it runs on the parties' host
        server, parties = (witness.server, witness.client) if witness else ([], [])
        tampered = None
        if shaper and self._setup.tamper:
            last_link = route.sender if route.receiver == SERVER else route.receiver
            tampered = {each.ssrc: each for each in shaper.tampered if each.client == last_link}
        if route.receiver == SERVER:
            stalls = (parties, server) if witness else None
            return Surroundings(clock.reversed(), stalls, (relay, []), 0, tampered)
        if route.sender != SERVER:
            clock = SHARED_CLOCK
            server = server if self._source.shared_clock else []
        stalls = (server, parties) if witness else None
        return Surroundings(clock, stalls, ([], relay), 0, tampered)

    def _read_witness(self) -> WitnessRecord | None:
        if not self._source.record.quiet:  # in a call by hand, or in an older folder
            return None
        return self._read_aside(files.WITNESS, WitnessRecord, "the host's stalls")

    def _read_shaper(self, witness: WitnessRecord | None, logs: _Logs) -> ShaperRecord | None:
        if self._setup.link.shaper == "none":
            return None
        shaper = self._read_aside(files.LINK, ShaperRecord, "the shaper's drop counts")
        asked = any(own.receiver.requests_sent for own in logs.values())
        if shaper and shaper.shaper == "netem" and asked:  # repairs took some of its draws
            shaper = shaper.model_copy(update={"seeded": False})
        return shaper and without_own_cost(shaper, witness, self._source, logs)

    def _read_aside(self, name: str, model: type[_Aside], contents: str) -> _Aside | None:
        """A record without which the trial still counts."""
        try:
            return read_record(self._source.client_logs / name, model)
        except UnusableTrialError as error:
            self._notes.append(f"{error}, so {contents} are unknown")
            return None


def _none_could_speak(index: TrialIndex, gone: set[int]) -> bool:
    """Then the call never began, and the server has no summary of it."""
    return not any(
        gone.isdisjoint(stream.route) or stream.sender_summary.exists() for stream in index.streams
    )


def _read_forwarder(index: TrialIndex, callers: Callers) -> ForwarderRecord | None:
    if not index.forwarder:
        return None
    forwarder = read_record(index.forwarder, ForwarderRecord)
    if forwarder.call_id != callers.call_id:
        names = f"{index.forwarder.name} and {index.callers.name}"
        raise UnusableTrialError(f"{names} describe different calls")
    return forwarder
