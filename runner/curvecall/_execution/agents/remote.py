"""Agents on other hosts or in other containers, as the runner sees them.

Each runs one trial at a time, and so is also the handle of what it has started.
"""

import ipaddress
import select
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from pydantic_core import to_jsonable_python

from curvecall_analysis.format import files
from curvecall_analysis.format.manifest import Host

from ..._common.address import Endpoint
from ..._common.errors import BadInput, Failure
from ..._host.watch import WatchReport
from ..._jvm.orders import NextCall
from .channel import Channel, Disconnected
from .interface import Core, CoreRequest, LinkReport, LinkRequest, ServerRequest, WatchRequest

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
            self.channel.send({"request": request, "order": to_jsonable_python(order)})
            if file:
                self.channel.send_file(file)
            answer = self.channel.receive()
        except Disconnected as error:
            self._broken = f"lost the {self._name}: {error}"
            raise Disconnected(self._broken) from None
        self._broken = None
        if "error" in answer:
            raise Failure(answer["error"], answer.get("code", "other"))
        return answer["result"]


class _Remote:
    """What a server's agent and a link's have in common."""

    def __init__(self, session: Session) -> None:
        self._session = session

    def store(self, file: Path) -> str:
        return str(self._session.ask("store", file=file))

    def start(self, request: ServerRequest | LinkRequest) -> Self:
        self._session.ask("start", request)
        return self

    def is_alive(self) -> bool:
        """An agent speaks only when asked, so anything to read is the connection's end."""
        readable, _, _ = select.select([self._session.channel.socket], [], [], 0)
        return not readable


class RemoteServer(_Remote):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.call_key = session.channel.call_key

    def host(self) -> Host:
        return Host(**self._session.ask("host"))

    def plugins(self) -> dict[str, str]:
        return dict(self._session.ask("plugins"))

    def await_ready(self) -> Endpoint:
        self._session.ask("await_ready")
        # UDP goes where our TCP went. An agent behind a port forward does not know that address.
        return Endpoint(host=self._session.peer, port=self._session.peer_port)

    def set_offset(self, order: NextCall) -> None:
        self._session.ask("set_offset", order)

    def collect(self, logs: Path) -> list[str]:
        return self._with_logs("collect", logs)

    def stop(self, logs: Path) -> list[str]:
        return self._with_logs("stop", logs)

    def _with_logs(self, request: str, logs: Path) -> list[str]:
        try:
            return list(self._session.ask(request))
        finally:
            for name in files.OF_THE_SERVER:
                if self._session.ask("log", name):
                    (logs / name).parent.mkdir(exist_ok=True)
                    if Path(name).name == files.KEYS:
                        (logs / name).touch(mode=0o600)
                    self._session.channel.receive_file(logs / name)


class RemoteCore:
    def __init__(self, session: Session) -> None:
        self._session = session

    def claim(self, request: CoreRequest) -> Core:
        return Core(**self._session.ask("claim", request))

    def watch(self, request: WatchRequest) -> Self:
        self._session.ask("watch", request)
        return self

    def stop(self) -> WatchReport:
        return WatchReport(**self._session.ask("stop_watch"))


class RemoteLink(_Remote):
    def netem_obstacle(self) -> str | None:
        obstacle: str | None = self._session.ask("netem_obstacle")
        return obstacle

    def connect(self, server: Endpoint) -> list[Endpoint]:
        return [Endpoint(**each) for each in self._session.ask("connect", server)]

    def stop(self) -> LinkReport:
        return LinkReport(**self._session.ask("stop"))
