"""The command line."""

from typing import Annotated

import typer
from typer.core import TyperGroup

from .lazy import LazyCommand


def _group(name: str, help: str, *commands: LazyCommand) -> TyperGroup:
    return TyperGroup(name=name, help=help, commands=commands, rich_markup_mode=None)


_COMMANDS = (
    LazyCommand("demo", "demo"),
    LazyCommand("run", "run"),
    LazyCommand("analyze", "run"),
    LazyCommand("compare", "compare"),
    LazyCommand("agent", "ends.agent"),
    LazyCommand("serve", "ends.serve"),
    LazyCommand("call", "ends.call"),
    LazyCommand("bench", "bench"),
    LazyCommand("capacity", "capacity"),
    LazyCommand("doctor", "doctor"),
    LazyCommand("reproduce", "reproduce"),
    LazyCommand("keygen", "keys"),
    LazyCommand("encrypt", "keys"),
    LazyCommand("decrypt", "keys"),
    _group(
        "curve",
        "The curves.",
        LazyCommand("list", "lists", function="list_curves"),
        LazyCommand("show", "lists"),
        LazyCommand("ephemeral", "curve.ephemeral"),
        LazyCommand("audit", "curve.audit"),
        LazyCommand("derive", "curve.derive"),
    ),
    _group(
        "suite",
        "The ways to protect a packet.",
        LazyCommand("list", "lists", function="list_suites"),
    ),
    _group(
        "plugin",
        "Your own cipher or engine, as a shared library.",
        LazyCommand("header", "plugin.commands"),
        LazyCommand("check", "plugin.commands"),
    ),
    _group(
        "media",
        "Your own sound, video and captures.",
        LazyCommand("list", "media", function="list_media"),
    ),
    _group(
        "link",
        "The link profiles.",
        LazyCommand("list", "links", function="list_links"),
        LazyCommand("calibrate", "links"),
    ),
)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version  # late, as no other flag needs it

        print(f"curvecall {version('curvecall')}")
        raise typer.Exit


def _top(
    _: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    """What does this way of encrypting media cost a call, on this link?"""


def command_line() -> TyperGroup:
    app = typer.Typer(callback=_top, rich_markup_mode=None)
    top = typer.main.get_command(app)
    assert isinstance(top, TyperGroup)
    for command in _COMMANDS:
        top.add_command(command)
    return top
