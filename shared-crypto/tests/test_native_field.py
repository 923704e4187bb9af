"""Each copy of the field against Python's integers, on limbs at the bounds that the C argues."""

import random
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from native_code import CURVES, SOURCES, TARGETS, TESTS

pytestmark = pytest.mark.slow
CASES = 4000


@dataclass(frozen=True)
class Copy:
    flags: str
    cpu_needs: str = ""
    lanes: int = 1
    bits: int = 52

    def value(self, limbs):
        return sum(limb << self.bits * i for i, limb in enumerate(limbs))

    def limbs(self, value):
        return [value >> self.bits * i & (1 << self.bits) - 1 for i in range(-(-256 // self.bits))]


COPIES = {
    "portable": Copy(""),
    "twin": Copy("-DIN_LANES", lanes=8),
    "mulx": Copy("-DMULX -mbmi2 -madx -mavx2", "adx", bits=64),
    "ifma": Copy("-DIN_LANES -mavx512f -mavx512ifma", "avx512ifma", lanes=8),
}
# The twin has the logic of the IFMA path, so a CPU that lacks a path leaves no case untested.
_CPU = Path("/proc/cpuinfo").read_text().split() if Path("/proc/cpuinfo").exists() else []
BUILDS = [
    *(("sanitized", name) for name, copy in COPIES.items() if copy.cpu_needs in ["", *_CPU]),
    ("arm64", "portable"),
]


def extreme(draw, low, high):
    """From low to below high."""
    near = draw.choice([0, 0, 1, draw.randrange(1 << 10), draw.randrange(high - low)])
    return draw.choice([low + near, high - 1 - near, min(near, high - 1)])


def element(draw, copy, curve, operation):
    if draw.random() < 0.15:  # near a multiple of p, which the limbs must be able to hold
        most = curve.p - 1 if copy.bits == 64 and curve.name == "P-256" else (1 << 256) - 1
        value = max(draw.randrange(4) * curve.p + draw.randrange(-2, 3), 0)
        return copy.limbs(min(value, most) if copy.bits == 64 else value)
    if copy.bits == 64:
        value = copy.value([extreme(draw, 0, 1 << 64) for _ in range(4)])
        return copy.limbs(value % curve.p if curve.name == "P-256" else value)
    if operation in ("carry", "b-if-zero"):
        return [extreme(draw, 1 - (1 << 60), 1 << 60) for _ in range(5)]
    if copy.lanes > 1:
        return [extreme(draw, 0, 1 << 52) for _ in range(5)]
    top = 53 if curve.name == "P-256" else 56
    return [extreme(draw, 1 - (1 << bits), 1 << bits) for bits in (56, 56, 56, 56, top)]


def within_bounds(copy, curve, operation, limbs):
    if copy.bits == 64:
        return curve.name != "P-256" or copy.value(limbs) < curve.p
    if operation == "carry":
        return all(0 <= limb < 1 << 52 for limb in limbs) and copy.value(limbs) < 3 * curve.p
    if operation in ("multiply", "square"):
        low, high = (0, 1 << 57) if copy.lanes > 1 else (-1 << 53, 1 << 53)
        return all(low <= limb < high for limb in limbs)
    return True


@pytest.mark.parametrize("curve", CURVES, ids=lambda curve: curve.name)
@pytest.mark.parametrize(("target", "name"), BUILDS)
def test_each_operation_is_right_and_within_its_bounds(tmp_path, target, name, curve):
    copy, target, program = COPIES[name], TARGETS[target], tmp_path / "cases"
    flags = ["-Wno-psabi", f"-I{SOURCES}", "-D" + curve.name.replace("-", ""), *copy.flags.split()]
    subprocess.run([*target.cc(), *flags, TESTS / "field_cases.c", "-o", program], check=True)
    p = curve.p
    r = 1 if curve.name == "EW256357" else 1 << (256 if copy.bits == 64 else 260)
    over_r = pow(r, -1, p)
    operations = {
        "multiply": lambda a, b: a * b * over_r,
        "square": lambda a, b: a * a * over_r,
        "add": lambda a, b: a + b,
        "subtract": lambda a, b: a - b,
        "half": lambda a, b: a * (p + 1) // 2,
        "b-if-zero": lambda a, b: a if a % p else b,
    }
    if copy.lanes > 1:
        operations["carry"] = lambda a, b: a
    else:
        operations["invert"] = lambda a, b: r * r * pow(a, -1, p) if a % p else 0
    draw, word = random.Random(1), np.uint64 if copy.bits == 64 else np.int64
    for operation, right in operations.items():
        pairs = [[element(draw, copy, curve, operation) for _ in "ab"] for _ in range(CASES)]
        # In memory, the lanes of one limb lie together.
        memory = np.array(pairs, word).reshape(CASES // copy.lanes, copy.lanes, -1).swapaxes(1, 2)
        written = np.frombuffer(target.run(program, operation, stdin=memory.tobytes()), word)
        results = written.reshape(len(memory), -1, copy.lanes).swapaxes(1, 2).reshape(CASES, -1)
        for pair, limbs in zip(pairs, results.tolist(), strict=True):
            assert copy.value(limbs) % p == right(*map(copy.value, pair)) % p, (operation, pair)
            assert within_bounds(copy, curve, operation, limbs), (operation, pair)
