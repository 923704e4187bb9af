"""Measures the CPU time of starting, as a ratio to another checkout's. The two take turns.

Usage: .venv/bin/python runner/tests/bench_start.py OTHER_CHECKOUT [--turns N] [CASE...]
"""

import argparse
import os
import resource
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parents[2]
_RUN = "run --duration 1 --repeats 1 --no-plots"
CASES = {  # each with its exit status
    "help": ("--help", 0),
    "flag": ("run --curves P-256", 2),
    "curve": ("run --curve P-255", 2),
    "suite": ("run --suite eceis", 2),
    "run": (_RUN, 0),
    "cold-run": (f"{_RUN} --no-warmup", 0),
    "one-call": (f"{_RUN} --curve P-256 --media audio", 0),
    "one-cold-call": (f"{_RUN} --curve P-256 --media audio --no-warmup", 0),
}


def childrens_cpu_s():
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def cpu_s(checkout, words, status):
    with TemporaryDirectory() as folder:
        before = childrens_cpu_s()
        command = [checkout / "curvecall", *words.split()]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode != status:
        sys.exit(done.stdout + done.stderr)
    return childrens_cpu_s() - before


def compare(other, case, turns):
    seconds = {ROOT: [], other: []}
    for turn in range(turns):
        for checkout in sorted(seconds, reverse=turn % 2):
            seconds[checkout].append(cpu_s(checkout, *CASES[case]))
    ours, theirs = seconds.values()
    ratios = [own / their for own, their in zip(ours, theirs, strict=True)]
    print(
        f"{CASES[case][0]}: {median(ours):.2f} s against {median(theirs):.2f} s, "
        f"ratio {median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})",
        flush=True,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("other", type=Path)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    parser.add_argument("--turns", type=int, default=5)
    given = parser.parse_intermixed_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    for checkout in (ROOT, given.other.resolve()):
        cpu_s(checkout, *CASES["curve"])  # builds what is out of date
    for case in given.cases or CASES:
        compare(given.other.resolve(), case, given.turns)
