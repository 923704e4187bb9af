"""The exit status and the output of `compare`, and a budget that names no arm."""

import json

import pytest
from product import in_process, refusal
from synthetic_calls import make_call
from synthetic_results import ResultsFolder


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    for name, seal_ms in (("quick", 0.2), ("slow", 0.5)):
        ResultsFolder(folder / name).arm(*(make_call(seal_ms=seal_ms + n / 100) for n in range(3)))
    return folder


def test_only_the_flag_makes_a_regression_exit_1(runs):
    assert "gate" not in in_process("compare", "quick", "slow", cwd=runs).stdout
    failed = in_process("compare", "quick", "slow", "--fail-if-worse", status=1, cwd=runs)
    assert failed.stderr.startswith("curvecall: P-256 audio: typical_delay_ms rose by 0.3")
    passed = in_process("compare", "slow", "quick", "--fail-if-worse", cwd=runs)
    assert passed.stdout.splitlines()[-1].startswith("The gate passes")


@pytest.mark.parametrize(("flags", "status"), [((), 0), (("--fail-if-worse",), 1)])
def test_the_json_is_not_ok_after_a_regression(runs, flags, status):
    done = in_process("compare", "quick", "slow", "--json", *flags, status=status, cwd=runs)
    assert json.loads(done.stdout)["ok"] is False


def test_benches_are_told_from_runs(runs):
    case = {"op": "add", "curve": "P-256", "engine": "tuned", "bytes": None, "suite": None}
    for name, mean_us in (("old", 1), ("new", 2)):
        (runs / name).mkdir()
        figures = {"mean_us": mean_us, "error_us": 0.1}
        (runs / name / "bench.json").write_text(json.dumps([case | figures]))
    failed = in_process("compare", "old", "new", "--fail-if-worse", status=1, cwd=runs)
    assert "add P-256 tuned: its time rose by 1.0" in failed.stderr
    assert "only with a bench" in refusal("compare", "old", "quick", cwd=runs)


def test_a_budget_that_names_no_arm_is_refused_before_any_call(tmp_path):
    flags = ("--arm", "none as Old, slow", "--media", "audio", "--link", "ideal", "--duration", 0.1)
    said = refusal("run", *flags, "--budget", "Old, slo:mos>4", "--out", tmp_path / "out")
    assert "did you mean Old, slow?" in said
    assert not (tmp_path / "out").exists()
