"""Every path of the C code: as built, under sanitizers, on ARM64 and under Valgrind."""

import hashlib
import json
import random
import shutil
import subprocess
from functools import cache
from itertools import cycle

import pytest
from native_code import CURVES, SOURCES, TARGETS, build_group_cases, encoded
from product import ROOT, need, shared

pytestmark = pytest.mark.slow
each_curve = pytest.mark.parametrize("curve", CURVES, ids=lambda curve: curve.name)
each_kind = pytest.mark.parametrize("kind", ["once", "fixed"])

VALID, TOO_LARGE, NOT_ON_CURVE = range(3)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    @cache
    def build(target):
        program = build_group_cases(tmp_path_factory.mktemp(target) / "cases", TARGETS[target])
        return program, [*TARGETS[target].run(program).decode().split(), "twin"]

    return build


def request(batch):
    scalars = b"".join(k.to_bytes(32) for k, _, _ in batch)
    return bytes([len(batch)]) + scalars + b"".join(point for _, point, _ in batch)


def answer(batch):
    """A case's last item is its product, or else its validity."""
    validities = bytes(last if isinstance(last, int) else VALID for _, _, last in batch)
    return validities + b"".join(p if isinstance(last, int) else last for _, p, last in batch)


def in_batches(cases, sizes=(16, 1, 9, 2, 7, 8, 3)):
    sizes = cycle(sizes)
    while cases:
        size = next(sizes)
        yield cases[:size]
        cases = cases[size:]


def check(built, target, curve, kind, batches):
    program, paths = built(target)
    stdin, expected = (b"".join(map(part, batches)) for part in (request, answer))
    assert "portable" in paths
    for path in paths:
        found = TARGETS[target].run(program, curve.name, path, kind, stdin=stdin)
        assert found.hex() == expected.hex(), path


@cache
def hard_cases(curve):
    """Small digits, large digits, and the scalars whose last addition is a doubling."""
    draw = random.Random(1)
    point = curve.times(draw.randrange(curve.n), curve.base)
    scalars = [*range(1, 64), 1 << 255, (1 << 255) - 1, (1 << 256) % curve.n, curve.n // 2]
    # The lanes end by adding the lower 26 digits' sum, (k mod 2^131) - 2^130, to the upper 26's.
    scalars.append(2 * (-curve.n % (1 << 131) - (1 << 130)) % curve.n)
    cases = []
    for k in scalars:
        x, y = curve.times(k, point)
        cases += [(k, encoded(point), encoded((x, y)))]
        cases += [(curve.n - k, encoded(point), encoded((x, curve.p - y)))]
    return cases


def published(curve):
    if curve.name == "EW256357":
        vectors = json.loads(shared("vectors/ew256357.json").read_text())["multiply"]
        return [
            (int(v["k"], 16), bytes.fromhex(v["point"]), bytes.fromhex(v["product"]))
            for v in vectors
        ]
    cases = []
    for vector in json.loads(shared("vectors/nist-ecc-cdh.json").read_text())["P-256"]:
        k, z = int(vector["dIUT"], 16), int(vector["ZIUT"], 16)
        own, peer = ([int(vector[q + c], 16) for c in "xy"] for q in ("QIUT", "QCAVS"))
        y = curve.times(k, tuple(peer))[1]  # NIST gives only x
        cases += [(k, encoded(curve.base), encoded(own)), (k, encoded(peer), encoded((z, y)))]
    return cases


@each_kind
@each_curve
@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("cases", [hard_cases, published])
def test_products_are_right_in_batches_of_any_size(built, cases, target, curve, kind):
    check(built, target, curve, kind, list(in_batches(cases(curve))))


@each_curve
@pytest.mark.parametrize("target", TARGETS)
def test_an_invalid_point_fails_alone_in_any_lane(built, target, curve):
    good = hard_cases(curve)[-8:]
    x, y = curve.base
    bad = [(5, encoded((x, y + 1)), NOT_ON_CURVE), (5, encoded((0, 0)), NOT_ON_CURVE)]
    bad += [(5, encoded((curve.p, y)), TOO_LARGE), (5, encoded((x, curve.p)), TOO_LARGE)]
    batches = [[*good[:lane], bad[lane % 4], *good[lane + 1 :]] for lane in range(8)]
    check(built, target, curve, "once", [*batches, bad, bad[:1], [*bad, good[0]]])


@each_kind
@each_curve
@pytest.mark.parametrize("size", [1, 16])
@pytest.mark.parametrize("target", ["host", "clang"])
def test_the_stack_keeps_nothing_that_depends_on_a_scalar(built, target, curve, kind, size):
    program, paths = built(target)
    draw = random.Random(2)
    cases = [(draw.randrange(1, curve.n), encoded(curve.base), None) for _ in range(3 * size)]
    stdin = b"".join(map(request, in_batches(cases, [size])))
    for path in paths:
        stacks = TARGETS[target].run(program, curve.name, path, kind, "stack", stdin=stdin)
        third = len(stacks) // 3  # the first batch also runs the dynamic linker
        one, other = stacks[third:-third], stacks[-third:]
        assert one.count(0) > 8000
        assert [at for at in range(third) if one[at] != other[at]] == [], path


@each_curve
def test_the_twin_of_the_lanes_equals_portable_on_seeded_cases(built, curve):
    """NativeGroupTest checks portable against the generic engine, but cannot run the twin."""
    program, _ = built("host")
    draw, points = random.Random(3), [product for _, _, product in hard_cases(curve)]
    cases = [(draw.randrange(1, curve.n), draw.choice(points), None) for _ in range(5000)]
    stdin = b"".join(map(request, in_batches(cases, [16])))
    twin, portable = (
        TARGETS["host"].run(program, curve.name, path, "once", stdin=stdin)
        for path in ("twin", "portable")
    )
    assert len(twin) == 66 * len(cases)
    assert hashlib.sha256(twin).hexdigest() == hashlib.sha256(portable).hexdigest()


def valgrind_says(program, curve, path, kind):
    batches = list(in_batches(hard_cases(curve)[-4:], [1, 3]))
    done = subprocess.run(
        [need("valgrind"), "--quiet", program, curve.name, path, kind],
        input=b"".join(map(request, batches)),
        capture_output=True,
        check=True,
    )
    assert done.stdout == b"".join(map(answer, batches))
    return done.stderr.decode()


@each_kind
@each_curve
def test_no_scalar_reaches_a_branch_or_an_address(built, curve, kind):
    program, paths = built("host")
    for path in set(paths) - {"ifma"}:  # Valgrind has no AVX-512, so the twin stands in
        assert valgrind_says(program, curve, path, kind) == "", path


def test_valgrind_finds_a_planted_branch_and_a_planted_index(tmp_path):
    sources = shutil.copytree(SOURCES, tmp_path / SOURCES.relative_to(ROOT))
    shutil.copytree(ROOT / "scripts", tmp_path / "scripts")
    group = (sources / "group.c").read_text()
    for safe, leaking in [
        ("k = u256_choose(even, negated, k);", 'if (even) { __asm__ volatile(""); k = negated; }'),
        ("scan(&entry, row, sizeof entry, INDEX_OF(digit));", "entry = row[INDEX_OF(digit)];"),
    ]:
        assert safe in group
        group = group.replace(safe, leaking)
    (sources / "group.c").write_text(group)
    program = build_group_cases(tmp_path / "cases", TARGETS["host"], tmp_path)
    said = valgrind_says(program, CURVES[0], "portable", "fixed")
    assert "Conditional jump or move depends on uninitialised value" in said
    assert "Use of uninitialised value of size 8" in said
