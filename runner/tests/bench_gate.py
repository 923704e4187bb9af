"""Tries `compare --fail-if-worse` on real runs: like ones, and ones with a planted regression.

It needs an idle host, and exits 1 if the gate misses its target. Every ordered pair of the like
runs is tried, so the pairs are many, but not independent. Each run has a seed of its own.

Usage: .venv/bin/python runner/tests/bench_gate.py [--minutes 6] [--repeats 4] [RUN'S FLAGS]
"""

import argparse
import subprocess
import sys
import time
from collections import Counter
from itertools import permutations
from pathlib import Path
from tempfile import TemporaryDirectory

from bench_answer import CURVECALL, timed_run

from curvecall_analysis.before_after import compare_folders

LIKE = "padding:bytes=20"
PLANTED = {
    "0.3 ms": ("padding:bytes=20:us=300", "typical_added_delay_ms"),
    "10 bytes": ("padding:bytes=30", "overhead_bytes"),
}
USUAL = {"--media": "audio", "--link": "wifi", "--duration": "2"}
SHARE_FOR_RUNS = 0.85


def objections(before, after):
    return compare_folders(before, after, for_gate=True).objections


def like_runs_pass(runs):
    found = [objections(*pair) for pair in permutations(runs, 2)]
    passed = found.count([])
    print(f"{len(runs)} like runs: {passed} of {len(found)} pairs pass (the target is 19 in 20)")
    for what, count in Counter((o.kind, *o.metrics) for each in found for o in each).items():
        print(f"  {count} x {' '.join(what)}")
    return 20 * passed >= 19 * len(found)


def planted_run_fails(name, runs, planted, metric):
    found = [objections(run, planted) for run in runs]
    failed = sum(map(bool, found))
    shown = sum(any(o.kind == "worse" and metric in o.metrics for o in each) for each in found)
    print(f"planted {name}: fails against {failed} of {len(runs)}, and {shown} call {metric} worse")
    command = [*CURVECALL, "compare", runs[0], planted, "--fail-if-worse"]
    done = subprocess.run(command, capture_output=True, text=True)
    print(f"  exit {done.returncode}: {''.join(done.stderr.splitlines()[-1:])}")
    return failed == len(runs) and done.returncode == 1


def main(folder, minutes, flags):
    def run(name, suite):
        seconds = timed_run(folder / name, "--suite", suite, *flags)
        print(f"{name}: {seconds:.0f} s", flush=True)
        return seconds

    deadline = time.monotonic() + SHARE_FOR_RUNS * 60 * minutes
    seconds = max(run(name, suite) for name, (suite, _) in PLANTED.items())
    runs = []
    while len(runs) < 2 or time.monotonic() + seconds < deadline:
        runs.append(folder / f"like {len(runs) + 1}")
        seconds = run(runs[-1].name, LIKE)
    met = [planted_run_fails(name, runs, folder / name, key) for name, (_, key) in PLANTED.items()]
    return all([like_runs_pass(runs), *met])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0], allow_abbrev=False)
    parser.add_argument("--minutes", type=float, default=6)
    parser.add_argument("--repeats", default="4")
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the runs")
    options, own = parser.parse_known_args()
    flags = [word for pair in USUAL.items() if pair[0] not in own for word in pair]
    flags += [*own, "--repeats", options.repeats, "--no-plots"]
    with TemporaryDirectory() as scratch:
        sys.exit(not main(options.keep or Path(scratch), options.minutes, flags))
