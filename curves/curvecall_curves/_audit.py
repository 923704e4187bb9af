"""Checks a curve's claims, and the SafeCurves criteria of Bernstein and Lange."""

from dataclasses import replace
from math import isqrt, log2, prod

from ._curve import MAX_FIELD_BITS, MIN_PRIME, Curve
from ._factoring import DEFAULT_FACTOR_SECONDS, Factors, ToFactor, factor_all
from ._findings import Audit
from ._gp import Gp, start_gp

_SAFE_BITS = 100
_SMALL_DEGREE = 100
_MAX_DEGREE_INDEX = 100  # SafeCurves wants an embedding degree of (n - 1) / 100 or more
_MIN_COUNT_SECONDS = 30
_OUT_OF_TIME = "not factored in time"
_SHOWN_IN_FULL = 10**9


def audit(curve: Curve, factor_seconds: int = DEFAULT_FACTOR_SECONDS) -> Audit:
    """Accepts invalid curves too. A check that depends on a failed one stays unknown."""
    found = Audit()
    large_enough = curve.p >= (4 if curve.binary else MIN_PRIME)
    fits = large_enough and curve.field_bits <= MAX_FIELD_BITS
    if not found.settle("field_size", fits, f"{max(curve.field_bits, 0)} bits"):
        return found
    if not curve.binary:
        curve = replace(curve, a=curve.a % curve.p, b=curve.b % curve.p)
    with start_gp() as gp:
        if not _check_equation(found, gp, curve):
            return found
        n_is_prime = _check_group(found, gp, curve, max(factor_seconds, _MIN_COUNT_SECONDS))
        _check_forms(found, gp, curve)
    # The cost of attacking a group of order n says nothing if the curve has no such group.
    has_group = n_is_prime and found.order is not None and found.order % curve.n == 0
    if has_group:
        _check_attacks(found, curve)
    if found.order is not None:
        _check_by_factoring(found, curve, found.order, has_group, factor_seconds)
    return found


def _equation(curve: Curve) -> tuple[int, int, int, int]:
    return curve.binary, curve.p, curve.a, curve.b


def _in_field(curve: Curve, *values: int) -> bool:
    return all(0 <= value < curve.field_order for value in values)


def _check_equation(found: Audit, gp: Gp, curve: Curve) -> bool:
    is_field = bool(gp.ask("is_field", curve.binary, curve.p))
    polynomial = "irreducible polynomial" if is_field else "reducible polynomial"
    if not found.settle("p_prime", is_field, polynomial if curve.binary else ""):
        return False
    if not _in_field(curve, curve.a, curve.b):
        return found.settle("nonsingular", False, "a or b is outside the field")
    return found.settle("nonsingular", bool(gp.ask("is_nonsingular", *_equation(curve))))


def _check_group(found: Audit, gp: Gp, curve: Curve, count_seconds: int) -> bool:
    """Finds the true order if it can. Returns whether n is prime."""
    q, n = curve.field_order, curve.n
    reach = isqrt(4 * q)  # Hasse: the order is within this of q + 1
    possible = 1 < n <= q + 1 + reach
    n_is_prime = possible and bool(gp.ask("isprime", n))
    if n <= q + 1 + reach:
        found.settle("n_prime", n_is_prime, f"{n.bit_length()} bits")
    else:
        found.leave_open("n_prime", "too large for the field")

    on_curve = ng_is_identity = False
    if _in_field(curve, curve.gx, curve.gy):
        on_curve, ng_is_identity = gp.ask(
            "point_facts", *_equation(curve), curve.gx, curve.gy, n if possible else 1
        )
    found.settle("base_point", on_curve, "" if on_curve else "not on the curve")

    if n_is_prime and ng_is_identity and n > 2 * reach:
        # n divides the order, and Hasse's interval is too short for two multiples of it.
        found.order = (q + 1 + reach) // n * n
    else:
        found.order = gp.ask("count_within", *_equation(curve), count_seconds) or None

    claimed = n * curve.h
    if on_curve and not ng_is_identity:
        found.settle("order", False, "nG is not the identity")
    elif not possible or abs(claimed - q - 1) > reach or found.order not in (None, claimed):
        found.settle("order", False, "the curve does not have hn points")
    elif found.order is None:
        found.leave_open("order", "not counted in time")
    else:
        found.settle("order", True, f"cofactor {_short(curve.h)}")
    return n_is_prime


def _check_forms(found: Audit, gp: Gp, curve: Curve) -> None:
    if curve.binary:
        for name in ("ladder", "completeness", "indistinguishability"):
            found.leave_open(name, "defined for prime fields")
        return
    of_order_two, montgomery = gp.ask("two_torsion", curve.p, curve.a, curve.b)
    found.settle("ladder", montgomery, "Montgomery" if montgomery else "no Montgomery form")
    # With one point of order 2, a Montgomery form is the same as a point of order 4.
    edwards = of_order_two == 1 and montgomery
    found.settle("completeness", edwards, "Edwards" if edwards else "no complete Edwards form")
    encodes = of_order_two > 0 and curve.b != 0
    found.settle("indistinguishability", encodes, "Elligator 2" if encodes else "no Elligator 2")


def _check_attacks(found: Audit, curve: Curve) -> None:
    q, n = curve.field_order, curve.n
    found.rho_bits = _rho_bits(n)
    found.settle("rho", found.rho_bits >= _SAFE_BITS, f"2^{found.rho_bits:.1f}")
    if not found.settle("additive_transfer", q % n != 0, "" if q % n else "anomalous"):
        found.settle("multiplicative_transfer", True, "no embedding")
        found.leave_open("embedding_degree", "no embedding")
        return
    degree = next((k for k in range(1, _SMALL_DEGREE + 1) if pow(q, k, n) == 1), None)
    found.embedding_degree = degree
    found.settle(
        "multiplicative_transfer", degree is None, f"degree {degree or f'over {_SMALL_DEGREE}'}"
    )


def _check_by_factoring(
    found: Audit, curve: Curve, order: int, has_group: bool, seconds: int
) -> None:
    q = curve.field_order
    found.trace = trace = q + 1 - order
    found.twist_order = q + 1 + trace
    tasks = {
        "twist_order": ToFactor(found.twist_order),
        "frobenius_discriminant": ToFactor(4 * q - trace**2, up_to_squares=True),
    }
    if has_group and q % curve.n:
        tasks["n_minus_1"] = ToFactor(curve.n - 1)
    found.factors = dict(zip(tasks, factor_all(list(tasks.values()), seconds), strict=True))
    _check_twist(found, found.factors["twist_order"])
    _check_discriminant(found, found.factors["frobenius_discriminant"])
    if "n_minus_1" in tasks:
        _check_embedding_degree(found, q, curve.n, found.factors["n_minus_1"])


def _check_twist(found: Audit, factors: Factors) -> None:
    found.twist_order_prime = is_prime = found.twist_order in factors.primes
    parts = [
        (str(prime) if prime < _SHOWN_IN_FULL else f"p{prime.bit_length()}")
        + (f"^{exponent}" if exponent > 1 else "")
        for prime, exponent in sorted(factors.primes.items())
    ] + ([] if factors.complete else [f"c{factors.rest.bit_length()}"])
    found.settle("twist_order_prime", is_prime, "" if is_prime else " x ".join(parts))
    if factors.complete:
        found.twist_rho_bits = bits = _rho_bits(max(factors.primes, default=1))
        found.settle("twist_rho", bits >= _SAFE_BITS, f"2^{bits:.1f}")
    elif (bound := _rho_bits(max([*factors.primes, factors.rest]))) < _SAFE_BITS:
        found.settle("twist_rho", False, f"at most 2^{bound:.1f}")
    else:
        found.leave_open("twist_rho", _OUT_OF_TIME)


def _check_discriminant(found: Audit, factors: Factors) -> None:
    """Algorithm 2 of the EW256357 paper, given the factors of 4q - t^2."""
    if isqrt(factors.rest) ** 2 != factors.rest:
        found.leave_open("cm_discriminant", _OUT_OF_TIME)
        return
    squarefree = -prod(prime for prime, exponent in factors.primes.items() if exponent % 2)
    found.cm_discriminant = value = squarefree if squarefree % 4 == 1 else 4 * squarefree
    found.cm_discriminant_bits = log2(-value)
    found.settle("cm_discriminant", -value > 2**_SAFE_BITS, f"-{_short(-value)}")


def _check_embedding_degree(found: Audit, q: int, n: int, factors: Factors) -> None:
    """The degree is the order of q modulo n. Without all factors of n - 1, we find a multiple."""
    multiple = found.embedding_degree or n - 1
    for prime in factors.primes:
        while multiple % prime == 0 and pow(q, multiple // prime, n) == 1:
            multiple //= prime
    index = (n - 1) // multiple
    spelled = "n - 1" if index == 1 else f"(n - 1)/{_short(index)}"
    if factors.complete or found.embedding_degree:
        found.embedding_degree = multiple
        shown = str(multiple) if multiple < _SHOWN_IN_FULL else spelled
        found.settle("embedding_degree", index <= _MAX_DEGREE_INDEX, shown)
    elif index > _MAX_DEGREE_INDEX:
        found.settle("embedding_degree", False, f"at most {spelled}")
    else:
        found.leave_open("embedding_degree", _OUT_OF_TIME)


def _rho_bits(prime: int) -> float:
    return log2(0.886) + log2(prime) / 2


def _short(number: int) -> str:
    return str(number) if number < _SHOWN_IN_FULL else f"2^{log2(number):.1f}"
