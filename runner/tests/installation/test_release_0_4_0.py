"""Files that release 0.4.0 wrote, which every later one must open. Never make them anew.

Each folder is of `run FILE --allow-code --no-plots --no-warmup --no-rerun`, less the report.
"""

import shutil

import pytest
from libraries import ASCON, build
from product import ROOT, Results, quickest, rows

from curvecall._experiment.loading import load_experiment
from curvecall._experiment.plan import make_plan
from curvecall._media.player import Player
from curvecall_analysis._metrics.experiment import measure_experiment
from curvecall_analysis._report.excerpts.gathering import excerpts_of
from curvecall_analysis._stats.groups import group_arms

SAVED = ROOT / "runner" / "tests" / "fixtures" / "0.4.0"
RUNS = {
    "experiment": "results",
    "library": "library-results",
    "commands": "commands-results",
    "browser": "browser-results",
}


@pytest.mark.parametrize("folder", RUNS.values())
def test_the_results_give_the_figures_that_they_gave_then(folder, tmp_path):
    quickest("analyze", SAVED / folder, "--no-plots", "--out", tmp_path)
    assert {row["trials"] for row in rows(tmp_path / "summary.csv")} <= {"1", "2"}
    for table in ("summary.csv", "streams.csv", "trials.csv", "comparisons.csv"):
        now = [row.items() for row in rows(tmp_path / table)]
        for then in rows(SAVED / folder / table):
            assert any(row >= then.items() for row in now), then


@pytest.mark.slow
@pytest.mark.parametrize("folder", ["results", "browser-results"])
def test_what_was_heard_and_seen_still_plays(folder):
    groups = group_arms(measure_experiment([SAVED / folder]).arms)
    speech, video = excerpts_of(groups, 10**7, Player()).values()
    for excerpt, kind in ((speech, "audio/"), (video, "video/")):
        assert excerpt.original.media_type.startswith(kind)
        assert excerpt.played[0].clip.media_type.startswith(kind)


@pytest.mark.slow
@pytest.mark.parametrize(("name", "folder"), RUNS.items())
def test_the_experiment_gives_the_same_arms_and_order(name, folder, tmp_path):
    file = tmp_path / "experiment.toml"
    shutil.copy(SAVED / f"{name}.toml", file)
    if name == "library":
        build(tmp_path / "libascon.so", ASCON)
    plan = make_plan(load_experiment(file, {"allow_code": True}), tmp_path)
    then = Results(SAVED / folder).manifest
    assert [arm.label for arm in plan.arms] == [arm["label"] for arm in then["arms"]]
    assert [(each.id, each.link_seed) for each in plan.trials] == [
        (each["id"], each["link_seed"]) for each in then["trials"]
    ]
