"""Measures slow devices, replays, `compare` and the analysis of sweeps. It needs an idle host.

Usage: .venv/bin/python runner/tests/bench_questions.py slowdown|replay|compare|sweep
"""

import argparse
import json
import os
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from bench_answer import CURVECALL, timed_run

from curvecall_analysis import load

AUDIO = ("--media", "audio", "--no-plots")


def slowdown(folder):
    flags = ("--curve", "EW256357", "--link", "ideal", "--repeats", "3", *AUDIO)
    timed_run(folder / "out", *flags, "--sweep", "slowdown=1,10")
    summary = load(folder / "out").summary
    for column in ("open_mean_us", "seal_mean_us"):
        plain, slowed = summary[column]
        print(f"{column}: {plain:.0f} and {slowed:.0f}, which is {slowed / plain:.1f} times")


def replay(folder):
    trace = folder / "million.down"
    np.savetxt(trace, np.cumsum(np.random.default_rng(0).integers(0, 4, 10**6)), fmt="%d")
    flags = ("--suite", "none", "--duration", "1", "--repeats", "1", "--shaper", "relay", *AUDIO)
    seconds = {"lan": [], trace: []}
    for run in range(3):
        for place, (link, own) in enumerate(seconds.items()):
            own.append(timed_run(folder / f"{run}-{place}", "--link", link, *flags))
    profile_s, recording_s = map(np.median, seconds.values())
    print(f"a run takes {profile_s:.1f} s on a profile, and {recording_s - profile_s:+.1f} s on it")
    subprocess.run([*CURVECALL, "link", "calibrate", trace, "--out", folder / "calibration"])


def compare(folder):
    suites = {"first": "padding", "like": "padding", "planted": "padding:us=200"}
    for name, suite in suites.items():
        timed_run(folder / name, "--suite", suite, "--link", "ideal", *AUDIO)
    for name in ("like", "planted"):
        command = [*CURVECALL, "compare", folder / "first", folder / name, "--json"]
        found = json.loads(subprocess.run(command, capture_output=True).stdout)["comparisons"]
        winners = [each["metric"] for each in found if each["verdict"] in ("lower", "higher")]
        print(
            name,
            "{difference:+.3f} ms ({ci_low:+.3f} to {ci_high:+.3f})".format(**found[0]),
            winners,
        )


def sweep(folder):
    """Real calls at one point stand in for the others, which would take an hour to run."""
    flags = ("--suite", "srtp,ecies", "--curve", "P-256", "--repeats", "3", "--sweep", "limit=1000")
    timed_run(out := folder / "out", *flags, *AUDIO)
    one = (out / "manifest.json").read_text()
    for points in (6, 60):
        manifest = json.loads(one) | {"arms": [], "trials": [], "links": {}}
        for point in range(points):
            text = one.replace("limit=1000", f"limit={1000 + point}")
            own = json.loads(text.replace('"value": 1000.0', f'"value": {1000 + point}'))
            for name in ("arms", "trials"):
                manifest[name] += own[name]
            manifest["links"] |= own["links"]
        (out / "manifest.json").write_text(json.dumps(manifest))
        start = time.monotonic()
        process = subprocess.Popen([*CURVECALL, "analyze", out], stdout=subprocess.DEVNULL)
        peak_mb = os.wait4(process.pid, 0)[2].ru_maxrss / 1024
        seconds, packets = time.monotonic() - start, load(out).summary.packets_sent.sum()
        print(f"{points} points, {packets} packets: {seconds:.1f} s, {peak_mb:.0f} MB")


BENCHMARKS = {each.__name__: each for each in (slowdown, replay, compare, sweep)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("benchmark", choices=BENCHMARKS)
    with TemporaryDirectory() as scratch:
        BENCHMARKS[parser.parse_args().benchmark](Path(scratch))
