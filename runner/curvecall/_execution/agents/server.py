"""Starts and stops server processes on this host."""

import shutil
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from curvecall_analysis.format import files
from curvecall_analysis.format.manifest import Host

from ..._common.address import Endpoint
from ..._common.errors import Failure
from ..._common.files import scratch_folder
from ..._jvm.events import CallEnded, Event, Ready
from ..._jvm.launch import ONE_CALL_FLAGS
from ..._jvm.orders import Medium, NextCall, Offer, ServerOrder
from ..._jvm.plugins import loaded_plugins
from ..._jvm.process import JavaProcess
from .host import this_host
from .interface import ServerRequest, StoredOffer
from .store import FileStore


@dataclass
class LocalServerAgent:
    """Paths and commands come only from whoever makes the agent, and never from a request."""

    call_key: bytes
    listen: Endpoint
    enter: Sequence[str] = ()
    flags: Sequence[str] = ONE_CALL_FLAGS
    calls_folder: Path | None = None  # if set, the calls' logs stay there
    captures: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # by live medium
    _stored: FileStore = field(default_factory=FileStore)

    def host(self) -> Host:
        return this_host()

    def plugins(self) -> dict[str, str]:
        return {each.sha256: each.name for each in loaded_plugins()}

    def store(self, packets: Path) -> str:
        return self._stored.add(packets)

    def start(self, request: ServerRequest) -> "LocalServer":
        offers = [Offer(protection=o.protection, medium=self._medium(o)) for o in request.offers]
        with ExitStack() as undo:
            temporary = undo.enter_context(scratch_folder())
            order = ServerOrder(
                **request.model_dump(exclude={"offers"}),
                listen=self.listen,
                call_key=self.call_key,
                offers=offers,
                folder=self.calls_folder or temporary,
            )
            flags = request.with_room(self.flags)
            process = undo.enter_context(JavaProcess("server", order, self.enter, flags=flags))
            return LocalServer(process, self.listen, temporary, undo.pop_all())

    def _medium(self, offer: StoredOffer) -> Medium:
        return Medium(
            name=offer.media,
            format=offer.format,
            packets=self._stored.get(offer.packets_id, "the server was not given that medium"),
            capture=self.captures.get(offer.media, ()),
            max_payload=offer.max_payload,
        )


@dataclass(frozen=True)
class LocalServer:
    process: JavaProcess
    _listen: Endpoint
    calls: Path  # holds a folder of logs for each call, until they are collected
    _undo: ExitStack

    def await_ready(self) -> Endpoint:
        return Endpoint(host=self._listen.host, port=self.process.await_ready().port)

    def set_offset(self, order: NextCall) -> None:
        self.process.send(order)
        self.process.expect(Ready)

    def is_alive(self) -> bool:
        return self.process.alive

    def collect(self, logs: Path) -> list[str]:
        self.process.send(NextCall())
        return self._collect(self.process.events_before(Ready), logs)

    def stop(self, logs: Path) -> list[str]:
        with self._undo:
            return self._collect(self.process.stop(), logs)

    def _collect(self, events: Iterable[Event], logs: Path) -> list[str]:
        try:
            for event in list(events):
                if isinstance(event, CallEnded) and event.failure_code:
                    raise Failure(f"server: {event.summary.failure}", event.failure_code)
        finally:
            for name in files.OF_THE_SERVER:
                for log in self.calls.glob(f"*/{name}"):
                    (logs / name).parent.mkdir(exist_ok=True)
                    shutil.move(log, logs / name)
        return self.process.options
