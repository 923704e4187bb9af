"""Usage: bench_browser.py planted|load

Measures whether a browser's calls show a known 0.2 ms, or whether calls under ECIES drop a frame.
"""

import json
import sys
import tempfile
from pathlib import Path

from product import Results, run, start, wait_for

from curvecall._execution.endpoints import browser

_PLANTED_MS = 0.2
_END_OF_WORK = "  const end = now();\n"
_SPIN = f"  for (const until = now() + {_PLANTED_MS}; now() < until; );\n"
_ECIES = ("--endpoint", "browser", "--curve", "EW256357", "--link", "ideal", "--no-plots")


def planted(folder):
    """The control's transform spins for that long on each frame, in sealing and in opening."""
    usual = browser.page_files

    def page_files(plan):
        files, slow = usual(plan), folder / "transform.js"
        before, after = files[slow.name].read_text().split(_END_OF_WORK)
        slow.write_text(before + _SPIN + _END_OF_WORK + after)
        return files | {slow.name: slow} if plan.arm.control else files

    browser.page_files = page_files
    results = run(folder, *_ECIES, "--media", "audio", "--control", "--repeats", 8)
    print(results.stdout, (results.folder / "comparisons.csv").read_text(), sep="\n")


def load(folder):
    """The video's call runs within the sound's. That takes four browsers, where two would do."""
    once = ("run", *_ECIES, "--repeats", 1, "--no-rerun")
    with start(*once, "--media", "audio", "--duration", 80, "--out", folder / "audio") as sound:
        wait_for(lambda: any(folder.glob("audio/trials/*")))
        with start(*once, "--media", "video", "--duration", 60, "--out", folder / "video") as film:
            film.communicate()
        sound.communicate()
    for medium in ("audio", "video"):
        results = Results(folder / medium)
        row = results.row()
        names = "packets_sent", "loss_pct", "concealed_pct", "frames_sent", "frames_shown"
        print(medium, {name: row[name] for name in names})
        if viewing := json.loads((results.trial() / "browser.json").read_text())["viewing"]:
            print(f"The camera's file has {viewing['pictures']} pictures in that time.")


if __name__ == "__main__":
    benchmarks = {"planted": planted, "load": load}
    if len(sys.argv) != 2 or sys.argv[1] not in benchmarks:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        benchmarks[sys.argv[1]](Path(scratch))
