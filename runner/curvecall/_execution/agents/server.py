"""Runs the server's process, one trial at a time."""

import base64
import hashlib
import shutil
from collections.abc import Sequence
from pathlib import Path

from curvecall_analysis.format.manifest import Host

from ..._common.address import Endpoint
from ..._common.errors import Failure
from ..._jvm.catalogue import Protection
from ..._jvm.orders import MediaFormat
from ..._jvm.process import JavaProcess
from ..host import this_host
from .orders import SERVER_LOGS, ServerOrder

MAX_CALLS = 500  # at once: each has its own threads and files at both ends


def server_settings(
    listen: Endpoint,
    call_key: bytes,
    protections: Sequence[Protection],
    media: Sequence[tuple[str, Path, MediaFormat, Sequence[str]]],
    mtu: int,
    patience_ms: int,
    folder: Path,
    *,
    precompute: bool,
    warmup: bool,
    max_calls: int = 1,
    total_calls: int | None = None,
) -> dict[str, object]:
    return {
        "listen": listen.for_java(),
        "call_key": base64.b64encode(call_key).decode(),
        "protections": [protection.model_dump() for protection in protections],
        "media": [
            {
                "name": name,
                "file": file.resolve().as_uri(),
                "format": media_format.model_dump(),
                "capture": capture,
            }
            for name, file, media_format, capture in media
        ],
        "precompute": precompute,
        "warmup": warmup,
        "mtu": mtu,
        "max_calls": max_calls,
        "total_calls": total_calls,
        "patience_ms": patience_ms,
        "folder": folder.resolve().as_uri(),
    }


class LocalServer:
    def __init__(
        self, call_key: bytes, listen: Endpoint, scratch: Path, enter: Sequence[str] = ()
    ) -> None:
        self.call_key = call_key
        self._listen = listen
        self._calls = scratch / "calls"
        self._enter = enter
        self._media: dict[str, Path] = {}
        self._process: JavaProcess | None = None

    def host(self) -> Host:
        return this_host()

    def store(self, file: Path) -> str:
        with file.open("rb") as stream:
            media_id = hashlib.file_digest(stream, "sha256").hexdigest()
        self._media[media_id] = file
        return media_id

    def start(self, order: ServerOrder) -> Endpoint:
        if self._process or order.media_id not in self._media:
            raise Failure("the server is already running, or was not given that medium")
        # With no command to capture it: an agent never takes a live source.
        media = [(order.media_name, self._media[order.media_id], order.format, ())]
        settings = server_settings(
            self._listen,
            self.call_key,
            [order.protection],
            media,
            order.mtu,
            order.patience_ms,
            self._calls,
            precompute=order.precompute,
            warmup=order.warmup,
        )
        self._process = JavaProcess("server", settings, self._enter)
        return Endpoint(host=self._listen.host, port=self._process.await_ready()["port"])

    def stop(self, logs: Path) -> list[str] | None:
        process, self._process = self._process, None
        if process is None:
            return None
        try:
            with process:
                for event, details in process.last_events():
                    if event == "call" and details["failure"]:
                        raise Failure(f"server: {details['failure']}")
            return process.options
        finally:
            for name in SERVER_LOGS:
                for log in self._calls.glob(f"*/{name}"):
                    shutil.move(log, logs / name)
