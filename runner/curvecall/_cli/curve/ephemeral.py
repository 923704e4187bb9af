"""The command `curve ephemeral`."""

import secrets
from typing import Annotated

import typer

from ..._common.console import print_json
from ..._common.errors import BadInput
from ..._jvm.launch import ask_tool
from ..._studies.curve_lab import NUMBERS
from .. import options as o

_RANDOM_SEED_BYTES = 32


def ephemeral(
    seed: Annotated[
        str | None, typer.Option(metavar="HEX", help="The shared seed's bytes.  [default: random]")
    ] = None,
    twist: Annotated[
        bool, typer.Option("--twist", help="Make the twist's order prime too.")
    ] = False,
    json: o.Json = False,
) -> None:
    """Derive the ephemeral curve of a seed."""
    seed_bytes = secrets.token_bytes(_RANDOM_SEED_BYTES) if seed is None else _parse(seed)
    answer = ask_tool("ephemeral", seed_bytes, twist)
    curve = {key: answer["curve"][key] for key in ("name", *NUMBERS)}
    curve |= {"discriminant": answer["discriminant"], "seed": seed_bytes.hex()}
    if json:
        print_json(curve)
    else:
        for key, value in curve.items():
            print(f"{key:<13}{value}")


def _parse(seed: str) -> bytes:
    try:
        parsed = bytes.fromhex(seed)
    except ValueError:
        raise BadInput("--seed must be hex, two digits for each byte, with no 0x") from None
    if not parsed:
        raise BadInput("--seed is empty: give it in hex, or leave it out for a random one")
    return parsed
