import random
import subprocess

import brute_force as slow
import pytest

from curvecall_curves._curve import Curve, EdwardsCurve
from curvecall_curves._derivation import Checkpoint
from curvecall_curves._errors import LabFailure, LabInputError
from curvecall_curves._recipes import complete, derive_cm, ew_search, nums_search, run_search


def twist_secure(p, order, h=1):
    return all(each % h == 0 and slow.is_prime(each // h) for each in (order, 2 * p + 2 - order))


def fitting_b(p):
    return (
        b
        for b in range(1, p)
        if not slow.is_singular(p, -3, b) and twist_secure(p, len(slow.points(p, -3, b)) + 1)
    )


def prime_order_curve(p, b):
    points = slow.points(p, -3, b)
    return Curve(p, p - 3, b, len(points) + 1, 1, *next(each for each in points if each[0]))


def nums_prime(bits):
    return next(p for p in range(2**bits - 1, 0, -1) if p % 4 == 3 and slow.is_prime(p))


@pytest.mark.slow
@pytest.mark.parametrize("p", [5, 7, 11, 13, 101, 251, 1009, 2039, 4093])
def test_ew_matches_brute_force(p):
    b = next(fitting_b(p), None)
    assert run_search(ew_search(p)) == (b and prime_order_curve(p, b))


def test_bounds_are_inclusive_and_progress_never_passes_a_hit():
    p = 2039
    fitting = fitting_b(p)
    first, second = next(fitting), next(fitting)
    assert run_search(ew_search(p, first, first)).b == first
    assert run_search(ew_search(p, first + 1, second - 1)) is None
    frontiers = []
    assert run_search(ew_search(p, first + 1, second), frontiers.append).b == second
    assert frontiers == sorted(frontiers)
    assert first < frontiers[0] <= frontiers[-1] <= second


@pytest.mark.parametrize("bits", range(8, 14))
def test_nums_matches_brute_force(bits):
    p = nums_prime(bits)
    b = next(fitting_b(p))
    smaller = min(prime_order_curve(p, b), prime_order_curve(p, p - b), key=lambda each: each.n)
    assert run_search(nums_search(bits, edwards=False)) == smaller


@pytest.mark.slow
@pytest.mark.parametrize("bits", range(8, 13))
def test_nums_edwards_matches_brute_force(bits):
    p, expected = nums_prime(bits), None
    for d in range(1, p - 1):
        order = slow.edwards_order(p, d)
        if order < p + 1 and twist_secure(p, order, 4):
            point = next(
                (x, y)
                for x, y in slow.edwards_points(p, d)
                if x and 2 * y < p and slow.edwards_has_odd_order(p, d, (x, y), order // 4)
            )
            expected = EdwardsCurve(p, d, order // 4, 4, *point)
            break
    assert run_search(nums_search(bits, edwards=True)) == expected


@pytest.mark.parametrize(
    ("edwards", "model", "wanted"),
    [
        (False, "[-3, c]", "isprime(N) && isprime(T)"),
        (
            True,
            "ellfromeqn(y^2 - x^2 - 1 - c*x^2*y^2)",
            "N < T && N % 4 == 0 && isprime(N/4) && isprime(T/4)",
        ),
    ],
)
@pytest.mark.slow
def test_early_aborts_skip_nothing_that_full_counts_find(edwards, model, wanted):
    search = nums_search(40, edwards)
    script = (
        f"p = {search.p}; for(c = 3, oo, N = ellcard(ellinit({model}, p)); T = 2*p + 2 - N; "
        f"if({wanted}, print(c); break))"
    )
    counted = subprocess.run(["gp", "-qf"], input=script, capture_output=True, text=True).stdout
    found = run_search(search)
    assert (found.d if edwards else min(found.b, found.p - found.b)) == int(counted)


@pytest.mark.parametrize(
    ("p", "discriminant", "fundamental"),
    [(1009, 3, -3), (1009, 1, -4), (1019, -7, -7), (1009, 5, -20), (1117, 23, -23), (1019, 2, -8)],
)
def test_cm_matches_brute_force(p, discriminant, fundamental):
    curve = derive_cm(p, discriminant)
    order = len(slow.points(p, curve.a, curve.b)) + 1
    assert order == curve.n * curve.h
    assert slow.fundamental_discriminant(p, order) == fundamental
    assert (curve.gx, curve.gy) in slow.points(p, curve.a, curve.b)
    assert slow.point_order(p, curve.a, (curve.gx, curve.gy)) == curve.n
    orders = [
        n for n in range(p - 62, p + 65) if slow.fundamental_discriminant(p, n) == fundamental
    ]
    assert curve.n == max(slow.prime_factors(n)[-1] for n in orders)


def test_cm_without_a_curve():
    with pytest.raises(LabFailure, match="no ordinary curve"):
        derive_cm(1019, 4)


@pytest.mark.slow
def test_completion_matches_brute_force():
    choices = random.Random(1)
    drawn = [(p, choices.randrange(p), choices.randrange(1, p)) for p in (5, 7, 11, 97, 499, 1009)]
    # The last three are not cyclic, and one of those has only points of order 2.
    for p, a, b in [*drawn, (7, 0, 2), (5, 1, 0), (31, 0, 11)]:
        if slow.is_singular(p, a, b):
            continue
        curve, points = complete(p, a - p, b), slow.points(p, a, b)
        n = slow.prime_factors(len(points) + 1)[-1]
        assert (curve.a, curve.n, curve.n * curve.h) == (a, n, len(points) + 1)
        good = [point for point in points if slow.point_order(p, a, point) == n]
        assert (curve.gx, curve.gy) in ([(x, y) for x, y in good if x and y][:1] or good)


def test_a_checkpoint_belongs_to_one_search(tmp_path):
    search = ew_search(1009, 5, 500)
    Checkpoint(tmp_path, search).save(77)
    assert Checkpoint(tmp_path, search).remaining() == ew_search(1009, 77, 500)
    for other in (ew_search(1009, 1, 500), ew_search(1013, 5, 500)):
        assert Checkpoint(tmp_path, other).remaining() == other
    for damage in (b"", b"\xff", b"9999"):
        Checkpoint(tmp_path, search).path.write_bytes(damage)
        with pytest.raises(LabInputError, match="damaged"):
            Checkpoint(tmp_path, search).remaining()
