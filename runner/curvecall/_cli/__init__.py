"""The command line."""

from importlib.metadata import version
from typing import Annotated

import typer

from . import (
    bench,
    capacity,
    compare,
    demo,
    doctor,
    keys,
    links,
    lists,
    reproduce,
    run,
)
from .curve import audit, derive, ephemeral
from .ends import agent, call, serve

app = typer.Typer(rich_markup_mode=None, pretty_exceptions_enable=False)

for command in (
    demo.demo,
    run.run,
    run.analyze,
    compare.compare,
    agent.agent,
    serve.serve,
    call.call,
    bench.bench,
    capacity.capacity,
    doctor.doctor,
    reproduce.reproduce,
    keys.keygen,
    keys.encrypt,
    keys.decrypt,
):
    app.command()(command)
lists.curve.command()(ephemeral.ephemeral)
lists.curve.command()(audit.audit)
lists.curve.command()(derive.derive)
app.add_typer(lists.curve, name="curve")
app.add_typer(lists.suite, name="suite")
app.add_typer(lists.media, name="media")
app.add_typer(links.link, name="link")


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"curvecall {version('curvecall')}")
        raise typer.Exit


@app.callback()
def _top(
    _: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    """What does this way of encrypting media cost a call, on this link?"""
