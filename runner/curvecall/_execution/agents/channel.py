"""Messages and files between a runner and an agent, encrypted under the key that they share."""

import json
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ..._common.call_key import KEY_BYTES
from ..._common.errors import Failure
from ..._jvm.catalogue import catalogue

_CHUNK_BYTES = 1 << 20  # of a file
_MAX_FRAME_BYTES = 32 << 20  # a link's report may have a bit for each packet of a long call
_MAX_FILE_BYTES = 16 << 30
_PROOF_TIMEOUT_S = 10
_KEEPALIVE_S = 15


class Disconnected(Failure):
    """The other end has gone, so no later trial can run."""


class Channel:
    def __init__(self, connection: socket.socket, key: bytes, *, is_agent: bool) -> None:
        from .tls import KeysDiffer, Tls  # late, as most commands need no OpenSSL

        self.socket = connection
        # One for all reads, since a stranger could renew a timeout byte by byte.
        deadline = time.monotonic() + _PROOF_TIMEOUT_S
        with _or_disconnected():
            try:
                _greet(connection, deadline)
                self._tls = Tls(connection, key, deadline, is_agent=is_agent)
            except TimeoutError:
                raise Disconnected("it took too long to prove the key") from None
            except KeysDiffer:
                raise Disconnected("the call keys differ") from None
            _enable_keepalive(connection)
        self.call_key = self._tls.derive(b"EXPERIMENTAL curvecall call key", KEY_BYTES)

    def send(self, message: object) -> None:
        self._send_frame(json.dumps(message).encode())

    def receive(self) -> Any:
        return json.loads(self._receive_frame())

    def send_file(self, file: Path) -> None:
        with file.open("rb") as stream:
            while chunk := stream.read(_CHUNK_BYTES):
                self._send_frame(chunk)
        self._send_frame(b"")

    def receive_file(self, file: Path) -> None:
        with file.open("wb") as stream:
            while chunk := self._receive_frame():
                if stream.tell() + len(chunk) > _MAX_FILE_BYTES:
                    raise Disconnected(f"a file is over the limit of {_MAX_FILE_BYTES >> 30} GB")
                stream.write(chunk)

    def _send_frame(self, body: bytes) -> None:
        with _or_disconnected():
            self._tls.sendall(len(body).to_bytes(4) + body)

    def _receive_frame(self) -> bytes:
        length = int.from_bytes(self._read(4))
        if length > _MAX_FRAME_BYTES:
            raise Disconnected("it sent an oversized frame")
        return self._read(length)

    def _read(self, length: int) -> bytes:
        data = bytearray()
        with _or_disconnected():
            while len(data) < length:
                data += self._tls.recv(length - len(data))
        return bytes(data)


@contextmanager
def _or_disconnected() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Disconnected(f"the connection broke: {error.strerror or error}") from None


def _greet(connection: socket.socket, deadline: float) -> None:
    """In the clear, so that ends of different releases can tell, whatever else has changed."""
    release = version("curvecall")
    protocol = catalogue().protocol
    greeting = f"curvecall release {release}, protocol {protocol}\n".encode()
    connection.sendall(greeting)
    for expected in greeting:
        if (left_s := deadline - time.monotonic()) <= 0:
            raise TimeoutError
        connection.settimeout(left_s)
        if not (received := connection.recv(1)):
            raise Disconnected("the connection was closed")
        if received[0] != expected:
            raise Disconnected(
                f"it is not curvecall {release} with protocol {protocol}: "
                "install the same release on both hosts"
            )


def _enable_keepalive(connection: socket.socket) -> None:
    """Finds a vanished peer, and keeps a NAT's mapping, while a call leaves the session idle."""
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    for name, value in (
        ("TCP_KEEPIDLE", _KEEPALIVE_S),
        ("TCP_KEEPALIVE", _KEEPALIVE_S),  # macOS's name for the same
        ("TCP_KEEPINTVL", _KEEPALIVE_S),
        ("TCP_KEEPCNT", 3),
        ("TCP_USER_TIMEOUT", 4000 * _KEEPALIVE_S),
    ):
        if hasattr(socket, name):
            connection.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)
