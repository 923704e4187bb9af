"""The command `curve derive`."""

from pathlib import Path
from typing import Annotated

import typer

from curvecall_curves import DEFAULT_FACTOR_SECONDS, RECIPES, Curve, Derivation, EdwardsCurve

from ..._common.console import print_json, print_table, say
from ..._common.errors import choose
from ..._studies import curve_lab
from .. import options as o
from .audit import FactorSeconds


def derive(
    recipe: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help=f"{', '.join(RECIPES)}.  [default: complete an equation]"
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
        typer.Option(metavar="FILE", help=f"[default: a new file under {curve_lab.FOLDER}/]"),
    ] = None,
    json: o.Json = False,
) -> None:
    """Make a curve by a paper's recipe, or complete an equation. Needs PARI/GP."""
    recipe = None if recipe is None else choose("recipe", recipe, RECIPES)
    spelled = {"prime": prime, "bits": bits, "discriminant": discriminant, "a": a, "b": b}
    derivation = Derivation(recipe, spelled | {"from": first, "to": last})
    found = derivation.run(curve_lab.writable_folder(out), factor_seconds, say)
    curve, entry = curve_lab.describe_derived(found, derivation)
    # Print the curve first, so that a failure to write it does not lose a long search.
    if json:
        print_json(entry)
    else:
        _print_numbers(found)
    path = curve_lab.write_curve_file(entry, out, curve.name)
    if derivation.checkpoint:
        derivation.checkpoint.discard()
    known = curve_lab.built_in_name(curve)
    say(f"Wrote {path}" + (f", which is the built-in {known}" if known else ""))


def _print_numbers(found: Curve | EdwardsCurve) -> None:
    if isinstance(found, EdwardsCurve):
        equation, coefficients = "-x^2 + y^2 = 1 + d x^2 y^2", {"d": found.d}
    else:
        equation = "y^2 = x^3 + ax + b"
        coefficients = {"a": found.signed(found.a), "b": found.signed(found.b)}
    group = {"n": found.n, "h": found.h, "gx": found.gx, "gy": found.gy}
    numbers = {"p": found.p} | coefficients | group
    print_table(["", equation], ([key, str(value)] for key, value in numbers.items()))
