"""The three short runs whose calls the demo's report is about."""

from pathlib import Path
from typing import Any

from curvecall_analysis import demo
from curvecall_analysis.analyze import analyze
from curvecall_analysis.format.named_arm import NamedArm

from ..._common.console import say
from ..._common.errors import Failure
from ..._execution.run import run_experiment
from ..._experiment.loading import Experiment
from ..._jvm.catalogue import catalogue
from ..._media.player import Player
from .eavesdropper import Eavesdropper

_CURVE = "EW256357"
_CLEAN, _NARROW = "delay 20ms", "rate 100kbit limit 3"
_COMMON: dict[str, Any] = {
    "arm": [NamedArm("none"), NamedArm("ecies", _CURVE, label="ECIES")],
    "repeats": 1,
    "seed": 1,
    "shaper": "relay",
    "pcap": True,
    "plots": False,
}
# No time of these calls is shown, so they skip the warm-up, and a long buffer hides a slow start.
_UNTIMED = {"link": [_CLEAN], "warmup": False, "awake": False, "rerun": False, "playout": 2000}
_RUNS: dict[str, tuple[str, float, dict[str, Any]]] = {
    demo.SPEECH: (
        "Speech, on a clean link and on a narrow one",
        3,
        {"link": [_CLEAN, _NARROW], "media": ["audio"]},
    ),
    demo.VIDEO: ("Video", 2, _UNTIMED | {"media": ["video"]}),
    demo.TAMPERED: (
        "Speech and video, while the relay flips bits",
        2,
        _UNTIMED | {"tamper": "10%"},
    ),
}


def run_demo(folder: Path, duration_s: float | None, *, warmup: bool) -> demo.Story:
    """The user's settings are left out, so that it tells the same story everywhere."""
    for number, (name, (what, seconds, own)) in enumerate(_RUNS.items(), 1):
        say(f"\nRun {number} of {len(_RUNS)}: {what}.")
        out = folder / name
        given = {"duration": duration_s or seconds, "warmup": warmup, "out": str(out)}
        if failure := run_experiment(Experiment(**_COMMON | given | own)).failure:
            raise Failure(f"the demo needs all its calls, but in {out}, {failure}")
        analyze([out], out, plots=None)
    return demo.tell_story(folder, Eavesdropper(folder), _sizes(), Player())


def _sizes() -> demo.Sizes:
    [tag] = (each for each in catalogue().suite("ecies").options if each.name == "tag")
    coordinate = -(-int(catalogue().curve(_CURVE).p, 16).bit_length() // 8)
    return demo.Sizes(
        1 + 2 * coordinate, int(tag.standard), catalogue().suite("srtp").overhead_bytes
    )
