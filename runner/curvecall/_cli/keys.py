"""The commands `keygen`, `encrypt` and `decrypt`."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from .._common.console import say
from .._common.errors import BadInput
from .._common.files import MAX_FILE_BYTES, read_bytes, read_limited
from .._experiment.curves import the_only, usable_curves
from .._jvm.launch import ask_tool, run_jar
from . import options as o

# The tag covers the whole message, so all of it is held in memory.
_MAX_INPUT_BYTES = {"encrypt": 64 << 20, "decrypt": (64 << 20) + 1024}

In = Annotated[Path | None, typer.Option("--in", metavar="FILE", help="[default: standard input]")]
Out = Annotated[Path | None, typer.Option(metavar="FILE", help="[default: standard output]")]
Suite = Annotated[
    str, typer.Option(metavar="ecies:OPTIONS", help="See `suite list`. Both ends must agree.")
]


def keygen(
    out: Annotated[Path, typer.Option(metavar="KEY", help="Writes KEY and KEY.pub.")],
    curve: Annotated[str, typer.Option(metavar="NAME|FILE")] = "EW256357",
    allow_weak: o.AllowWeak = None,
) -> None:
    """Make a key pair, as PEM files that OpenSSL reads."""
    public = Path(f"{out}.pub")
    for path in (out, public):
        if os.path.lexists(path):
            raise BadInput(f"{path} exists, and a key is never overwritten")
    chosen = the_only(usable_curves([curve], allow_weak=bool(allow_weak)))
    pair = ask_tool("keygen", chosen.reference)
    _write(out, pair["private"].encode(), os.O_EXCL, 0o600)
    _write(public, pair["public"].encode(), os.O_EXCL, 0o644)
    say(f"Wrote {out} and {public}")


def encrypt(
    to: Annotated[
        Path, typer.Option(metavar="KEY.pub", help="The recipient's public key or certificate.")
    ],
    source: In = None,
    out: Out = None,
    suite: Suite = "ecies",
    allow_weak: o.AllowWeak = None,
) -> None:
    """Encrypt a file with ECIES."""
    _transform("encrypt", suite, allow_weak, to, source, out)


def decrypt(
    key: Annotated[Path, typer.Option("--key", metavar="KEY", help="The private key.")],
    source: In = None,
    out: Out = None,
    suite: Suite = "ecies",
    allow_weak: o.AllowWeak = None,
) -> None:
    """Decrypt what `encrypt` wrote."""
    _transform("decrypt", suite, allow_weak, key, source, out)


def _transform(
    action: str, suite: str, allow_weak: bool | None, key: Path, source: In, out: Out
) -> None:
    key_file = read_bytes(key, "key", MAX_FILE_BYTES)
    if out and out.is_file():
        if source and source.exists() and out.samefile(source):
            raise BadInput(f"--out {out} would overwrite the input")
        if out.samefile(key) or _holds_key(out):
            raise BadInput(f"--out {out} would overwrite the key in it")
    limit = _MAX_INPUT_BYTES[action]
    data = (
        read_bytes(source, "input", limit)
        if source
        else read_limited(sys.stdin.buffer, limit, "the input")
    )
    stdin = len(key_file).to_bytes(4) + key_file + data
    try:
        result = run_jar("tools", action, suite, str(bool(allow_weak)), stdin=stdin)
    except BadInput as error:
        raise BadInput(f"cannot {action} with {key}: {error}") from None
    if out:
        _write(out, result, os.O_TRUNC, 0o600 if action == "decrypt" else 0o666)
    else:
        sys.stdout.buffer.write(result)


def _holds_key(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            start = file.read(MAX_FILE_BYTES)
    except OSError as error:
        raise BadInput(f"cannot tell whether --out {path} holds a key: {error.strerror}") from None
    return bool(ask_tool("holds-key", start))


def _write(path: Path, data: bytes, if_it_exists: int, mode: int) -> None:
    try:
        with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | if_it_exists, mode), "wb") as file:
            file.write(data)
    except OSError as error:
        raise BadInput(f"cannot write {path}: {error.strerror}") from None
