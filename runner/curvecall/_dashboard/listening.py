"""Where the page is served, and the line that tells the user."""

from curvecall_analysis.format.manifest import Manifest
from curvecall_analysis.format.settings import WATCH_PORT

from .._common.address import LOOPBACK
from .._common.console import say
from .._common.environment import variable
from .._experiment.loading import setting
from .feed import Feed
from .server import PageServer


def listen(feed: Feed, manifest: Manifest, port: int) -> PageServer:
    """The manifest keeps the port, so that an open tab can follow the run when it is resumed."""
    if manifest.in_compose:
        manifest.watch_port = _published_port()
        return _listen_in_compose(feed, manifest.watch_port)
    server = _listen_on_loopback(feed, port)
    manifest.watch_port = server.port
    return server


def _published_port() -> int | None:
    return setting("watch_port") or None if variable("watch") and variable("watch_port") else None


def _listen_on_loopback(feed: Feed, port: int) -> PageServer:
    """A port that cannot be had is no reason to lose the run."""
    try:
        server = PageServer(LOOPBACK, port, feed)
    except OSError as error:
        server = PageServer(LOOPBACK, 0, feed)
        say(f"warning: the live page cannot have port {port} ({error.strerror}), so it has another")
    say(f"Live page: http://{LOOPBACK}:{server.port}/")
    return server


def _listen_in_compose(feed: Feed, port: int | None) -> PageServer:
    """The container's loopback is not the user's. docker-compose.yml publishes this port there."""
    server = PageServer("0.0.0.0", WATCH_PORT, feed)
    if port:
        say(f"Live page: http://{LOOPBACK}:{port}/")
    else:
        say(f"Live page: `docker compose port client {WATCH_PORT}` prints its address.")
    return server
