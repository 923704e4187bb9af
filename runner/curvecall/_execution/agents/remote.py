"""The runner's stand-ins for agents on other hosts or in other containers."""

import ipaddress
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from curvecall_analysis.format.manifest import Host

from ..._common.address import Endpoint
from ..._common.errors import BadInput, Failure
from .channel import Channel, Disconnected
from .orders import SERVER_LOGS, LinkOrder, LinkReport, ServerOrder

_CONNECT_TIMEOUT_S = 10


@contextmanager
def connect(host: str, port: int, key: bytes) -> Iterator["Session"]:
    try:
        connection = socket.create_connection((host, port), _CONNECT_TIMEOUT_S)
    except (OSError, UnicodeError) as error:
        raise BadInput(f"cannot reach an agent at {host}, port {port}: {error}") from None
    with connection:
        try:
            session = Session(Channel(connection, key, is_agent=False), f"agent at {host}")
            session.ask("begin")
        except Failure as error:
            raise BadInput(f"cannot use the agent at {host}, port {port}: {error}") from None
        yield session


class Session:
    def __init__(self, channel: Channel, name: str) -> None:
        self._name = name
        self.channel = channel
        host, self.peer_port = channel.socket.getpeername()[:2]
        self.peer = ipaddress.ip_address(host)
        self._broken: str | None = None

    def ask(self, request: str, order: object = None, file: Path | None = None) -> Any:
        if self._broken:
            raise Disconnected(self._broken)
        self._broken = "the session was interrupted"  # if Ctrl-C cuts this exchange short
        try:
            self.channel.send({"request": request, "order": order})
            if file:
                self.channel.send_file(file)
            answer = self.channel.receive()
        except Disconnected as error:
            self._broken = f"lost the {self._name}: {error}"
            raise Disconnected(self._broken) from None
        self._broken = None
        if "error" in answer:
            raise Failure(answer["error"])
        return answer["result"]


class RemoteServer:
    def __init__(self, session: Session) -> None:
        self._session = session
        self.call_key = session.channel.call_key

    def host(self) -> Host:
        return Host(**self._session.ask("host"))

    def store(self, file: Path) -> str:
        return str(self._session.ask("store", file=file))

    def start(self, order: ServerOrder) -> Endpoint:
        self._session.ask("start", order.model_dump(mode="json"))
        # UDP goes where our TCP went: behind a port forward, the agent does not know where that is.
        return Endpoint(host=self._session.peer, port=self._session.peer_port)

    def stop(self, logs: Path) -> list[str] | None:
        try:
            java_options: list[str] | None = self._session.ask("stop")
            return java_options
        finally:
            for name in SERVER_LOGS:
                if self._session.ask("log", name):
                    self._session.channel.receive_file(logs / name)


class RemoteLink:
    def __init__(self, session: Session) -> None:
        self._session = session

    def netem_obstacle(self) -> str | None:
        obstacle: str | None = self._session.ask("netem_obstacle")
        return obstacle

    def start(self, order: LinkOrder) -> None:
        self._session.ask("start", order.model_dump(mode="json"))

    def connect(self, server: Endpoint) -> Endpoint:
        return Endpoint(**self._session.ask("connect", server.model_dump(mode="json")))

    def stop(self) -> LinkReport:
        return LinkReport(**self._session.ask("stop"))
