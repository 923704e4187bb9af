"""Puts netem or the relay between a client and a server, on this host."""

import ipaddress
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

import curvecall_netem as netem
from curvecall_analysis.format.records import ShaperRecord

from ..._common.address import Endpoint
from ..._common.errors import Failure
from ..._jvm.events import Counts, Listening
from ..._jvm.orders import ConnectOrder, RelayOrder
from ..._jvm.process import JavaProcess
from .interface import LinkReport, LinkRequest, RunningLink


@dataclass
class Router:
    """A namespace of ours between the two addresses, where tc may run. It shapes one link."""

    network: netem.Network
    client: str
    server: str
    translates: bool  # False if the two ends already route through it
    still_shaped: bool = False  # the last trial's netem could not be removed


@dataclass(frozen=True)
class LocalLinkAgent:
    listen_host: str
    router: Router | None = None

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
        if not request.link.shapes:
            return _Unshaped()
        if not request.netem:
            return _Relay(request, self.listen_host)
        if router is None:
            raise Failure("this link cannot run netem")
        return _Netem(request, self.listen_host, router)


class _Unshaped:
    def connect(self, server: Endpoint) -> Endpoint:
        return server

    def stop(self) -> LinkReport:
        return LinkReport()


class _Relay:
    def __init__(self, request: LinkRequest, host: str) -> None:
        self._host, self._ipv6 = host, ipaddress.ip_address(host).version == 6
        self._connected = False
        order = RelayOrder(
            listen_host=host,
            down=request.link.down.for_relay(self._ipv6),
            up=request.link.up.for_relay(self._ipv6),
            seed=request.seed,
            warmup=request.warmup,
        )
        self._process = JavaProcess("netem", order)

    def connect(self, server: Endpoint) -> Endpoint:
        self._process.await_ready()
        self._process.send(ConnectOrder(host=server.host, port=server.port))
        port = self._process.expect(Listening).port
        self._connected = True
        return Endpoint(host=self._host, port=port)

    def stop(self) -> LinkReport:
        with self._process as relay:
            if not self._connected:
                return LinkReport()
            (counts,) = [event for event in relay.stop() if isinstance(event, Counts)]
        header = netem.header_bytes(self._ipv6)
        record = ShaperRecord(shaper="relay", seeded=True, header_bytes=header, **dict(counts))
        return LinkReport(counts=record, java_options=relay.options)


class _Netem:
    def __init__(self, request: LinkRequest, host: str, router: Router) -> None:
        self._request, self._host, self._router = request, host, router
        self._undo = ExitStack()
        self._read_counts: Callable[[], Any] | None = None

    def connect(self, server: Endpoint) -> Endpoint:
        link, seed, router = self._request.link, self._request.seed, self._router
        try:
            shaping = netem.shaping(router.network, link, router.client, router.server, seed)
            self._read_counts = self._undo.enter_context(shaping)
            if not router.translates:
                return server
            forwarding = netem.forwarding(router.network, self._host, str(server.host), server.port)
            port = self._undo.enter_context(forwarding)
        except netem.LinkError as error:
            raise Failure(f"netem: {error}") from None
        return Endpoint(host=self._host, port=port)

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
