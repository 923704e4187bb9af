"""Converts between the catalogue's curves, in hex, and the curve lab's, and saves derived ones."""

import itertools
import json
import os
import tempfile
from pathlib import Path

from curvecall_curves import Curve as LabCurve
from curvecall_curves import Derivation, EdwardsCurve

from .._common.errors import BadInput
from .._experiment.curves import flat, parse_curves
from .._jvm.catalogue import Curve, catalogue

FOLDER = Path("results", "curves")
NUMBERS = ("p", "a", "b", "n", "h", "gx", "gy")


def to_lab(curve: Curve) -> LabCurve:
    p, a, b, n, h, gx, gy = (int(getattr(curve, key), 16) for key in NUMBERS)
    return LabCurve(p, a, b, n, h, gx, gy, binary=curve.field == "binary")


def describe_derived(
    curve: LabCurve | EdwardsCurve, derivation: Derivation
) -> tuple[Curve, dict[str, object]]:
    """The curve in Weierstrass form, and the contents of its curve file."""
    name = derivation.name_for(curve)
    origin: dict[str, object] = {"derived_by": derivation.command}
    entry: dict[str, object]
    if isinstance(curve, EdwardsCurve):
        origin["edwards"] = {key: f"{getattr(curve, key):x}" for key in ("d", "gx", "gy")}
        entry = {
            "form": "TwistedEdwards",
            "field": {"type": "Prime", "p": hex(curve.p), "bits": curve.p.bit_length()},
            "params": {"a": {"raw": hex(curve.p - 1)}, "d": {"raw": hex(curve.d)}},
            "generator": {"x": {"raw": hex(curve.gx)}, "y": {"raw": hex(curve.gy)}},
            "order": hex(curve.n),
            "cofactor": hex(curve.h),
        }
    else:
        entry = {key: f"{getattr(curve, key):x}" for key in NUMBERS}
    (parsed,) = parse_curves(json.dumps({"name": name} | entry).encode(), name)
    return parsed, flat(parsed) | origin


def built_in_name(curve: Curve) -> str | None:
    """Compares the numbers, since a file may give its curve any name."""
    numbers = to_lab(curve)
    return next((each.name for each in catalogue().curves if to_lab(each) == numbers), None)


def writable_folder(out: Path | None) -> Path:
    """Checks, before a long search, that its curve file can be written."""
    if out and os.path.lexists(out):
        raise BadInput(f"{out} exists, and a curve file is never overwritten")
    folder = out.parent if out else FOLDER
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise BadInput(f"cannot write in {folder}: {error.strerror}") from None
    return folder


def write_curve_file(entry: dict[str, object], out: Path | None, name: str) -> Path:
    for attempt in itertools.count(1):
        path = out or FOLDER / f"{name}{f'-{attempt}' if attempt > 1 else ''}.json"
        try:
            with path.open("x", encoding="utf-8") as file:
                print(json.dumps(entry, indent=2), file=file)
            break
        except FileExistsError:
            if out:
                raise
    return path
