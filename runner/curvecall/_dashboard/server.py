"""Serves the page's own files and its feed, and nothing else."""

import os
import re
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from importlib.resources import files
from socketserver import ThreadingTCPServer
from typing import Any

from .._common.console import say
from .feed import Feed

RELOAD_S = 2.0  # a browser that is back within this was not closed

_EVENTS = "/events"
_FILES = {
    "/": ("index.html", "text/html"),
    "/page.css": ("page.css", "text/css"),
    "/page.js": ("page.js", "text/javascript"),
    "/chart.js": ("chart.js", "text/javascript"),
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "connect-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
# A site that points its own name at 127.0.0.1 still sends that name. Docker and SSH change ports.
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:[0-9]+)?", re.IGNORECASE)
_LOWEST_PRIORITY = 19


class PageServer(ThreadingTCPServer):
    """Not an HTTPServer, which would ask DNS for the host's name."""

    allow_reuse_address = True

    def __init__(self, host: str, port: int, feed: Feed) -> None:
        super().__init__((host, port), _Handler)
        self.feed, self.port = feed, self.server_address[1]
        self._lock = threading.Lock()
        self._viewers = 0
        self._handlers: list[threading.Thread] = []
        self._stayed = 0  # viewers who were there when the feed ended
        self._told = threading.Semaphore(0)

    @contextmanager
    def serving(self) -> Iterator[None]:
        """No thread outlives it, as the plots are drawn on several cores only if there is none.

        The port stays open, so a browser that comes back waits until it serves again.
        """
        thread = threading.Thread(target=self._serve, daemon=True)
        thread.start()
        try:
            yield
        finally:
            self.feed.ended.set()
            self.shutdown()
            for each in (thread, *self._handlers):
                each.join()

    def serve_last_news(self) -> None:
        """To the browsers that saw the feed end, which are waiting for it."""
        stayed, self._told = self._stayed, threading.Semaphore(0)
        if stayed:
            with self.serving():
                all(self._told.acquire(timeout=RELOAD_S) for _ in range(stayed))

    def process_request(self, request: Any, client_address: Any) -> None:
        handler = threading.Thread(
            target=self.process_request_thread, args=(request, client_address)
        )
        self._handlers = [*filter(threading.Thread.is_alive, self._handlers), handler]
        handler.start()

    @contextmanager
    def viewer(self) -> Iterator[None]:
        with self._lock:
            self._viewers += 1
        try:
            yield
        finally:
            has_ended = self.feed.ended.wait(RELOAD_S)
            with self._lock:
                self._viewers -= 1
                self._stayed += has_ended
                if not self._viewers and not has_ended:
                    say("The live page was closed. The run goes on, and you can open it again.")
            self._told.release()

    def _serve(self) -> None:
        if sys.platform == "linux":  # where a thread has a priority, and passes it on
            with suppress(OSError):  # a sandbox may forbid it
                os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), _LOWEST_PRIORITY)
        self.serve_forever()


class _Handler(BaseHTTPRequestHandler):
    server: PageServer
    timeout = 2  # seconds, so that a silent connection cannot hold up the run's end

    def handle(self) -> None:
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self) -> None:
        if not _OWN_HOST.fullmatch(self.headers.get("Host", "")):
            self.send_error(HTTPStatus.FORBIDDEN, "Open this page as 127.0.0.1 or localhost")
        elif self.path == _EVENTS:
            self._begin("text/event-stream")
            with self.server.viewer():
                for changes in self.server.feed.changes():
                    self.wfile.write(f"data: {changes}\n\n".encode())
        elif self.path in _FILES:
            name, content_type = _FILES[self.path]
            self._begin(content_type)
            self.wfile.write((files(__package__) / "page" / name).read_bytes())
        else:
            self.send_error(HTTPStatus.NOT_FOUND)

    def log_message(self, format: str, *args: object) -> None:
        """The terminal is the run's."""

    def _begin(self, content_type: str) -> None:
        self.send_response(HTTPStatus.OK)
        for name, value in {"Content-Type": f"{content_type}; charset=utf-8", **_HEADERS}.items():
            self.send_header(name, value)
        self.end_headers()
