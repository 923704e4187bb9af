"""Puts netem or the relay between client and server, one trial at a time."""

import ipaddress
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass

from curvecall_netem._errors import LinkError
from curvecall_netem._forward import forwarding
from curvecall_netem._shape import header_bytes
from curvecall_netem._system import Network
from curvecall_netem._tc import LinkCounts, check_netem, remove_shaping, shaping

from ..._common.address import Endpoint
from ..._common.errors import Failure
from ..._jvm.process import JavaProcess
from .orders import LinkOrder, LinkReport


@dataclass(frozen=True)
class Router:
    """A namespace of ours that stands between the two addresses, where tc may run."""

    network: Network
    client: str
    server: str
    translates: bool  # False if the two ends already route through it


class LocalLink:
    def __init__(self, listen_host: str, router: Router | None = None) -> None:
        self._listen = ipaddress.ip_address(listen_host)
        self._ipv6 = self._listen.version == 6
        self._router = router
        self._undo = ExitStack()
        self._order: LinkOrder | None = None
        self._relay: JavaProcess | None = None
        self._counts: Callable[[], LinkCounts] | None = None
        self._leftovers = False

    def netem_obstacle(self) -> str | None:
        router = self._router
        if router is None:
            return "the path to another host cannot pass through our network namespaces"
        try:
            check_netem(router.network, router.client, router.server)
            if router.translates:
                with forwarding(router.network, str(self._listen), router.server, 9):
                    pass
        except LinkError as error:
            return str(error)
        return None

    def start(self, order: LinkOrder) -> None:
        self._remove_leftovers()
        if not order.link.shapes:
            return
        self._order = order
        if not order.netem:
            settings = {
                "listen_host": str(self._listen),
                "down": order.link.down.for_relay(self._ipv6),
                "up": order.link.up.for_relay(self._ipv6),
                "seed": order.seed,
                "warmup": order.warmup,
            }
            self._relay = self._undo.enter_context(JavaProcess("netem", settings))

    def connect(self, server: Endpoint) -> Endpoint:
        if self._relay:
            return self._connect_relay(self._relay, server)
        if self._order is None or self._router is None:
            raise Failure("the link was not started, or cannot run netem")
        try:
            return self._connect_netem(self._order, self._router, server)
        except LinkError as error:
            raise Failure(f"netem: {error}") from None

    def stop(self) -> LinkReport:
        read_counts, relay = self._counts, self._relay
        self._counts = self._relay = self._order = None
        counts = warning = None
        try:
            with self._undo:
                counts = read_counts() if read_counts else None
        except LinkError as error:
            self._leftovers = True
            warning = f"netem could not be read or removed after the call ({error})"
        options = relay.options if relay else None
        return LinkReport(counts=counts, warning=warning, java_options=options)

    def _remove_leftovers(self) -> None:
        if self._leftovers and (router := self._router):
            try:
                remove_shaping(router.network, router.client, router.server)
            except LinkError as error:
                raise Failure(f"netem still shapes the link of an earlier trial: {error}") from None
        self._leftovers = False

    def _connect_relay(self, relay: JavaProcess, server: Endpoint) -> Endpoint:
        def counts() -> LinkCounts:
            relay.stop()
            told = relay.expect("counts")
            return LinkCounts(
                shaper="relay",
                seeded=True,
                header_bytes=header_bytes(self._ipv6),
                down=told["down"],
                up=told["up"],
                **told["faults"],
            )

        relay.await_ready()
        relay.send(server.for_java())
        port = relay.expect("listening")["port"]
        self._counts = counts
        return Endpoint(host=self._listen, port=port)

    def _connect_netem(self, order: LinkOrder, router: Router, server: Endpoint) -> Endpoint:
        self._counts = self._undo.enter_context(
            shaping(router.network, order.link, router.client, router.server, order.seed)
        )
        if not router.translates:
            return server
        port = self._undo.enter_context(
            forwarding(router.network, str(self._listen), str(server.host), server.port)
        )
        return Endpoint(host=self._listen, port=port)
