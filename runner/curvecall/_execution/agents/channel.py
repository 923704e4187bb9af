"""A TCP session in which both ends prove the shared key, and every frame is authenticated.

It is not encrypted: it carries trial descriptions, media and logs, and never a key.
"""

import hmac
import json
import secrets
import socket
import time
from pathlib import Path
from typing import Any

from ..._common.errors import Failure

_BANNER = b"curvecall agent 4\n"
_NONCE_BYTES = _TAG_BYTES = 32
_CHUNK_BYTES = 1 << 20  # of a file
_MAX_FRAME_BYTES = 32 << 20  # a link's report may have a bit for each packet of a long call
_MAX_FILE_BYTES = 16 << 30
_PROOF_TIMEOUT_S = 10
_KEEPALIVE_S = 15


class Disconnected(Failure):
    """The other end has gone, so no later trial can run."""


class Channel:
    def __init__(self, connection: socket.socket, key: bytes, *, is_agent: bool) -> None:
        self.socket = connection
        self._directions = (b"agent", b"runner") if is_agent else (b"runner", b"agent")
        self._frames_sent = self._frames_received = 0
        connection.settimeout(_PROOF_TIMEOUT_S)
        self._proof_deadline: float | None = time.monotonic() + _PROOF_TIMEOUT_S
        own = secrets.token_bytes(_NONCE_BYTES)
        self._write(_BANNER + own)
        if self._read(len(_BANNER)) != _BANNER:
            raise Disconnected("it is not a curvecall agent of this version")
        other = self._read(_NONCE_BYTES)
        nonces = own + other if is_agent else other + own
        self._frame_key = hmac.digest(key, b"frames" + nonces, "sha256")
        # New for each run, and known to both ends without crossing the network.
        self.call_key = hmac.digest(key, b"calls" + nonces, "sha256")
        self._send_frame(b"")
        self._receive_frame(0)
        self._proof_deadline = None
        _enable_keepalive(connection)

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
        tag = self._tag(self._directions[0], self._frames_sent, body)
        self._frames_sent += 1
        self._write(len(body).to_bytes(4) + body + tag)

    def _receive_frame(self, limit: int = _MAX_FRAME_BYTES) -> bytes:
        length = int.from_bytes(self._read(4))
        if length > limit:
            raise Disconnected("it sent an oversized frame")
        body = self._read(length)
        expected = self._tag(self._directions[1], self._frames_received, body)
        if not hmac.compare_digest(self._read(_TAG_BYTES), expected):
            raise Disconnected("the call keys differ")
        self._frames_received += 1
        return body

    def _tag(self, direction: bytes, number: int, body: bytes) -> bytes:
        return hmac.digest(self._frame_key, direction + number.to_bytes(8) + body, "sha256")

    def _write(self, data: bytes) -> None:
        try:
            self.socket.sendall(data)
        except OSError as error:
            raise Disconnected(f"the connection broke: {error}") from None

    def _read(self, length: int) -> bytes:
        data = bytearray()
        while len(data) < length:
            # The socket's timeout is for one read, which a stranger could renew byte by byte.
            if self._proof_deadline and time.monotonic() > self._proof_deadline:
                raise Disconnected("it took too long to prove the key")
            try:
                chunk = self.socket.recv(length - len(data))
            except OSError as error:
                raise Disconnected(f"the connection broke: {error}") from None
            if not chunk:
                raise Disconnected("the connection was closed")
            data += chunk
        return bytes(data)


def _enable_keepalive(connection: socket.socket) -> None:
    """Finds a vanished peer, and keeps a NAT's mapping, while a call leaves the session idle."""
    connection.settimeout(None)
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
