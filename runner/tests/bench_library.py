"""Usage: bench_library.py call|known [REPEATS]

call: what a library's call costs beyond the same code called from C. The target is under 1 µs.
known: whether a run finds the 80 µs that a library spends in opening. The target is ± 0.025 ms.
"""

import json
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from libraries import ASCON, HEADER, TEST_SOURCES, build, faulty
from product import curvecall, rows

_PLANTED_US = 80


def call(folder, rounds=3):
    """Java and C take turns, so that both meet the same host."""
    cipher = build(folder / "ascon.so", ASCON)
    engine = build(folder / "remembering.so", TEST_SOURCES / "remembering.c", "-lcrypto")
    direct = folder / "direct"
    source = TEST_SOURCES / "direct.c"
    subprocess.run(["cc", "-O2", f"-I{HEADER.parent}", source, "-ldl", "-o", direct], check=True)
    flags = ("--suite", cipher, "--engine", engine, "--curve", "P-256", "--no-peers", "--quick")
    times_us = defaultdict(list)
    for turn in range(rounds):
        out = ("--op", "seal,open,multiply", "--json", "--out", folder / str(turn))
        for row in json.loads(curvecall("bench", *flags, *out).stdout):
            words = (cipher if row["suite"] else engine, row["op"], str(row["bytes"] or 0))
            from_c_us = float(subprocess.check_output([direct, *words]))
            times_us[row["op"], row["bytes"] or ""].append((row["mean_us"], from_c_us))
    for (op, length), pairs in times_us.items():
        ours, theirs = map(statistics.median, zip(*pairs, strict=True))
        print(f"{op} {length}: {ours:.2f} µs, from C {theirs:.2f}, more by {ours - theirs:.2f}")


def known(folder, repeats=8):
    plain = faulty(folder / "plain.so", name='"plain"')
    planted = f"spend_us({_PLANTED_US})"
    slow = faulty(folder / "slow.so", name='"slow"', where="OPENING", fault=planted)
    flags = ("--curve", "P-256", "--media", "audio", "--link", "ideal", "--no-plots")
    out = folder / "out"
    curvecall("run", "--suite", plain, "--suite", slow, *flags, "--repeats", repeats, "--out", out)
    print(f"Planted: {_PLANTED_US / 1000} ms")
    for row in rows(out / "comparisons.csv"):
        if row["metric"].startswith(("typical_delay", "typical_added_delay", "open")):
            found, low, high = (float(row[name]) for name in ("difference", "ci_low", "ci_high"))
            print(f"{row['metric']}: {found:+.3f} ({low:+.3f} to {high:+.3f}), {row['verdict']}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        {"call": call, "known": known}[sys.argv[1]](Path(scratch), *map(int, sys.argv[2:]))
