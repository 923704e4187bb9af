"""Files that the first release wrote, which every later one must open. Never make them anew.

The results are of `run experiment.toml`, less the plots and the report. The key protects nothing.
"""

import shutil
from statistics import median

import pytest
from product import ROOT, Results, curvecall, quickest, rows, without_corrected

from curvecall._experiment.loading import load_experiment
from curvecall._experiment.plan import make_plan
from curvecall_analysis import load

V1 = ROOT / "runner" / "tests" / "fixtures" / "v1"


def test_the_results_give_the_figures_that_they_gave_then(tmp_path):
    old = shutil.copytree(V1 / "results", tmp_path / "old")
    quickest("analyze", old, "--out", tmp_path / "new")
    then, now = rows(old / "summary.csv"), rows(tmp_path / "new" / "summary.csv")
    assert [row["trials"] for row in then] == ["2"] * 4
    for old_row, new_row in zip(then, now, strict=True):
        assert list(new_row)[: len(old_row)] == list(old_row)
        assert new_row.items() >= without_corrected(old_row).items()
        assert new_row["jitter_ms"] == old_row["jitter_mad_ms"]


def test_their_repeat_command_turns_off_what_they_ran_without(tmp_path):
    quickest("analyze", V1 / "results", "--no-plots", "--out", tmp_path)
    assert "--no-awake --no-together --no-rerun" in (tmp_path / "report.html").read_text()


def test_the_results_get_typical_figures_from_their_logs():
    audio = load(V1 / "results").trials.query("arm.str.contains('audio')")
    assert len(audio) == 4
    for trial, typical_ms in zip(audio["trial"], audio["typical_delay_ms"], strict=True):
        logs = V1 / "results" / "trials" / trial
        due = {row["seq"]: int(row["due_ns"]) for row in rows(logs / "sent.csv")}
        opened = (row for row in rows(logs / "received.csv") if row["status"] == "ok")
        delay_ns = median(int(row["open_end_ns"]) - due[row["seq"]] for row in opened)
        assert typical_ms == pytest.approx(delay_ns / 1e6)


def test_the_experiment_gives_the_same_arms_links_and_order(tmp_path):
    plan = make_plan(load_experiment(V1 / "experiment.toml", {}), tmp_path)
    then = Results(V1 / "results").manifest
    for now, old in (plan.arms, then["arms"]), (plan.trials, then["trials"]):
        planned = old[0].keys() - {"state", "call_id"}
        assert [each.model_dump(include=planned) for each in now] == [
            {key: each[key] for key in planned} for each in old
        ]
    link, recorded = plan.links["train"], then["links"]["train"]
    assert (str(link.down), str(link.up)) == (recorded["down"], recorded["up"])


@pytest.mark.slow
@pytest.mark.parametrize("afresh", [False, True])
def test_the_key_opens_the_old_cryptogram_and_a_new_one(afresh):
    message, sealed = (V1 / "message.txt").read_bytes(), (V1 / "message.sealed").read_bytes()
    if afresh:
        sealed = curvecall("encrypt", "--to", V1 / "key.pub", input=message, text=False).stdout
    assert curvecall("decrypt", "--key", V1 / "key", input=sealed, text=False).stdout == message
