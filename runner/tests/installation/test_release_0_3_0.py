"""Files that release 0.3.0 wrote, which every later one must open. Never make them anew.

Each folder is of `run FILE --no-plots --no-warmup`, less the report.
"""

import pytest
from product import CORRECTED, ROOT, Results, quickest, rows, without_corrected

from curvecall._experiment.loading import load_experiment
from curvecall._experiment.plan import make_plan
from curvecall._media.player import Player
from curvecall_analysis._metrics.experiment import measure_experiment
from curvecall_analysis._report.excerpts.gathering import excerpts_of
from curvecall_analysis._stats.groups import group_arms

SAVED = ROOT / "runner" / "tests" / "fixtures" / "0.3.0"
RUNS = {"experiment": "results", "conference": "conference-results", "setup": "setup-results"}


@pytest.mark.parametrize("folder", RUNS.values())
def test_the_results_give_the_figures_that_they_gave_then(folder, tmp_path):
    quickest("analyze", SAVED / folder, "--no-plots", "--out", tmp_path)
    for table in ("summary.csv", "streams.csv", "trials.csv"):
        for then, now in zip(rows(SAVED / folder / table), rows(tmp_path / table), strict=True):
            assert now.items() >= without_corrected(then).items()
            assert now["jitter_ms"] == then["jitter_mad_ms"]
    compared = [row.items() for row in rows(tmp_path / "comparisons.csv")]
    for then in rows(SAVED / folder / "comparisons.csv"):
        if then["metric"] not in CORRECTED and not then["metric"].startswith("typical"):
            assert any(now >= then.items() for now in compared)
    assert all(row["trials"] != "0" for row in rows(tmp_path / "summary.csv"))


@pytest.mark.slow
def test_their_originals_and_what_arrived_still_play():
    groups = group_arms(measure_experiment([SAVED / "results"]).arms)[:2]
    speech, video = excerpts_of(groups, 10**6, Player()).values()
    for excerpt, kind in ((speech, "audio/"), (video, "video/")):
        assert excerpt.original.media_type.startswith(kind)
        assert excerpt.played[0].clip.media_type.startswith(kind)
    assert speech.fates == ["altered", "rejected"]


@pytest.mark.slow
@pytest.mark.parametrize(("name", "folder"), RUNS.items())
def test_the_experiment_gives_the_same_arms_and_order(name, folder, tmp_path):
    plan = make_plan(load_experiment(SAVED / f"{name}.toml", {}), tmp_path)
    then = Results(SAVED / folder).manifest
    assert [arm.label for arm in plan.arms] == [arm["label"] for arm in then["arms"]]
    assert [(each.id, each.link_seed) for each in plan.trials] == [
        (each["id"], each["link_seed"]) for each in then["trials"]
    ]


@pytest.mark.parametrize(
    ("folder", "heading"), [("results", "& added delay &"), ("setup-results", "& Datagrams &")]
)
def test_a_latex_table_has_the_headings_of_its_own_figures(folder, heading, tmp_path):
    quickest("analyze", SAVED / folder, "--no-plots", "--out", tmp_path)
    assert heading in (tmp_path / "summary.tex").read_text()
    for name in ("summary.tex", "typical.tex"):
        lines = (tmp_path / name).read_text().splitlines()
        assert len({line.count("&") for line in lines if "&" in line}) == 1
