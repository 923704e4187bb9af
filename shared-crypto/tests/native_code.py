"""Builds the C test programs, and knows the right answers by the textbook."""

import json
import os
import subprocess
from dataclasses import dataclass

from product import ROOT, need

SOURCES = ROOT / "shared-crypto/src/main/c"
TESTS = ROOT / "shared-crypto/src/test/c"
_CURVES = ROOT / "shared-crypto/src/main/resources/curvecall/crypto/curve/curves.json"

SANITIZERS = "-O1 -DQUICK_TO_COMPILE= -fsanitize=address,undefined -fno-sanitize-recover=all"


@dataclass(frozen=True)
class Target:
    compiler: str
    flags: str = ""
    emulator: str = ""

    def cc(self):
        return [need(self.compiler), "-Werror", *self.flags.split()]

    def run(self, *command, stdin=b""):
        prefix = [need(self.emulator)] if self.emulator else []
        done = subprocess.run([*prefix, *command], input=stdin, capture_output=True, timeout=600)
        assert (done.returncode, done.stderr.decode()) == (0, "")
        return done.stdout


TARGETS = {
    "host": Target("cc", "-g1"),
    "clang": Target("clang", "-O2"),
    "sanitized": Target("cc", SANITIZERS),
    "arm64": Target("aarch64-linux-gnu-gcc", "-O2 -static", "qemu-aarch64"),
}


def build_group_cases(program, target, root=ROOT):
    tests = [TESTS / name for name in ("group_cases.c", "twin_ew256357.c", "twin_p256.c")]
    subprocess.run(
        [root / "scripts/build-native", program, *tests],
        env=os.environ | {"CC": " ".join(target.cc())},
        check=True,
    )
    return program


class Curve:
    def __init__(self, name):
        (entry,) = [each for each in json.loads(_CURVES.read_text()) if each["name"] == name]
        self.name = name
        self.p, self.n, gx, gy = (int(entry[key], 16) for key in ("p", "n", "gx", "gy"))
        self.base = (gx, gy)

    def add(self, one, other):
        if one is None:
            return other
        (x1, y1), (x2, y2) = one, other
        rise, run = (3 * x1 * x1 - 3, 2 * y1) if one == other else (y2 - y1, x2 - x1)
        slope = rise * pow(run, -1, self.p)
        x = (slope * slope - x1 - x2) % self.p
        return x, (slope * (x1 - x) - y1) % self.p

    def times(self, k, point):
        total = None
        for bit in f"{k:b}":
            total = total and self.add(total, total)
            total = self.add(total, point) if bit == "1" else total
        return total


CURVES = [Curve("EW256357"), Curve("P-256")]


def encoded(point):
    return b"\4" + b"".join(coordinate.to_bytes(32) for coordinate in point)
