"""Where the page is served, and the line that tells the user."""

from curvecall_analysis.format.settings import WATCH_PORT

from .._common.address import LOOPBACK
from .._common.console import say
from .._common.environment import variable
from .._experiment.loading import setting
from .feed import Feed
from .server import PageServer


def listen(feed: Feed, port: int) -> PageServer:
    """A port that cannot be had is no reason to lose the run."""
    try:
        server = PageServer(LOOPBACK, port, feed)
    except OSError as error:
        server = PageServer(LOOPBACK, 0, feed)
        say(f"warning: the live page cannot have port {port} ({error.strerror}), so it has another")
    say(f"Live page: http://{LOOPBACK}:{server.port}/")
    return server


def listen_in_compose(feed: Feed) -> PageServer:
    """The container's loopback is not the user's. docker-compose.yml publishes this port there."""
    server = PageServer("0.0.0.0", WATCH_PORT, feed)
    if variable("watch") and variable("watch_port") and (port := setting("watch_port")):
        say(f"Live page: http://{LOOPBACK}:{port}/")
    else:
        say(f"Live page: `docker compose port client {WATCH_PORT}` prints its address.")
    return server
