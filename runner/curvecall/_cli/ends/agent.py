"""The command `agent`: the far host of `run --server`."""

import socket
from typing import Annotated

import typer

from ..._common.address import DEFAULT_PORT, resolve_address
from ..._common.call_key import VARIABLE, given_key, new_key
from ..._common.console import say
from ..._common.installation import COMMAND
from ..._execution.agents.host import this_host
from ..._execution.agents.libraries import load_checked
from ..._execution.agents.service import endpoint_of, listen, serve_as_server, sessions
from ..._experiment.loading import setting
from .. import options as o


def agent(
    address: Annotated[
        str,
        typer.Option(
            "--listen",
            metavar="ADDRESS",
            help=f"Such as 0.0.0.0 or [::]:{DEFAULT_PORT}. The port serves TCP and UDP.",
        ),
    ],
    library: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE", help="This host's copy of a run's cipher or engine."),
    ] = None,
    key_file: o.KeyFile = None,
) -> None:
    """Be the server of another host's `run --server`, until Ctrl-C."""
    given = given_key(setting("key_file", key_file))
    key = given or new_key()
    this_host()  # fails now, and not in someone's run, if Java does not work
    for path in library or ():
        load_checked(path)
    with listen(resolve_address(address)) as listener:
        own = endpoint_of(listener.getsockname())
        reachable = f"'{own}'" if own.host.version == 6 else str(own)  # a shell expands brackets
        if own.host.is_unspecified:
            reachable = f"{socket.gethostname()}:{own.port}"
        say(f"Listening on {own}. On the client's host, run:")
        variable = f"{VARIABLE}={'<the same key>' if given else key.hex()}"
        print(f"{variable} {COMMAND} run --server {reachable}", flush=True)
        for channel in sessions(listener, key):
            say("A run has begun.")
            serve_as_server(channel)
            say("The run has ended.")
