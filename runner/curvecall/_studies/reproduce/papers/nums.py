"""LaMacchia and Costello: the NUMS curves' parameters, and their speed."""

from collections.abc import Iterator
from pathlib import Path

from ..claims import LESS, SAME, Claim, about, estimated
from ..interleaved import PaperCase, time_cases
from ..sampling import Sampling
from .properties import nums_parameters

_OPS = {
    "multiply-base": "fixed-base multiplication",
    "multiply": "variable-base multiplication",
    "ecdhe": "ECDHE",
}
_WEIERSTRASS = ("numsp256d1", "tuned")
_EDWARDS = ("numsp256t1", "edwards")
_P256 = ("P-256", "tuned")

# In thousands of cycles, for each operation. P-256's figure is Gueron and Krasnov's.
_CYCLES = {
    "numsp256d1": (107, 270, 379),
    "numsp256t1": (82, 216, 300),
    "numsp384d1": (252, 714, 968),
    "numsp512d1": (488, 1504, 1993),
}
_P256_ECDHE_CYCLES = 490


def claims(sampling: Sampling, _: Path) -> Iterator[Claim]:
    yield from nums_parameters()
    yield from _at_256_bits(sampling)
    yield from _larger_fields(sampling)


def _at_256_bits(sampling: Sampling) -> Iterator[Claim]:
    source = "The slides of benchmarks, on the tuned field"
    cases = [PaperCase(op, *form) for op in _OPS for form in (_WEIERSTRASS, _EDWARDS)]
    times = time_cases(source, [*cases, PaperCase("ecdhe", *_P256)], sampling)
    for i, (op, name) in enumerate(_OPS.items()):
        published = _CYCLES[_EDWARDS[0]][i] / _CYCLES[_WEIERSTRASS[0]][i]
        found = times.ratio(PaperCase(op, *_EDWARDS), PaperCase(op, *_WEIERSTRASS))
        claim = f"Edwards is faster than Weierstrass in {name}"
        yield estimated(source, claim, published, found, LESS)
    for form in (_WEIERSTRASS, _EDWARDS):
        curve, ecdhe = form[0], PaperCase("ecdhe", *form)
        fixed, variable, both = _CYCLES[curve]
        found = times.ratio(ecdhe, PaperCase("ecdhe", *_P256))
        claim = f"ECDHE is faster on {curve} than on P-256"
        yield estimated(source, claim, both / _P256_ECDHE_CYCLES, found, LESS)
        found = times.ratio(PaperCase("multiply-base", *form), PaperCase("multiply", *form))
        claim = f"On {curve}, a fixed base is faster than a variable one"
        yield estimated(source, claim, fixed / variable, found, LESS)
        claim = f"On {curve}, a fixed base's time over a variable one's is near the slides'"
        yield estimated(source, claim, fixed / variable, found, about(fixed / variable))
        found = times.ratio(ecdhe, PaperCase("multiply-base+multiply", *form))
        claim = f"On {curve}, ECDHE costs one multiplication of each kind"
        yield estimated(source, claim, both / (fixed + variable), found, SAME)


def _larger_fields(sampling: Sampling) -> Iterator[Claim]:
    source = "The slides of benchmarks, on generic"
    base, *larger = curves = [name for name in _CYCLES if name.endswith("d1")]
    cases = [PaperCase(op, name, "generic") for op in _OPS for name in curves]
    times = time_cases(source, cases, sampling)
    for curve in larger:
        for i, (op, name) in enumerate(_OPS.items()):
            published = _CYCLES[curve][i] / _CYCLES[base][i]
            found = times.ratio(PaperCase(op, curve, "generic"), PaperCase(op, base, "generic"))
            claim = f"The cost of {name} on {curve} against {base}"
            yield estimated(source, claim, published, found, about(published))
