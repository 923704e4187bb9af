"""An agent's listening side: admits one runner at a time, and carries out its orders."""

import ipaddress
import queue
import socket
import tempfile
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, ValidationError

from ..._common.address import Endpoint
from ..._common.errors import BadInput, Failure
from .channel import Channel, Disconnected
from .link import LocalLink
from .orders import SERVER_LOGS, LinkOrder, ServerOrder
from .server import LocalServer

_MAX_UNPROVEN_CONNECTIONS = 64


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
    """Each runner that proves the key. Others are told so while one is being served."""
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
    with tempfile.TemporaryDirectory(prefix="curvecall-agent") as name:
        scratch = Path(name)
        # One port number for TCP and UDP, so that one firewall rule serves both.
        server = LocalServer(channel.call_key, endpoint_of(channel.socket.getsockname()), scratch)

        def store(_: object) -> str:
            file = Path(tempfile.mkdtemp(dir=scratch), "media")
            channel.receive_file(file)
            return server.store(file)

        def log(wanted: object) -> Path | None:
            file = scratch / str(wanted)
            return file if wanted in SERVER_LOGS and file.exists() else None

        handlers = {
            "host": _Handler(lambda _: server.host()),
            "store": _Handler(store),
            "start": _Handler(server.start, ServerOrder),
            "stop": _Handler(lambda _: server.stop(scratch)),
            "log": _Handler(log),
        }
        _obey(channel, handlers)


def serve_as_link(channel: Channel, link: LocalLink) -> None:
    handlers = {
        "netem_obstacle": _Handler(lambda _: link.netem_obstacle()),
        "start": _Handler(link.start, LinkOrder),
        "connect": _Handler(link.connect, Endpoint),
        "stop": _Handler(lambda _: link.stop()),
    }
    _obey(channel, handlers)


def _obey(channel: Channel, handlers: dict[str, _Handler]) -> None:
    """Until the runner leaves. A file that a handler returns is handed over, and removed."""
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
    except (Disconnected, ValueError):  # the latter: a failed upload left its frames unread
        pass
    finally:
        with suppress(Failure):
            handlers["stop"].run(None)


def _run_handler(channel: Channel, handler: _Handler, order: object) -> None:
    try:
        result = handler.run(order)
    except Disconnected:
        raise
    except (BadInput, Failure, OSError) as error:
        channel.send({"error": str(error)})
    except Exception as error:
        traceback.print_exc()
        channel.send({"error": f"a bug in the agent: {error!r}; its own output has the traceback"})
    else:
        _hand_over(channel, result)


def _hand_over(channel: Channel, result: object) -> None:
    if isinstance(result, Path):
        channel.send({"result": True})
        channel.send_file(result)
        result.unlink()
    else:
        plain = result.model_dump(mode="json") if isinstance(result, BaseModel) else result
        channel.send({"result": plain})
