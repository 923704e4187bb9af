"""The Dr. Dobb's article: ECDSA on its curve. The figures are those of its text."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from .claims import MORE, Claim, Range, about, estimated
from .effort import Effort
from .race import Entrant, Times, race

_SOURCE = "The text on Table 1, for a signature and its verification"
_ENGINES = ("affine", "affine-special", "projective", "projective-special", "generic")
_NO_FASTER = Range(low=0.95)


def claims(effort: Effort, _: Path) -> Iterator[Claim]:
    ops = ("sign", "verify")
    entrants = [Entrant(f"ecdsa-{op}", "cm1318", engine) for op in ops for engine in _ENGINES]
    entrants += [Entrant(op, bits, "dsa") for op in ops for bits in ("1024", "2048")]
    times = race("ECDSA and DSA", entrants, effort)

    def ecdsa(engine: str) -> Times:
        return times.of("ecdsa-sign+ecdsa-verify", "cm1318", engine)

    # The article compares DSA with ECDSA at its fastest.
    textbook = min(_ENGINES[:-1], key=lambda engine: float(np.median(ecdsa(engine))))
    for engine, code in ((textbook, f"textbook {textbook} code"), ("generic", "generic")):
        found = times.ratio(ecdsa(engine), times.of("sign+verify", "1024", "dsa"))
        claim = f"ECDSA on {code} is slower than DSA-1024"
        yield estimated(_SOURCE, claim, "1.25 to 1.8", found, MORE)
        claim = f"ECDSA on {code} is only 25 to 80% slower than DSA-1024"
        yield estimated(_SOURCE, claim, "1.25 to 1.8", found, Range(1.25, 1.8))
        found = times.ratio(ecdsa(engine), times.of("sign+verify", "2048", "dsa"))
        claim = f"ECDSA on {code} is over twice as fast as DSA-2048"
        yield estimated(_SOURCE, claim, "under 0.5", found, Range(high=0.5))
    found = times.ratio(ecdsa("affine"), ecdsa("projective"))
    yield estimated(_SOURCE, "Affine coordinates are slower than projective", 8, found, MORE)
    yield estimated(_SOURCE, "Affine coordinates are eight times as slow", 8, found, about(8))
    for form in ("affine", "projective"):
        found = times.ratio(ecdsa(f"{form}-special"), ecdsa(form))
        claim = f"In {form} coordinates, the special reduction is no faster than the general"
        yield estimated(_SOURCE, claim, "1 or more", found, _NO_FASTER)
