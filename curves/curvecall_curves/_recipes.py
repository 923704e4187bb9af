"""The papers' ways of making a curve, and the completion of a bare equation."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from ._curve import MAX_FIELD_BITS, MIN_PRIME, Curve, EdwardsCurve
from ._errors import LabFailure, LabInputError
from ._factoring import DEFAULT_FACTOR_SECONDS, ToFactor, factor_all
from ._gp import Gp, start_gp
from ._search import first_hit

MIN_NUMS_BITS = 8
MAX_DISCRIMINANT = 10**7  # the class polynomial grows about as fast as the discriminant
_EDWARDS_COFACTOR = 4
_CM_FIRST_X = 2  # the article's base point has x = 2, and that picks its curve among equals


@dataclass(frozen=True)
class Search:
    """A recipe that counts a coefficient up from `first` to `last`, both included."""

    recipe: Literal["ew", "nums", "nums-edwards"]
    p: int
    first: int
    last: int

    @property
    def coefficient(self) -> str:
        return {"ew": "b", "nums": "|b|", "nums-edwards": "d"}[self.recipe]


def ew_search(p: int, first: int | None = None, last: int | None = None) -> Search:
    _require_prime(p)
    return Search("ew", p, *_bounds(p, first, last))


def nums_search(
    bits: int, edwards: bool, first: int | None = None, last: int | None = None
) -> Search:
    if not MIN_NUMS_BITS <= bits <= MAX_FIELD_BITS:
        raise LabInputError(f"the field must have {MIN_NUMS_BITS} to {MAX_FIELD_BITS} bits")
    with start_gp() as gp:
        p = gp.ask("nums_prime", bits)
    return Search("nums-edwards" if edwards else "nums", p, *_bounds(p, first, last))


def run_search(
    search: Search, on_progress: Callable[[int], None] = lambda _: None
) -> Curve | EdwardsCurve | None:
    """None if no coefficient in the range fits."""
    p, edwards = search.p, search.recipe == "nums-edwards"
    function = "search_edwards" if edwards else "search_weierstrass"
    hit = first_hit(function, p, search.first, search.last, on_progress)
    if hit is None:
        return None
    coefficient, order = hit
    with start_gp() as gp:
        if edwards:
            n = order // _EDWARDS_COFACTOR
            point = gp.ask("edwards_base_point", p, coefficient, n)
            if not point:
                raise LabFailure(f"d = {coefficient} fits, but no smaller root has order {n}")
            return EdwardsCurve(p, coefficient, n, _EDWARDS_COFACTOR, *point)
        if search.recipe == "nums" and order > p + 1:
            # As p = 3 mod 4, -b gives the twist.
            coefficient, order = p - coefficient, 2 * p + 2 - order
        return _with_base_point(gp, p, p - 3, coefficient, order, 1)


def derive_cm(p: int, discriminant: int) -> Curve:
    """The Dr. Dobb's recipe. 1318, -1318 and -5272 all name the discriminant -4 x 1318."""
    size = abs(discriminant)
    size *= 1 if size % 4 in (0, 3) else 4
    if not 0 < size <= MAX_DISCRIMINANT:
        raise LabInputError(f"the discriminant, {-size}, must be from -3 to -{MAX_DISCRIMINANT}")
    _require_prime(p)
    with start_gp() as gp:
        # A trace of 0 belongs to supersingular curves.
        orders = [order for order in gp.ask("cm_orders", p, -size) if order != p + 1]
        if not orders:
            raise LabFailure(f"no ordinary curve over this field has discriminant {-size}")
        factored = zip(factor_all([ToFactor(order) for order in orders], 0), orders, strict=True)
        groups = [(max(factors.primes), order) for factors, order in factored if factors.complete]
        if not groups:
            raise LabFailure(
                f"with discriminant {-size}, no order is a prime times small factors: try another"
            )
        n, order = max(groups, key=lambda group: (group[0], -group[1]))
        curves = [
            _with_base_point(gp, p, a, b, n, order // n, _CM_FIRST_X)
            for a, b in gp.ask("cm_equations", p, -size, n, order // n)
        ]
    return min(curves, key=lambda curve: (curve.gx, curve.b))


def complete(p: int, a: int, b: int, factor_seconds: int = DEFAULT_FACTOR_SECONDS) -> Curve:
    """y^2 = x^3 + ax + b, with its largest subgroup of prime order."""
    _require_prime(p)
    a, b = a % p, b % p
    with start_gp() as gp:
        if not gp.ask("is_nonsingular", False, p, a, b):
            raise LabInputError("the equation is singular: 4a^3 + 27b^2 is 0 modulo p")
        order = gp.ask("count_points", p, a, b)
        (factors,) = factor_all([ToFactor(order)], factor_seconds)
        if not factors.complete:
            raise LabFailure(
                f"the curve has {order} points, which was not factored in {factor_seconds} s: "
                "allow more with --factor-seconds"
            )
        n = max(factors.primes)
        return _with_base_point(gp, p, a, b, n, order // n)


def _with_base_point(gp: Gp, p: int, a: int, b: int, n: int, h: int, first_x: int = 1) -> Curve:
    return Curve(p, a, b, n, h, *gp.ask("base_point", p, a, b, n, h, first_x))


def _require_prime(p: int) -> None:
    if p < MIN_PRIME:
        raise LabInputError(f"p must be a prime of at least {MIN_PRIME}")
    if p.bit_length() > MAX_FIELD_BITS:
        raise LabInputError(f"p has {p.bit_length()} bits, over the limit of {MAX_FIELD_BITS}")
    with start_gp() as gp:
        if not gp.ask("isprime", p):
            raise LabInputError("p is not prime")


def _bounds(p: int, first: int | None, last: int | None) -> tuple[int, int]:
    first = 1 if first is None else first
    if not 1 <= first < p:
        raise LabInputError("a search must start from 1 to p - 1")
    if last is not None and last < first:
        raise LabInputError(f"the range from {first} to {last} is empty")
    return first, p - 1 if last is None else min(last, p - 1)
