"""An agent's listening side: admits one runner at a time, and answers its requests."""

import ipaddress
import queue
import socket
import tempfile
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import to_jsonable_python

from curvecall_analysis.format import files

from ..._common.address import Endpoint
from ..._common.disk import explained
from ..._common.errors import BadInput, Failure, code_of
from ..._common.files import scratch_folder
from ..._jvm.orders import NextCall
from .channel import Channel, Disconnected
from .core import LocalCoreAgent
from .interface import (
    CoreRequest,
    LinkRequest,
    RunningLink,
    RunningServer,
    RunningWatch,
    ServerRequest,
    WatchRequest,
)
from .link import LocalLinkAgent
from .server import LocalServerAgent

_MAX_UNPROVEN_CONNECTIONS = 64

_Running = TypeVar("_Running")


class _OneAtATime(Generic[_Running]):
    """What a session has started and not yet stopped."""

    _running: _Running | None = None

    def start(self, start: Callable[[], _Running]) -> None:
        if self._running:
            raise Failure("the agent is already running a trial")
        self._running = start()

    def get(self) -> _Running:
        if not self._running:
            raise Failure("the agent has started nothing")
        return self._running

    def take(self) -> _Running:
        running, self._running = self.get(), None
        return running


class _Handler(NamedTuple):
    run: Callable[[Any], object]
    model: type[BaseModel] | None = None  # of its order, if it takes one


def listen(address: Endpoint) -> socket.socket:
    ipv6 = address.host.version == 6
    try:
        return socket.create_server(
            (str(address.host), address.port),
            family=socket.AF_INET6 if ipv6 else socket.AF_INET,
            dualstack_ipv6=ipv6 and address.host.is_unspecified,
        )
    except (OSError, ValueError) as error:
        raise BadInput(f"cannot listen on {address}: {error}") from None


def sessions(
    listener: socket.socket, key: bytes, timeout_s: float | None = None
) -> Iterator[Channel]:
    """Gives a channel to each runner that proves the key, or tells it that the agent is busy."""
    admitted: queue.Queue[Channel] = queue.Queue()
    busy = threading.Lock()
    unproven = threading.Semaphore(_MAX_UNPROVEN_CONNECTIONS)

    def admit(connection: socket.socket) -> None:
        try:
            channel = Channel(connection, key, is_agent=True)
            channel.receive()
            # The run before may have ended only just now.
            if busy.acquire(timeout=3):
                admitted.put(channel)
                return
            channel.send({"error": "it is busy with another run"})
        except (Disconnected, OSError):
            pass
        finally:
            unproven.release()
        connection.close()

    def accept() -> None:
        while unproven.acquire() and listener.fileno() >= 0:
            try:
                threading.Thread(target=admit, args=listener.accept()[:1], daemon=True).start()
            except OSError:
                unproven.release()

    threading.Thread(target=accept, daemon=True).start()
    while True:
        try:
            channel = admitted.get(timeout=timeout_s)
        except queue.Empty:
            raise Failure(f"no runner came in {timeout_s:.0f} s") from None
        with channel.socket:
            yield channel
        busy.release()


def endpoint_of(address: tuple[Any, ...]) -> Endpoint:
    host = ipaddress.ip_address(address[0])
    return Endpoint(host=getattr(host, "ipv4_mapped", None) or host, port=address[1])


def serve_as_server(channel: Channel) -> None:
    # One port number for TCP and UDP, so that one firewall rule serves both.
    agent = LocalServerAgent(channel.call_key, endpoint_of(channel.socket.getsockname()))
    server = _OneAtATime[RunningServer]()
    with scratch_folder() as scratch:

        def log(wanted: object) -> Path | None:
            file = scratch / str(wanted)
            return file if wanted in files.OF_THE_SERVER and file.exists() else None

        handlers = {
            "host": _Handler(lambda _: agent.host()),
            "plugins": _Handler(lambda _: agent.plugins()),
            "store": _storing(channel, scratch, agent.store),
            "start": _Handler(lambda r: server.start(lambda: agent.start(r)), ServerRequest),
            "await_ready": _Handler(lambda _: server.get().await_ready()),
            "set_offset": _Handler(lambda order: server.get().set_offset(order), NextCall),
            "collect": _Handler(lambda _: server.get().collect(scratch)),
            "stop": _Handler(lambda _: server.take().stop(scratch)),
            "log": _Handler(log),
        }
        _answer_requests(channel, "server", handlers)


def serve_as_link(channel: Channel, agent: LocalLinkAgent) -> None:
    link = _OneAtATime[RunningLink]()
    handlers = {
        "netem_obstacle": _Handler(lambda _: agent.netem_obstacle()),
        "start": _Handler(lambda r: link.start(lambda: agent.start(r)), LinkRequest),
        "connect": _Handler(lambda server: link.get().connect(server), Endpoint),
        "stop": _Handler(lambda _: link.take().stop()),
    }
    with scratch_folder() as scratch, closing(agent):
        handlers["store"] = _storing(channel, scratch, agent.store)
        _answer_requests(channel, "netem", handlers)


def _storing(channel: Channel, scratch: Path, store: Callable[[Path], str]) -> _Handler:
    def receive(_: object) -> str:
        file = Path(tempfile.mkdtemp(dir=scratch), "stored")
        channel.receive_file(file)
        return store(file)

    return _Handler(receive)


def _answer_requests(channel: Channel, jar: str, handlers: dict[str, _Handler]) -> None:
    """Goes on until the runner leaves. A file that a handler returns is sent, then removed."""
    core, watch = LocalCoreAgent([jar]), _OneAtATime[RunningWatch]()
    handlers = handlers | {
        "claim": _Handler(core.claim, CoreRequest),
        "watch": _Handler(lambda r: watch.start(lambda: core.watch(r)), WatchRequest),
        "stop_watch": _Handler(lambda _: watch.take().stop()),
    }
    try:
        channel.send({"result": None})
        while True:
            message = channel.receive()
            try:
                handler, order = handlers[message["request"]], message["order"]
                order = handler.model.model_validate(order) if handler.model else order
            except (KeyError, TypeError, ValidationError):
                channel.send({"error": "the agent does not take that order"})
            else:
                _run_handler(channel, handler, order)
    except (Disconnected, ValueError):  # ValueError: a failed upload left frames that are not JSON
        pass
    finally:
        for ending in ("stop_watch", "stop"):
            with suppress(Failure):
                handlers[ending].run(None)
        core.close()


def _in_words(error: Exception) -> str:
    """Explained here, or the runner would look for the cause on its own disks."""
    words = explained(error)
    return words if words == str(error) else f"on the agent's host, {words}"


def _run_handler(channel: Channel, handler: _Handler, order: object) -> None:
    try:
        result = handler.run(order)
    except Disconnected:
        raise
    except (BadInput, Failure, OSError) as error:
        channel.send({"error": _in_words(error), "code": code_of(error)})
    except Exception as error:
        traceback.print_exc()
        channel.send({"error": f"a bug in the agent: {error!r}; its own output has the traceback"})
    else:
        if isinstance(result, Path):
            channel.send({"result": True})
            channel.send_file(result)
            result.unlink()
        else:
            channel.send({"result": to_jsonable_python(result)})
