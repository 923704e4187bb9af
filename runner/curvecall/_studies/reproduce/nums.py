"""LaMacchia and Costello: the NUMS curves' parameters, and their speed."""

from collections.abc import Iterator
from pathlib import Path

from .claims import LESS, SAME, Claim, about, estimated
from .effort import Effort
from .properties import nums_parameters
from .race import Entrant, race

_OPS = {
    "multiply-base": "fixed-base multiplication",
    "multiply": "variable-base multiplication",
    "ecdhe": "ECDHE",
}
_WEIERSTRASS = ("numsp256d1", "tuned")
_EDWARDS = ("numsp256t1", "edwards")
_P256 = ("P-256", "tuned")

# In thousands of cycles, for each of the operations. P-256's is Gueron and Krasnov's.
_CYCLES = {
    name: dict(zip(_OPS, cycles, strict=True))
    for name, cycles in {
        "numsp256d1": (107, 270, 379),
        "numsp256t1": (82, 216, 300),
        "numsp384d1": (252, 714, 968),
        "numsp512d1": (488, 1504, 1993),
    }.items()
}
_P256_ECDHE_CYCLES = 490


def claims(effort: Effort, _: Path) -> Iterator[Claim]:
    yield from nums_parameters()
    yield from _at_256_bits(effort)
    yield from _larger_fields(effort)


def _at_256_bits(effort: Effort) -> Iterator[Claim]:
    source = "The slides of benchmarks, on the tuned field"
    entrants = [Entrant(op, *form) for op in _OPS for form in (_WEIERSTRASS, _EDWARDS)]
    times = race(source, [*entrants, Entrant("ecdhe", *_P256)], effort)
    for op, name in _OPS.items():
        published = _CYCLES[_EDWARDS[0]][op] / _CYCLES[_WEIERSTRASS[0]][op]
        found = times.ratio(times.of(op, *_EDWARDS), times.of(op, *_WEIERSTRASS))
        claim = f"Edwards is faster than Weierstrass in {name}"
        yield estimated(source, claim, published, found, LESS)
    for form in (_WEIERSTRASS, _EDWARDS):
        curve, ecdhe = form[0], times.of("ecdhe", *form)
        fixed, variable, both = _CYCLES[curve].values()
        found = times.ratio(ecdhe, times.of("ecdhe", *_P256))
        claim = f"ECDHE is faster on {curve} than on P-256"
        yield estimated(source, claim, both / _P256_ECDHE_CYCLES, found, LESS)
        found = times.ratio(times.of("multiply-base", *form), times.of("multiply", *form))
        claim = f"On {curve}, a fixed base is faster than a variable one"
        yield estimated(source, claim, fixed / variable, found, LESS)
        claim = f"On {curve}, a fixed base's time over a variable one's is near the slides'"
        yield estimated(source, claim, fixed / variable, found, about(fixed / variable))
        found = times.ratio(ecdhe, times.of("multiply-base+multiply", *form))
        claim = f"On {curve}, ECDHE costs one multiplication of each kind"
        yield estimated(source, claim, both / (fixed + variable), found, SAME)


def _larger_fields(effort: Effort) -> Iterator[Claim]:
    source = "The slides of benchmarks, on generic"
    base, *larger = curves = [name for name in _CYCLES if name.endswith("d1")]
    times = race(source, [Entrant(op, name, "generic") for op in _OPS for name in curves], effort)
    for curve in larger:
        for op, name in _OPS.items():
            published = _CYCLES[curve][op] / _CYCLES[base][op]
            found = times.ratio(times.of(op, curve, "generic"), times.of(op, base, "generic"))
            claim = f"The cost of {name} on {curve} against {base}"
            yield estimated(source, claim, published, found, about(published))
