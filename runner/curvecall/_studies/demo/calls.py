"""The three short runs whose calls the demo's report is about."""

from pathlib import Path
from typing import Any

from curvecall_analysis import demo
from curvecall_analysis.analyze import analyze
from curvecall_analysis.format import files
from curvecall_analysis.format.folder import open_folder

from ..._common.console import say
from ..._common.errors import Failure
from ..._execution.run import run_experiment
from ..._experiment.loading import Experiment
from ..._jvm.catalogue import catalogue
from ..._media.player import Player
from .eavesdropper import captured_packets, eavesdrop

_CURVE = "EW256357"
_PLAIN, _ECIES, _SRTP = "none", f"ecies@{_CURVE} as ECIES", f"srtp@{_CURVE} as SRTP"
_COMMON: dict[str, Any] = {
    "repeats": 1,
    "seed": 1,
    "shaper": "relay",
    "rerun": False,
    "together": False,  # a try at it may have to run again, which a class would have to wait for
    "plots": False,
}
_RUNS: dict[str, tuple[str, dict[str, Any]]] = {
    demo.CLEAN: (
        "Speech and video on a clean link, with a capture",
        {"arm": [_PLAIN, _ECIES], "link": ["delay 20ms"], "pcap": True},
    ),
    demo.TAMPERED: (
        "The same, while the relay flips bits",
        {"arm": [_PLAIN, _ECIES], "link": ["delay 20ms"], "tamper": "10%"},
    ),
    demo.NARROW: (
        "Speech on a narrow link",
        {
            "arm": [_PLAIN, _SRTP, _ECIES],
            "link": ["rate 100kbit limit 2"],
            "media": ["audio"],
            "pcap": True,
        },
    ),
}


def run_demo(folder: Path, duration_s: float, *, warmup: bool) -> demo.Story:
    """The user's settings are left out, so that it tells the same story everywhere."""
    for number, (name, (what, own)) in enumerate(_RUNS.items(), 1):
        say(f"\nPart {number} of {len(_RUNS)}: {what}.")
        out = folder / name
        experiment = Experiment(**_COMMON, **own, duration=duration_s, warmup=warmup, out=str(out))
        if failure := run_experiment(experiment).failure:
            raise Failure(f"the demo needs all its calls, but in {out}, {failure}")
        analyze([out], out, plots=None)
    for trial in open_folder(folder / demo.CLEAN).manifest.trials:
        heard = folder / files.EAVESDROPPER / trial.id
        eavesdrop(files.trial_folder(folder / demo.CLEAN, trial.id), heard)
    return demo.tell_story(folder, captured_packets, _ecies_sizes(), Player())


def _ecies_sizes() -> demo.EciesSizes:
    [tag] = (each for each in catalogue().suite("ecies").options if each.name == "tag")
    coordinate = -(-int(catalogue().curve(_CURVE).p, 16).bit_length() // 8)
    return demo.EciesSizes(point=1 + 2 * coordinate, tag=int(tag.standard))
