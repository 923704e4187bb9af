"""Measures what --watch, with a browser on its page, does to the figures. It needs an idle host.

Usage: .venv/bin/python runner/tests/bench_watch.py [--pairs N] [--duration SECONDS] [--link LINK]
"""

import argparse
import statistics
import sys
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import scipy
from product import ROOT, rows, start, wait_for

sys.path.append(str(ROOT / "analysis" / "tests"))  # for browser.py

from browser import chromium
from live_page import url_of

METRICS = {
    "typical_delay_ms": "typical delay",
    "typical_added_delay_ms": "typical added delay",
    "delay_mean_ms": "mean delay",
    "tail_delay_ms": "tail delay",
    "jitter_ms": "jitter",
}
SCREEN = {"width": 1366, "height": 768}
HAS_DRAWN = "document.querySelectorAll('#calls path.line').length"


def figures(out, flags, watch):
    """The mean over the run's arms. Without --watch there is no browser either."""
    with ExitStack() as stack:
        if watch:
            profile = stack.enter_context(TemporaryDirectory(ignore_cleanup_errors=True))
            tab = stack.enter_context(chromium(profile))
            tab.page.set_viewport_size(SCREEN)
        switch = ("--watch", "--watch-port", 0) if watch else ("--no-watch",)
        run = stack.enter_context(start("run", *flags, *switch, "--out", out))
        if watch:
            tab.open(url_of(run))
        _, messages = run.communicate()
        if run.returncode:
            sys.exit(messages)
        if watch:
            wait_for(lambda: tab.evaluate(HAS_DRAWN))
    summary = rows(out / "summary.csv")
    return {key: statistics.fmean(float(row[key]) for row in summary) for key in METRICS}


def main(folder, pairs, duration, link):
    """A pair shares its seed, and so its link's delays. The two kinds take turns to go first."""
    found = {False: [], True: []}
    for pair in range(pairs):
        flags = ("--media", "audio", "--link", link, "--duration", duration, "--seed", pair)
        flags += ("--repeats", 1, "--no-rerun", "--no-plots")  # a rerun would hide a stall
        for watch in sorted(found, reverse=pair % 2):
            found[watch].append(figures(folder / f"{pair}-{watch}", flags, watch))
        print(f"Pair {pair + 1} of {pairs}", file=sys.stderr)
    print(f"{'ms':20} {'unwatched':>10} {'watched':>10}  difference (95% interval)")
    for key, name in METRICS.items():
        without, watched = ([each[key] for each in found[watch]] for watch in (False, True))
        low, high = scipy.stats.ttest_rel(watched, without).confidence_interval()
        before, after = map(statistics.fmean, (without, watched))
        difference = f"{after - before:+.3f} ({low:+.3f} to {high:+.3f})"
        print(f"{name:20} {before:10.3f} {after:10.3f}  {difference}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=12, help="at least 2")
    parser.add_argument("--duration", type=float, default=5)
    parser.add_argument("--link", default="wifi")
    with TemporaryDirectory() as scratch:
        main(Path(scratch), **vars(parser.parse_args()))
