"""Between the runner's curves, in hex, and the curve lab's, in integers."""

import json

from curvecall_curves._curve import Curve as LabCurve
from curvecall_curves._curve import EdwardsCurve

from .._experiment.curves import parse_curves
from .._jvm.catalogue import Curve, catalogue

_NUMBERS = ("p", "a", "b", "n", "h", "gx", "gy")


def to_lab(curve: Curve) -> LabCurve:
    p, a, b, n, h, gx, gy = (int(getattr(curve, key), 16) for key in _NUMBERS)
    return LabCurve(p, a, b, n, h, gx, gy, binary=curve.field == "binary")


def from_lab(curve: LabCurve | EdwardsCurve, name: str) -> Curve:
    """For a curve over a prime field. An Edwards curve comes back in Weierstrass form."""
    entry: dict[str, object]
    if isinstance(curve, EdwardsCurve):
        entry = {
            "form": "TwistedEdwards",
            "field": {"type": "Prime", "p": hex(curve.p), "bits": curve.p.bit_length()},
            "params": {"a": {"raw": hex(curve.p - 1)}, "d": {"raw": hex(curve.d)}},
            "generator": {"x": {"raw": hex(curve.gx)}, "y": {"raw": hex(curve.gy)}},
            "order": hex(curve.n),
            "cofactor": hex(curve.h),
        }
    else:
        entry = {key: f"{getattr(curve, key):x}" for key in _NUMBERS}
    (parsed,) = parse_curves(json.dumps({"name": name} | entry), name)
    return parsed


def built_in_name(curve: Curve) -> str | None:
    """Goes by the numbers, as a file may call its curve anything."""
    numbers = to_lab(curve)
    fixed = (each for each in catalogue().curves if not each.ephemeral)
    return next((each.name for each in fixed if to_lab(each) == numbers), None)
