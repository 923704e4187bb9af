import random
from dataclasses import replace
from math import log2

import brute_force as slow
import pytest

from curvecall_curves import _factoring
from curvecall_curves._audit import audit
from curvecall_curves._curve import Curve
from curvecall_curves._errors import LabFailure
from curvecall_curves._factoring import Factors, ToFactor, factor_all
from curvecall_curves._gp import start_gp
from curvecall_curves._recipes import complete, derive_cm

P = 2**256 - 357
N = 115792089237316195423570985008687907852793585971461506558239498229566154872651
GY = 1013946800587930341723475908064252010751764830026381060949833265392864829636
EW = Curve(P, -3, 5029, N, 1, 1, GY)
K163 = Curve(
    p=2**163 + 0xC9,
    a=1,
    b=1,
    n=0x4000000000000000000020108A2E0CC0D99F8A5EF,
    h=2,
    gx=0x2FE13C0537BBC11ACAA07D793DE4E6D5E5C94EEE8,
    gy=0x289070FB05D38FF58321F2E800536D538CCDAA3D9,
    binary=True,
)
MERSENNE_89, MERSENNE_107, MERSENNE_521 = 2**89 - 1, 2**107 - 1, 2**521 - 1


def verdicts(found):
    return {name: check.verdict for name, check in found.checks.items()}


@pytest.mark.parametrize(
    ("change", "check"),
    [
        ({"p": 2**1279 - 1}, "field_size"),
        ({"p": 3}, "field_size"),
        ({"p": -P}, "field_size"),
        ({"p": P + 2}, "p_prime"),
        ({"b": 2}, "nonsingular"),
        ({"gy": GY + 1}, "base_point"),
        ({"gx": 1 + P}, "base_point"),
        ({"h": 2}, "order"),
        ({"h": 0}, "order"),
        ({"n": 2 * P + 2 - N}, "order"),  # the twist's: prime, and within Hasse's bound
        ({"n": 2**100_000 + 1}, "order"),
    ],
)
@pytest.mark.slow
def test_one_wrong_number_fails_its_check(change, check):
    assert audit(replace(EW, **change), 0).failures == [check]


@pytest.mark.slow
def test_a_composite_n():
    curve = derive_cm(2**255 + 95, 1318)
    assert audit(replace(curve, n=2 * curve.n, h=1), 0).failures == ["n_prime"]


def test_an_anomalous_curve():
    with start_gp() as gp:
        # 4p = 1 + 11 v^2 gives a trace of 1 or -1.
        candidates = ((1 + 11 * v * v) // 4 for v in range(2**110 + 1, 2**111, 2))
        p = next(p for p in candidates if gp.ask("ispseudoprime", p))
    assert audit(derive_cm(p, 11), 0).failures == ["additive_transfer"]


def test_a_pairing_friendly_curve():
    u = 4965661367192848881  # of the Barreto-Naehrig curve alt_bn128
    p = 36 * u**4 + 36 * u**3 + 24 * u**2 + 6 * u + 1
    found = audit(Curve(p, 0, 3, p - 6 * u**2, 1, 1, 2), 0)
    assert found.failures == ["multiplicative_transfer"]
    assert (found.embedding_degree, found.cm_discriminant) == (12, -3)
    assert verdicts(found)["embedding_degree"] == "fail"


def test_a_small_curve():
    assert audit(complete(2**64 - 59, 1, 7)).failures == ["rho"]


@pytest.mark.slow
def test_what_is_not_factored_is_unknown():
    found = audit(complete(P, -3, 3594), 0)
    assert not found.failures
    assert verdicts(found)["twist_order_prime"] == "fail"
    for check in ("cm_discriminant", "embedding_degree", "twist_rho"):
        assert verdicts(found)[check] == "unknown"
    assert found.cm_discriminant_bits is found.twist_rho_bits is found.embedding_degree is None


@pytest.mark.slow
def test_a_binary_curve():
    found = audit(K163)
    assert found.failures == ["rho"]
    assert found.cm_discriminant == -7  # as on every Koblitz curve
    assert verdicts(found)["ladder"] == "unknown"
    for change, check in [
        ({"p": 2**163 + 1}, "p_prime"),
        ({"b": 0}, "nonsingular"),
        ({"gy": 1}, "base_point"),
        ({"h": 4}, "order"),
    ]:
        assert set(audit(replace(K163, **change), 0).failures) - {"rho"} == {check}


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(24))
def test_small_curves_match_brute_force(seed):
    choices = random.Random(seed)
    p = choices.choice([101, 103, 211, 257])
    a = choices.randrange(p)
    b = choices.choice([b for b in range(1, p) if not slow.is_singular(p, a, b)])
    points = slow.points(p, a, b)
    orders = [slow.point_order(p, a, point) for point in points]
    order = len(points) + 1
    n, twist = slow.prime_factors(order)[-1], 2 * p + 2 - order
    found = audit(Curve(p, a, b, n, order // n, *points[orders.index(n)]))

    assert (found.order, found.twist_order) == (order, twist)
    assert found.cm_discriminant == slow.fundamental_discriminant(p, order)
    assert found.embedding_degree == next((k for k in range(1, n) if pow(p, k, n) == 1), None)
    assert found.twist_rho_bits == pytest.approx(log2(0.886 * slow.prime_factors(twist)[-1] ** 0.5))
    # B y^2 = x^3 + A x^2 + x in short form, with s = 1/B.
    montgomery = any(
        (3 * a - (3 - big_a**2) * s**2) % p == 0 == (27 * b - (2 * big_a**3 - 9 * big_a) * s**3) % p
        for big_a in range(p)
        for s in range(1, p)
    )
    expected = {
        "order": True,
        "twist_order_prime": slow.is_prime(twist),
        "ladder": montgomery,
        "completeness": (orders.count(2), orders.count(4)) == (1, 2),
        "indistinguishability": order % 2 == 0,
    }
    assert {name: verdicts(found)[name] == "pass" for name in expected} == expected


@pytest.mark.slow
def test_factoring_keeps_what_it_found_when_time_runs_out():
    hard = MERSENNE_521 * (2**607 - 1)
    (factors,) = factor_all([ToFactor(12 * (2**21 + 17) * (2**24 + 43) * hard)], 2)
    assert factors == Factors({2: 2, 3: 1, 2**21 + 17: 1, 2**24 + 43: 1}, hard)


def test_stored_primes_are_checked(monkeypatch):
    composite = MERSENNE_89 * MERSENNE_107
    number = composite * MERSENNE_521
    monkeypatch.setattr(_factoring, "_stored_primes", lambda: [composite, 2**127 - 1])
    assert factor_all([ToFactor(number)], 0) == [Factors({}, number)]
    monkeypatch.setattr(_factoring, "_stored_primes", lambda: [MERSENNE_89, MERSENNE_107])
    assert factor_all([ToFactor(number)], 0)[0].complete


def test_gp_takes_only_integers_and_reports_its_errors():
    with start_gp() as gp:
        with pytest.raises(ValueError, match="format code"):
            gp.ask("isprime", "7")
        with pytest.raises(LabFailure, match="impossible inverse"):
            gp.ask("Mod", 1, 0)
