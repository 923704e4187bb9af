"""The one driver of calls, for `run`, `serve`, `call` and `capacity`.

A server and a client are prepared, which starts them and warms them up. Then calls are started,
which gives a handle to wait on. Last the processes are stopped, and their logs gathered. One pair
of processes may make several calls in turn, and several pairs may be under way at once.
"""

import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from curvecall_analysis.format import files
from curvecall_analysis.format.records import ClientRecord
from curvecall_analysis.format.topology import conference

from .._common.address import Endpoint
from .._common.files import scratch_folder
from .._jvm.events import CallStarted, Done, Forwarded
from .._jvm.orders import CallsOrder, CallTerms, CallTopology, ClientOrder, NextCall, PlayOrder
from .._jvm.process import JavaProcess
from .agents.interface import LinkReport, LinkRequest, RunningLink, RunningServer, ServerRequest
from .agents.server import LocalServer
from .testbed import Testbed

_REHEARSALS = (2, 2, 4, 6, 6)  # handshakes in each order, until the time is up
_REHEARSAL_S = 0.5


@dataclass(frozen=True)
class Calls:
    """The handle of calls that have been started."""

    _client: JavaProcess
    _others_live: Callable[[], bool]

    def await_answer(self) -> CallStarted:
        return self._client.expect(CallStarted, timeout_s=None)

    def play(self, forward_to: Sequence[Endpoint] = ()) -> None:
        """Lets a held call ask for its stream. Comes after its answer."""
        self._client.send(PlayOrder(forward_to=forward_to))

    def forward_to(self, addresses: list[Endpoint]) -> int:
        """Plays a held call to its end. Returns how many packets were not passed on."""
        self.play(addresses)
        return self._client.expect(Forwarded, timeout_s=None).dropped

    def wait(self, timeout_s: float | None = None) -> None:
        """The client plays through any silence, as it cannot tell an outage from a dead server."""
        self._client.watch_for(Done, timeout_s, self._others_live)


@dataclass
class TrialProcesses(AbstractContextManager["TrialProcesses"]):
    """Leaving its `with` block stops the processes, however the block ends."""

    testbed: Testbed
    folder: Path  # where the server's and the link's logs of the current call are collected
    address: Endpoint | None = None  # of the server; given if it is not ours
    java_options: dict[str, list[str]] = field(default_factory=dict)  # by process
    warnings: list[str] = field(default_factory=list)  # on the current call
    server: RunningServer | None = None
    _ready: bool = False
    _link: RunningLink | None = None
    _link_addresses: Sequence[Endpoint] = ()
    _client: JavaProcess | None = None
    _running: ExitStack = field(default_factory=ExitStack)

    def prepare(
        self,
        server: ServerRequest | None = None,
        client: ClientOrder | None = None,
        warmup_terms: CallTerms | None = None,
    ) -> None:
        self.launch(server, client)
        self.await_ready(warmup_terms)

    def launch(self, server: ServerRequest | None, client: ClientOrder | None) -> None:
        """Starts the parts that are given, and returns while they warm up."""
        # The last failure to stop is the one reported, so the server stops last. A dead server or
        # link explains a client's failure better than the client can.
        stopped_last = self._running.enter_context(ExitStack())
        self._running.callback(self._stop_link)
        if client:
            enter, flags = self.testbed.ends.enter_client, self.testbed.client_flags
            flags = server.with_room(flags) if server else flags
            self._client = JavaProcess("client", client, enter, flags=flags)
            self._running.enter_context(self._client)
        if server:
            self.server = self.testbed.server.start(server)
            stopped_last.callback(self._stop_server, self.server)

    def use_link(self, request: LinkRequest) -> None:
        """For the next call. Returns while the relay warms up, if it has to."""
        self._link = self.testbed.link.start(request)

    def await_ready(self, warmup_terms: CallTerms | None = None) -> None:
        """With terms, fresh processes first make some real handshakes, past the link."""
        if self.server and not self._ready:
            self.address = self.server.await_ready()
        if self._client and not self._ready:
            self._client.await_ready()
            self.java_options["client"] = self._client.options
        if warmup_terms and not self._ready:
            self._rehearse(warmup_terms)
        self._ready = True
        if self._link and self.address:
            self._link_addresses = self._link.connect(self.address)

    def _rehearse(self, terms: CallTerms) -> None:
        """Or else the first call would be timed while both ends load the code that sets it up."""
        assert self.address
        # A conference of two runs all the code that a larger one does.
        is_large = max(terms.topology.speakers + terms.topology.listeners) > 2
        topology = CallTopology.of(conference(2)) if is_large else terms.topology
        keys_only = topology.model_copy(update={"plays": False})
        terms = terms.model_copy(update={"topology": keys_only})
        deadline_s = time.monotonic() + _REHEARSAL_S
        for count in _REHEARSALS:
            with scratch_folder() as unused:
                folders = [unused] * count
                self._order(
                    CallsOrder(servers=[self.address], terms=terms, folders=folders, in_turn=True)
                ).wait()
            if time.monotonic() > deadline_s:
                return

    def set_offset(self, offset_ms: float | None) -> None:
        """Where in each period the packets of the next call are due. With None, anywhere."""
        assert self.server
        offset_ns = None if offset_ms is None else round(offset_ms * 1e6)
        self.server.set_offset(NextCall(offset_ns=offset_ns))

    def start(
        self,
        folders: Sequence[Path],
        terms: CallTerms,
        ramp_s: float = 0,
        *,
        in_turn: bool = False,
        held: bool = False,
        tolerant: bool = False,
    ) -> Calls:
        """Returns at once. See CallsOrder."""
        assert self.address
        order = CallsOrder(
            servers=self._link_addresses or [self.address],
            terms=terms,
            folders=folders,
            ramp_ms=round(1000 * ramp_s),
            in_turn=in_turn,
            held=held,
            tolerant=tolerant,
        )
        return self._order(order)

    def _order(self, order: CallsOrder) -> Calls:
        assert self._client
        self._client.send(order)
        return Calls(self._client, self._others_live)

    def _others_live(self) -> bool:
        return all(each.is_alive() for each in (self.server, self._link) if each)

    @property
    def local_server(self) -> JavaProcess:
        """For its events, which only a server on this host gives."""
        assert isinstance(self.server, LocalServer)
        return self.server.process

    @property
    def server_calls(self) -> Path | None:
        """Where the server logs a call as it goes on. None if that is out of our reach."""
        return self.server.calls if isinstance(self.server, LocalServer) else None

    def collect(self) -> None:
        """Gathers a call's logs, and leaves the processes ready for another."""
        assert self.server
        self._stop_link()
        self.java_options["server"] = self.server.collect(self.folder)

    def stop(self) -> None:
        """Raises if the server or the link had failed."""
        self._running.close()

    def __exit__(self, *exception: Any) -> None:
        # Passed on, so that a failure to stop keeps a Ctrl-C as its context.
        self._running.__exit__(*exception)

    def _stop_server(self, server: RunningServer) -> None:
        self.java_options["server"] = server.stop(self.folder)

    def _stop_link(self) -> None:
        link, self._link, self._link_addresses = self._link, None, ()
        report = link.stop() if link else LinkReport()
        if report.counts:
            (self.folder / files.LINK).write_text(report.counts.model_dump_json(indent=2) + "\n")
        self.warnings = [report.warning] if report.warning else []
        if report.java_options:
            self.java_options["relay"] = report.java_options


def read_client_record(folder: Path) -> ClientRecord:
    return ClientRecord.model_validate_json((folder / files.CLIENT).read_bytes())
