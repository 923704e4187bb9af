"""Puts netem or the relay between a client and a server, on this host."""

import ipaddress
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import curvecall_netem as netem
from curvecall_analysis.format.records import ShaperRecord

from ..._common.address import Endpoint
from ..._common.errors import Failure
from ..._jvm.events import Counts, Event, Listening
from ..._jvm.launch import MANY_CALLS_FLAGS, MEASURED_FLAGS
from ..._jvm.orders import LinkOrder, RelayLink, RelayOrder, Replay
from ..._jvm.process import JavaProcess
from .interface import LinkReport, LinkRequest, RunningLink, StoredReplay
from .store import FileStore

_ANSWER_TIMEOUT_S = 30

_Event = TypeVar("_Event", bound=Event)


@dataclass
class Router:
    """A namespace of ours between the two addresses, where tc may run. It shapes one link."""

    network: netem.Network
    client: str
    server: str
    translates: bool  # False if the two ends already route through it
    still_shaped: bool = False  # the last trial's netem could not be removed


@dataclass
class LocalLinkAgent:
    listen_host: str
    router: Router | None = None
    _relay: "_RelayProcess | None" = None
    _stored: FileStore = field(default_factory=FileStore)

    def store(self, series: Path) -> str:
        return self._stored.add(series)

    def close(self) -> None:
        if self._relay:
            self._relay.__exit__()
        self._relay = None

    def netem_obstacle(self) -> str | None:
        if (router := self.router) is None:
            return "the path to another host cannot pass through our network namespaces"
        try:
            netem.check_netem(router.network, router.client, router.server)
            if router.translates:
                with netem.forwarding(router.network, self.listen_host, router.server, 9):
                    pass
        except netem.LinkError as error:
            return str(error)
        return None

    def start(self, request: LinkRequest) -> RunningLink:
        if (router := self.router) and router.still_shaped:
            try:
                netem.remove_shaping(router.network, router.client, router.server)
            except netem.LinkError as error:
                raise Failure(f"netem still shapes the link of an earlier trial: {error}") from None
            router.still_shaped = False
        if not (request.link.shapes or request.replay_down or request.tamper):
            return _Unshaped()
        if not request.netem:
            if not self._relay or not self._relay.alive:
                self.close()
                self._relay = _RelayProcess(request)
            return _Relay(request, self.listen_host, self._relay, self._stored)
        if router is None or request.replay_down or request.tamper:
            raise Failure("this link cannot run netem")
        return _Netem(request, self.listen_host, router)


class _Unshaped:
    def connect(self, server: Endpoint) -> list[Endpoint]:
        return [server]

    def is_alive(self) -> bool:
        return True

    def stop(self) -> LinkReport:
        return LinkReport()


class _RelayProcess(JavaProcess):
    """One serves all of a run's calls. It is the same for every arm, so it need not be fresh."""

    def __init__(self, first: LinkRequest) -> None:
        order = RelayOrder(warmup=first.warmup, recorded=first.replay_down is not None)
        super().__init__(
            "netem", order, flags=MANY_CALLS_FLAGS if first.clients > 1 else MEASURED_FLAGS
        )
        self._ready = False

    def ask(self, order: LinkOrder, answer: type[_Event]) -> _Event:
        try:
            if not self._ready:
                self.await_ready()
                self._ready = True
            self.send(order)
            return self.expect(answer, _ANSWER_TIMEOUT_S)
        except BaseException:
            self.kill()  # or a late answer would be taken for that of the next order
            raise


class _Relay:
    def __init__(
        self, request: LinkRequest, host: str, process: _RelayProcess, stored: FileStore
    ) -> None:
        self._stored = stored
        self._request, self._host, self._process = request, host, process
        self._ipv6 = ipaddress.ip_address(host).version == 6
        self._port: int | None = None

    def connect(self, server: Endpoint) -> list[Endpoint]:
        link = RelayLink(
            listen_host=self._host,
            server=server,
            call_key=bytes.fromhex(self._request.call_key),
            down=self._request.link.down.for_relay(self._ipv6),
            up=self._request.link.up.for_relay(self._ipv6),
            replay_down=self._replay(self._request.replay_down),
            replay_up=self._replay(self._request.replay_up),
            seed=self._request.seed,
            clients=self._request.clients,
            tamper=self._request.tamper,
        )
        ports = self._process.ask(LinkOrder(open=link), Listening).ports
        self._port = ports[0]
        return [Endpoint(host=self._host, port=port) for port in ports]

    def is_alive(self) -> bool:
        return self._process.alive

    def _replay(self, asked: StoredReplay | None) -> Replay | None:
        if not asked:
            return None
        return Replay(
            **asked.model_dump(exclude={"series_id"}),
            file=self._stored.get(asked.series_id, "the link was not given that recording"),
            header_bytes=netem.chance_header_bytes(self._ipv6),
        )

    def stop(self) -> LinkReport:
        if self._port is None:
            return LinkReport()
        counts = self._process.ask(LinkOrder(close=self._port), Counts)
        header = netem.header_bytes(self._ipv6)
        record = ShaperRecord(shaper="relay", seeded=True, header_bytes=header, **dict(counts))
        return LinkReport(counts=record, java_options=self._process.options)


class _Netem:
    def __init__(self, request: LinkRequest, host: str, router: Router) -> None:
        self._request, self._host, self._router = request, host, router
        self._undo = ExitStack()
        self._read_counts: Callable[[], Any] | None = None

    def connect(self, server: Endpoint) -> list[Endpoint]:
        link, seed, router = self._request.link, self._request.seed, self._router
        try:
            shaping = netem.shaping(
                router.network,
                link,
                router.client,
                router.server,
                seed,
                two_way=self._request.two_way,
            )
            self._read_counts = self._undo.enter_context(shaping)
            if not router.translates:
                return [server]
            forwarding = netem.forwarding(router.network, self._host, str(server.host), server.port)
            port = self._undo.enter_context(forwarding)
        except netem.LinkError as error:
            raise Failure(f"netem: {error}") from None
        return [Endpoint(host=self._host, port=port)]

    def is_alive(self) -> bool:
        return True

    def stop(self) -> LinkReport:
        counts = warning = None
        try:
            with self._undo:
                if self._read_counts:
                    header, read = netem.header_bytes(ipv6=False), self._read_counts()
                    counts = ShaperRecord(shaper="netem", header_bytes=header, **read)
        except netem.LinkError as error:
            self._router.still_shaped = True
            warning = f"netem could not be read or removed after the call ({error})"
        return LinkReport(counts=counts, warning=warning)
