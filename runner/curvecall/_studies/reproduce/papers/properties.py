"""The claims about curves' parameters, which the curve lab checks."""

from collections.abc import Iterator

import curvecall_curves as lab

from ...._common.console import say
from ...._jvm.catalogue import catalogue
from ...curve_lab import to_lab
from ..claims import Claim, exact, unmeasured
from ..sampling import Sampling

_TABLE_3 = "Table 3"
_TRANSFERS = ("additive_transfer", "multiplicative_transfer", "embedding_degree")
_NUMS = "The slide of parameters"
# By the field's bits: how far p is below 2^bits, and the coefficients b and d.
_NUMS_CURVES = {256: (189, 152961, 15342), 384: (317, -34568, 333194), 512: (569, 121243, 637608)}


def table_3(sampling: Sampling) -> Iterator[Claim]:
    for name, twist in (("EW256357", "yes"), ("P-256", "no")):
        found = _audit(name)
        rho = None if found.rho_bits is None else f"2^{found.rho_bits:.1f}"
        for text, published, ours in (
            ("the cost of Pollard's rho", "2^127.8", rho),
            ("is safe from transfers", "yes", _passes(found, *_TRANSFERS)),
            ("has a CM discriminant over 2^100", "yes", _passes(found, "cm_discriminant")),
            ("has a twist of prime order", twist, _passes(found, "twist_order_prime")),
        ):
            yield _judged(_TABLE_3, f"{name}: {text}", published, ours)
    claim = "EW256357 is rigid: its recipe gives this curve and no earlier one"
    if sampling.searches:
        yield _judged(_TABLE_3, claim, "yes", None if _why_no_gp() else _search_finds_ew256357())
    else:
        yield unmeasured(_TABLE_3, claim, "yes", "--quick leaves out the search.")
    why = "Nothing computed from a curve shows how its seed was chosen."
    yield unmeasured(_TABLE_3, "P-256 could have been manipulated", "yes", why)


def nums_parameters() -> Iterator[Claim]:
    for bits, (below, b, d) in _NUMS_CURVES.items():
        claim = f"The largest {bits}-bit prime that is 3 mod 4"
        prime = None if _why_no_gp() else f"2^{bits} - {2**bits - lab.nums_search(bits, False).p}"
        yield _judged(_NUMS, claim, f"2^{bits} - {below}", prime)
        for form, cofactor, orders in (("d1", 1, "prime"), ("t1", 4, "4 times a prime")):
            name = f"numsp{bits}{form}"
            found = _audit(name, factor_seconds=1)  # these claims need no hard factoring
            claim = f"{name}: its order and its twist's are {orders}"
            yield _judged(_NUMS, claim, "yes", _twist_secure(found, cofactor))
            smaller = None if found.trace is None else _yes(found.trace > 0)
            yield _judged(_NUMS, f"{name}: its order is the smaller of the two", "yes", smaller)
        command = f"curve derive {lab.RIGIDITY[f'numsp{bits}d1'].derive_options}"
        why = f"The searches are too long for this command. `{command}` runs the first."
        claim = f"No smaller coefficient fits at {bits} bits"
        yield unmeasured(_NUMS, claim, f"b = {b}, d = {d}", why)


def _why_no_gp() -> str | None:
    try:
        lab.require_gp()
    except lab.LabInputError as missing:
        return str(missing)
    return None


def _judged(source: str, claim: str, published: str, ours: str | None) -> Claim:
    if ours is None:
        why = _why_no_gp() or "The audit did not settle this in time."
        return unmeasured(source, claim, published, why)
    return exact(source, claim, published, ours)


def _audit(name: str, **limits: int) -> lab.Audit:
    """Without PARI/GP, every check is unknown."""
    if _why_no_gp():
        return lab.Audit()
    say(f"auditing {name}")
    return lab.audit(to_lab(catalogue().curve(name)), **limits)


def _yes(truth: bool) -> str:
    return "yes" if truth else "no"


def _passes(found: lab.Audit, *checks: str) -> str | None:
    verdicts = {found.checks[check].verdict for check in checks}
    return "no" if "fail" in verdicts else None if "unknown" in verdicts else "yes"


def _twist_secure(found: lab.Audit, cofactor: int) -> str | None:
    twist = found.factors.get("twist_order")
    if twist is None or not twist.complete:
        return None
    own_cofactor = found.checks["order"].detail == f"cofactor {cofactor}"
    twist_cofactor = found.twist_order == cofactor * max(twist.primes)
    return _yes(not found.failures and own_cofactor and twist_cofactor)


def _search_finds_ew256357() -> str:
    curve = to_lab(catalogue().curve("EW256357"))
    say(f"searching b from 1 to {curve.b}, which takes minutes")
    return _yes(lab.run_search(lab.ew_search(curve.p, last=curve.b)) == curve)
