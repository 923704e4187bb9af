"""Measures how surely and how soon real runs reach an answer. It needs an idle host.

Usage: .venv/bin/python runner/tests/bench_answer.py BENCHMARK [options]
"""

import argparse
import json
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import scipy

from curvecall_analysis import load

CURVECALL = [sys.executable, "-m", "curvecall"]
LEADING = ("typical_delay_ms", "typical_jitter_ms")
WINNERS = {"lower", "higher"}
PLANTED_MS, TOLERANCE_MS = 0.05, 0.025
USUAL_REPEATS = 6
METHODS = {
    "one after the other": ["--no-awake", "--no-together"],
    "pinned and awake": ["--no-together"],
    "and at the same time": [],
}


def timed_run(out, *flags, command=CURVECALL):
    start = time.monotonic()
    done = subprocess.run([*command, "run", *flags, "--out", out], capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stdout + done.stderr)
    return time.monotonic() - start


def answer_of(out, *flags):
    """Runs, prints the leading comparisons, and returns them."""
    seconds = timed_run(out, *flags)
    rows = load(out).comparisons.query("metric in @LEADING").set_index(["media", "metric"])
    ended = json.loads((out / "manifest.json").read_text())["stopping"]["ended"]
    print(f"{out.name}: {seconds:.0f} s, {ended}")
    for (media, metric), row in rows.iterrows():
        print(
            f"  {media} {metric}: {row.difference:+.4f} "
            f"({row.ci_low:+.4f} to {row.ci_high:+.4f}), {row.verdict} after {row.pairs} repeats",
            flush=True,
        )
    return rows


def default(folder, runs, _):
    answers = [answer_of(folder / f"default-{run}") for run in range(runs or 5)]
    every = pd.concat(answers)
    verdicts = every.groupby(level=[0, 1]).verdict.agg(set)
    audio = every.xs(("audio", "typical_delay_ms"))
    print(f"inconclusive: {(every.verdict == 'inconclusive').sum()} of {len(every)}")
    print(f"comparisons with opposite winners: {sum(seen >= WINNERS for seen in verdicts)}")
    print(f"widest interval for audio delay: ± {(audio.ci_high - audio.difference).max():.4f} ms")


def waiting(folder, runs, against):
    """The default run, in turns with another release's. Equal repeats let widths be compared."""
    ways = {"ours": (CURVECALL, []), "ours, with calls of 3 s": (CURVECALL, ["--duration", "3"])}
    if against:
        ways["the other"] = ([against], [])
    found = []
    for run in range(runs or 3):
        for way in sorted(ways, reverse=run % 2):
            command, flags = ways[way]
            out = folder / f"waiting-{len(found)}"
            flags = [*flags, "--repeats", str(USUAL_REPEATS), "--no-rerun", "--seed", str(run)]
            row = {"way": way, "seconds": timed_run(out, *flags, command=command)}
            for each in (
                pd.read_csv(out / "comparisons.csv").query("metric in @LEADING").itertuples()
            ):
                row[f"{each.media} {each.metric}"] = each.ci_high - each.ci_low
            found.append(row)
    table = pd.DataFrame(found).set_index("way")
    print(f"Each run's time and widths:\n{table.round(3).to_string()}")
    print(f"Medians:\n{table.groupby('way').median().round(3).to_string()}")


def audio_answers(folder, name, runs, *flags):
    flags = (*flags, "--media", "audio", "--no-plots")
    return pd.concat(answer_of(folder / f"{name}-{run}", *flags) for run in range(runs))


def planted(folder, runs, _):
    suites = f"padding,padding:us={1000 * PLANTED_MS:.0f}"
    rows = audio_answers(folder, "planted", runs or 10, "--suite", suites)
    delay = rows.xs("typical_delay_ms", level="metric")
    found = (delay.verdict == "higher") & ((delay.difference - PLANTED_MS).abs() <= TOLERANCE_MS)
    print(f"found within {TOLERANCE_MS} ms: {found.sum()} of {len(delay)}")


def identical(folder, runs, _):
    rows = audio_answers(folder, "identical", runs or 20, "--curve", "EW256357", "--control")
    for metric, own in rows.groupby("metric"):
        print(f"runs with a winner in {metric}: {own.verdict.isin(WINNERS).sum()} of {len(own)}")


def noise(folder, runs, _):
    """The methods take turns, so that the host's drift falls on all of them alike."""
    tables = []
    for run in range(runs or 10):
        for place, (method, flags) in enumerate(METHODS.items()):
            out = folder / f"noise-{run}-{place}"
            timed_run(out, *flags, "--repeats", "1", "--seed", str(run), "--no-plots")
            records = json.loads((out / "manifest.json").read_text())["trials"]
            beside = {trial["id"]: bool(trial["beside"]) for trial in records}
            trials = load(out).trials.assign(run=run, method=method)
            trials[["curve", "media"]] = trials.arm.str.split("/", expand=True)[[0, 3]]
            tables.append(trials.assign(beside=trials.trial.map(beside)))
    trials = pd.concat(tables).set_index(["method", "media", "curve", "run"])
    metrics = ["delay_mean_ms", "typical_delay_ms", "typical_added_delay_ms", "typical_jitter_ms"]
    times_us = 1000 * trials[metrics].astype(float)
    differences = times_us.xs("P-256", level="curve") - times_us.xs("EW256357", level="curve")
    print("Standard deviation of P-256 less EW256357, in µs")
    print(differences.groupby(["media", "method"], sort=False).std().round().to_string())
    _, alone, together = METHODS
    shift = (times_us.loc[together] - times_us.loc[alone])[trials.loc[together].beside]
    print("\nAn arm beside the other, less the same arm alone, in µs, with 95% intervals")
    for (media, curve), own in shift.groupby(["media", "curve"]):
        halves = scipy.stats.t.isf(0.025, len(own) - 1) * own.sem()
        cells = (f"{name} {own[name].mean():+.0f} ± {halves[name]:.0f}" for name in metrics[1:])
        print(f"{media}, {curve}, {len(own)} pairs: {', '.join(cells)}")


BENCHMARKS = {each.__name__: each for each in (default, waiting, planted, identical, noise)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("benchmark", choices=BENCHMARKS)
    parser.add_argument("--runs", type=int)
    parser.add_argument("--against", help="for `waiting`: another release's ./curvecall, to time")
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the results")
    given = parser.parse_args()
    with TemporaryDirectory() as scratch:
        BENCHMARKS[given.benchmark](given.keep or Path(scratch), given.runs, given.against)
