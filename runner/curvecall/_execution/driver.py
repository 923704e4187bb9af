"""The one driver of calls, for `run`, `serve`, `call` and `capacity`.

A trial is prepared, which starts and warms up its processes. Then its calls are started, which
gives a handle to wait on. Last it is collected, which stops the processes and gathers their logs.
Trials share nothing here, so several can be under way at once.
"""

from collections.abc import Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from curvecall_analysis.format import files
from curvecall_analysis.format.records import ClientRecord

from .._common.address import Endpoint
from .._common.errors import Failure
from .._jvm.events import CallStarted, Done, Forwarded
from .._jvm.orders import CallsOrder, ClientOrder, ForwardOrder
from .._jvm.process import JavaProcess
from .._media.formats import make_playable
from .agents.interface import LinkRequest, RunningLink, RunningServer, ServerRequest
from .agents.server import LocalServer
from .testbed import Testbed


@dataclass(frozen=True)
class Calls:
    """The handle of calls that have been started."""

    _client: JavaProcess

    def await_answer(self) -> CallStarted:
        return self._client.expect(CallStarted, timeout_s=None)

    def forward_to(self, addresses: list[Endpoint]) -> int:
        """Lets the stream begin, and waits for its end. Returns the packets not passed on."""
        self._client.send(ForwardOrder(addresses=addresses))
        return self._client.expect(Forwarded, timeout_s=None).dropped

    def wait(self, timeout_s: float | None = None) -> None:
        self._client.expect(Done, timeout_s)


@dataclass
class TrialProcesses(AbstractContextManager["TrialProcesses"]):
    """Leaving its `with` block collects the trial, however the block ends."""

    testbed: Testbed
    folder: Path  # where the server's and the link's logs are collected
    address: Endpoint | None = None  # what the client calls; given if the server is not ours
    java_options: dict[str, list[str]] = field(default_factory=dict)  # by process
    warnings: list[str] = field(default_factory=list)
    server: RunningServer | None = None
    _client: JavaProcess | None = None
    _running: ExitStack = field(default_factory=ExitStack)

    def prepare(
        self,
        server: ServerRequest | None = None,
        link: LinkRequest | None = None,
        client: ClientOrder | None = None,
    ) -> None:
        """Starts the parts that are given, and waits until all have warmed up."""
        # The last failure to stop is the one reported, so the server stops last. A dead server or
        # link explains a client's failure better than the client can.
        stopped_last = self._running.enter_context(ExitStack())
        if link:
            running_link = self.testbed.link.start(link)
            self._running.callback(self._stop_link, running_link)
        if client:
            enter, flags = self.testbed.ends.enter_client, self.testbed.client_flags
            self._client = JavaProcess("client", client, enter, flags=flags)
            self._running.enter_context(self._client)
        if server:
            self.server = self.testbed.server.start(server)
            stopped_last.callback(self._stop_server, self.server)
            self.address = self.server.await_ready()
        if link and self.address:
            self.address = running_link.connect(self.address)
        if self._client:
            self._client.await_ready()
            self.java_options["client"] = self._client.options

    def start(self, folders: Sequence[Path], ramp_s: float = 0) -> Calls:
        """Starts one call for each folder, which takes the client's logs, and returns at once."""
        assert self._client
        assert self.address
        order = CallsOrder(server=self.address, folders=folders, ramp_ms=round(1000 * ramp_s))
        self._client.send(order)
        return Calls(self._client)

    @property
    def local_server(self) -> JavaProcess:
        """For its events, which only a server on this host gives."""
        assert isinstance(self.server, LocalServer)
        return self.server.process

    def collect(self) -> None:
        """Raises if the server or the link had failed."""
        self._running.close()

    def __exit__(self, *exception: Any) -> None:
        # Passed on, so that a failure to stop keeps a Ctrl-C as its context.
        self._running.__exit__(*exception)

    def _stop_server(self, server: RunningServer) -> None:
        self.java_options["server"] = server.stop(self.folder)

    def _stop_link(self, link: RunningLink) -> None:
        report = link.stop()
        if report.counts:
            (self.folder / files.LINK).write_text(report.counts.model_dump_json(indent=2) + "\n")
        if report.warning:
            self.warnings.append(report.warning)
        if report.java_options:
            self.java_options["relay"] = report.java_options


def read_client_record(folder: Path) -> ClientRecord:
    """Raises if the call brought nothing."""
    record = ClientRecord.model_validate_json((folder / files.CLIENT).read_bytes())
    if not record.packets_opened:
        raise Failure(f"none of the {record.packets_announced} packets sent was received")
    return record


def make_playable_or_warn(folder: Path, record: ClientRecord) -> list[str]:
    """Only a warning, as the call's timings are whole even if what arrived cannot be played."""
    try:
        make_playable(folder, record.stream)
    except (Failure, OSError) as error:
        return [f"there is no {files.RECEIVED_AUDIO}: {error}"]
    return []
