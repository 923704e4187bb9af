"""curve derive."""

import itertools
import json as json_text
import os
import tempfile
import time
from pathlib import Path
from typing import Annotated

import typer

from curvecall_curves._checkpoint import Checkpoint
from curvecall_curves._curve import Curve, EdwardsCurve
from curvecall_curves._errors import LabInputError
from curvecall_curves._factoring import DEFAULT_FACTOR_SECONDS
from curvecall_curves._integers import parse_integer
from curvecall_curves._recipes import (
    Search,
    complete,
    derive_cm,
    ew_search,
    nums_search,
    run_search,
)
from curvecall_curves._search import cores

from ..._common.console import print_json, print_table, say
from ..._common.errors import BadInput, Failure, choose
from ..._experiment.curves import flat
from ..._studies.curve_lab import built_in_name, from_lab
from .. import options as o
from .audit import FactorSeconds

_DEFAULT_FOLDER = Path("results", "curves")
_REPORT_SECONDS = 5
_SAVE_SECONDS = 1
_RANGE = ("from", "to")
# The options that each recipe needs, and those that it may have.
_RECIPES = {
    "ew": (("prime",), _RANGE),
    "nums": (("bits",), _RANGE),
    "nums-edwards": (("bits",), _RANGE),
    "cm": (("prime", "discriminant"), ()),
}
_EQUATION = (("prime", "a", "b"), ())


def derive(
    recipe: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help=f"{', '.join(_RECIPES)}.  [default: complete an equation]"
        ),
    ] = None,
    prime: Annotated[
        str | None, typer.Option(metavar="P", help="The field's prime, such as 2^256-357.")
    ] = None,
    bits: Annotated[
        str | None, typer.Option(metavar="N", help="For nums and nums-edwards: the field's size.")
    ] = None,
    discriminant: Annotated[str | None, typer.Option(metavar="D", help="For cm.")] = None,
    a: Annotated[
        str | None, typer.Option("--a", metavar="A", help="Of y^2 = x^3 + ax + b, to complete it.")
    ] = None,
    b: Annotated[str | None, typer.Option("--b", metavar="B", help="Likewise.")] = None,
    first: Annotated[
        str | None,
        typer.Option("--from", metavar="N", help="The first b or d to try.  [default: 1]"),
    ] = None,
    last: Annotated[str | None, typer.Option("--to", metavar="N", help="The last to try.")] = None,
    factor_seconds: FactorSeconds = DEFAULT_FACTOR_SECONDS,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help=f"[default: a new file under {_DEFAULT_FOLDER}/]"),
    ] = None,
    json: o.Json = False,
) -> None:
    """Make a curve by a paper's recipe, or complete an equation. Needs PARI/GP."""
    recipe = None if recipe is None else choose("recipe", recipe, _RECIPES)
    spelled = {"prime": prime, "bits": bits, "discriminant": discriminant, "a": a, "b": b}
    given = _read_options(recipe, spelled | {"from": first, "to": last})
    folder = _writable_folder(out)
    checkpoint = None
    found: Curve | EdwardsCurve
    if recipe is None:
        found = complete(given["prime"], given["a"], given["b"], factor_seconds)
    elif recipe == "cm":
        found = derive_cm(given["prime"], given["discriminant"])
    else:
        bounds = given.get("from"), given.get("to")
        search = (
            ew_search(given["prime"], *bounds)
            if recipe == "ew"
            else nums_search(given["bits"], recipe == "nums-edwards", *bounds)
        )
        checkpoint = Checkpoint(folder, search)
        found = _resume(search, checkpoint)

    curve = from_lab(found, _name(recipe, found, given))
    entry: dict[str, object] = {**flat(curve), "derived_by": _command(recipe, given)}
    if isinstance(found, EdwardsCurve):
        entry["edwards"] = {key: f"{getattr(found, key):x}" for key in ("d", "gx", "gy")}
    # Shown first, so that a failure to write does not lose a long search.
    if json:
        print_json(entry)
    else:
        _print_numbers(found)
    path = _write(json_text.dumps(entry, indent=2) + "\n", out, curve.name)
    if checkpoint:
        checkpoint.discard()
    known = built_in_name(curve)
    say(f"Wrote {path}" + (f", which is the built-in {known}" if known else ""))


def _read_options(recipe: str | None, spelled: dict[str, str | None]) -> dict[str, int]:
    needed, optional = _RECIPES[recipe] if recipe else _EQUATION
    what = f"--recipe {recipe}" if recipe else "without --recipe, derive"
    if any(spelled[option] is None for option in needed):
        raise BadInput(f"{what} needs {', '.join(f'--{option}' for option in needed)}")
    given = {}
    for option, text in spelled.items():
        if text is None:
            continue
        if option not in (*needed, *optional):
            raise BadInput(f"{what} takes no --{option}")
        try:
            given[option] = parse_integer(text)
        except LabInputError as error:
            raise BadInput(f"--{option}: {error}") from None
    return given


def _writable_folder(out: Path | None) -> Path:
    if out and os.path.lexists(out):
        raise BadInput(f"{out} exists, and a curve file is never overwritten")
    folder = out.parent if out else _DEFAULT_FOLDER
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise BadInput(f"cannot write in {folder}: {error.strerror}") from None
    return folder


def _resume(search: Search, checkpoint: Checkpoint) -> Curve | EdwardsCurve:
    remaining = checkpoint.remaining()
    frontier, symbol = remaining.first, search.coefficient
    verb = "Resuming" if frontier > search.first else "Searching"
    say(f"{verb} from {symbol} = {frontier} on {cores()} cores")
    began = reported = saved = time.monotonic()

    def advance(to: int) -> None:
        nonlocal frontier, reported, saved
        frontier, now = to, time.monotonic()
        if now - saved >= _SAVE_SECONDS:
            saved = now
            checkpoint.save(frontier)
        if now - reported >= _REPORT_SECONDS:
            reported = now
            rate = (frontier - remaining.first) / (now - began)
            say(f"None below {symbol} = {frontier} ({now - began:.0f} s, {rate:.1f} a second)")

    try:
        found = run_search(remaining, advance)
    except KeyboardInterrupt:
        checkpoint.save(frontier)
        say(f"Stopped at {symbol} = {frontier}. The same command resumes from there.")
        raise
    if found is None:
        checkpoint.discard()
        raise Failure(f"no {symbol} from {search.first} to {search.last} fits the recipe")
    return found


def _signed(value: int, p: int) -> int:
    """Small negative coefficients read better as such."""
    return value - p if (p - value) ** 2 < p else value


def _name(recipe: str | None, found: Curve | EdwardsCurve, given: dict[str, int]) -> str:
    stem = f"{recipe or 'curve'}-{found.p.bit_length()}"
    if isinstance(found, EdwardsCurve):
        return f"{stem}-d{found.d}"
    if recipe == "cm":
        return f"{stem}-d{abs(given['discriminant'])}"
    b = str(_signed(found.b, found.p))
    return f"{stem}-b{b}" if len(b) <= 12 else f"{stem}-{found.n % 16**8:08x}"


def _command(recipe: str | None, given: dict[str, int]) -> str:
    options = ({"recipe": recipe} if recipe else {}) | given
    return " ".join(["curvecall curve derive", *(f"--{k} {v}" for k, v in options.items())])


def _print_numbers(found: Curve | EdwardsCurve) -> None:
    if isinstance(found, EdwardsCurve):
        equation, coefficients = "-x^2 + y^2 = 1 + d x^2 y^2", {"d": found.d}
    else:
        equation = "y^2 = x^3 + ax + b"
        coefficients = {"a": _signed(found.a, found.p), "b": _signed(found.b, found.p)}
    group = {"n": found.n, "h": found.h, "gx": found.gx, "gy": found.gy}
    numbers = {"p": found.p} | coefficients | group
    print_table(["", equation], ([key, str(value)] for key, value in numbers.items()))


def _write(text: str, out: Path | None, name: str) -> Path:
    for attempt in itertools.count(1):
        path = out or _DEFAULT_FOLDER / f"{name}{f'-{attempt}' if attempt > 1 else ''}.json"
        try:
            with path.open("x", encoding="utf-8") as file:
                file.write(text)
            break
        except FileExistsError:
            if out:
                raise
    return path
