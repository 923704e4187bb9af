"""The claims about curves' parameters, which the curve lab settles."""

from collections.abc import Callable, Iterator
from functools import cache, partial

from curvecall_curves import (
    RIGIDITY,
    Audit,
    Curve,
    LabInputError,
    audit,
    ew_search,
    nums_search,
    require_gp,
    run_search,
)

from ..._common.console import say
from ..._jvm.catalogue import catalogue
from ..curve_lab import to_lab
from .claims import Claim, exact, unmeasured
from .effort import Effort

_TABLE_3 = "Table 3"
_NUMS = "The slide of parameters"
_NUMS_PRIMES = {256: 189, 384: 317, 512: 569}  # 2^bits less this
_NUMS_COEFFICIENTS = {256: (152961, 15342), 384: (-34568, 333194), 512: (121243, 637608)}


def table_3(effort: Effort) -> Iterator[Claim]:
    for name, twist in (("EW256357", "yes"), ("P-256", "no")):
        audited = cache(partial(_audit, name))
        rows: list[tuple[str, str, Callable[[Audit], str | None]]] = [
            ("the cost of Pollard's rho", "2^127.8", _rho_cost),
            ("is safe from transfers", "yes", _safe_from_transfers),
            ("has a CM discriminant over 2^100", "yes", partial(_passes, "cm_discriminant")),
            ("has a twist of prime order", twist, partial(_passes, "twist_order_prime")),
        ]
        for text, published, read in rows:
            yield _by_lab(_TABLE_3, f"{name}: {text}", published, partial(_read, audited, read))
    claim, published = "EW256357 is rigid: its recipe gives this curve and no earlier one", "yes"
    if effort.searches:
        yield _by_lab(_TABLE_3, claim, published, _search_finds_ew256357)
    else:
        yield unmeasured(_TABLE_3, claim, published, "--quick leaves out the search.")
    why = "Nothing computed from a curve shows how its seed was chosen."
    yield unmeasured(_TABLE_3, "P-256 could have been manipulated", "yes", why)


def nums_parameters() -> Iterator[Claim]:
    for bits, below in _NUMS_PRIMES.items():
        claim = f"The largest {bits}-bit prime that is 3 mod 4"
        yield _by_lab(_NUMS, claim, f"2^{bits} - {below}", partial(_nums_prime, bits))
        for form, cofactor in (("d1", 1), ("t1", 4)):
            name = f"numsp{bits}{form}"
            # What is claimed needs no hard factoring.
            audited = cache(partial(_audit, name, factor_seconds=1))
            orders = "4 times a prime" if cofactor > 1 else "prime"
            rows: list[tuple[str, Callable[[Audit], str | None]]] = [
                (f"its order and its twist's are {orders}", partial(_twist_secure, cofactor)),
                ("its order is the smaller of the two", _is_the_smaller),
            ]
            for text, read in rows:
                yield _by_lab(_NUMS, f"{name}: {text}", "yes", partial(_read, audited, read))
        b, d = _NUMS_COEFFICIENTS[bits]
        command = f"curve derive {RIGIDITY[f'numsp{bits}d1'].derive_options}"
        why = f"The searches are too long for this command. `{command}` runs the first."
        claim = f"No smaller coefficient fits at {bits} bits"
        yield unmeasured(_NUMS, claim, f"b = {b}, d = {d}", why)


def _by_lab(source: str, claim: str, published: str, find: Callable[[], str | None]) -> Claim:
    try:
        require_gp()
    except LabInputError as missing:
        return unmeasured(source, claim, published, str(missing))
    if (found := find()) is None:
        return unmeasured(source, claim, published, "The audit did not settle this in time.")
    return exact(source, claim, published, found)


def _curve(name: str) -> Curve:
    return to_lab(catalogue().curve(name))


def _audit(name: str, **limits: int) -> Audit:
    say(f"auditing {name}")
    return audit(_curve(name), **limits)


def _read(audited: Callable[[], Audit], read: Callable[[Audit], str | None]) -> str | None:
    return read(audited())


def _yes(truth: bool) -> str:
    return "yes" if truth else "no"


def _passes(check: str, found: Audit) -> str | None:
    return {"pass": "yes", "fail": "no"}.get(found.checks[check].verdict)


def _rho_cost(found: Audit) -> str | None:
    return None if found.rho_bits is None else f"2^{found.rho_bits:.1f}"


def _safe_from_transfers(found: Audit) -> str | None:
    checks = ("additive_transfer", "multiplicative_transfer", "embedding_degree")
    answers = {_passes(check, found) for check in checks}
    return "no" if "no" in answers else None if None in answers else "yes"


def _twist_secure(cofactor: int, found: Audit) -> str | None:
    if found.order is None or found.twist_order is None:
        return None
    twist = found.factors["twist_order"]
    if not twist.complete:
        return None
    own_cofactor = found.checks["order"].detail == f"cofactor {cofactor}"
    twist_cofactor = found.twist_order == cofactor * max(twist.primes)
    return _yes(not found.failures and own_cofactor and twist_cofactor)


def _is_the_smaller(found: Audit) -> str | None:
    return None if found.trace is None else _yes(found.trace > 0)


def _nums_prime(bits: int) -> str:
    return f"2^{bits} - {2**bits - nums_search(bits, edwards=False).p}"


def _search_finds_ew256357() -> str:
    curve = _curve("EW256357")
    say(f"searching b from 1 to {curve.b}, which takes minutes")
    return _yes(run_search(ew_search(curve.p, last=curve.b)) == curve)
