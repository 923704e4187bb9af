"""When calls run, run again, fail and stop, with endpoints that only write logs."""

import json
import time
from unittest.mock import patch

import pytest
from fake_endpoints import failing, fake_endpoints
from product import Results, in_process, rows, run

from curvecall._common.errors import Failure
from curvecall._execution.agents.channel import Disconnected
from curvecall_analysis.progress import Progress

BRIEF = ("--media", "audio", "--duration", 0.2, "--shaper", "relay")
ONE_ARM = (*BRIEF, "--suite", "none", "--link", "delay 1ms")
SILENCE = Failure("no answer", "no_answer")


def states(results):
    return [trial["state"] for trial in results.manifest["trials"]]


def is_first(call):
    return call.trial.id.startswith("001")


def test_a_run_stops_at_its_time_limit_and_resumes_until_it_has_an_answer(tmp_path):
    def seal_ms(call):
        time.sleep(0.03)  # the time spent is kept to a tenth of a second
        return 8 + call.trial.repeat % 2 / 10 if "8000" in call.plan.arm.suite else 1

    flags = ("--suite", "padding,padding:us=8000", "--link", "ideal", "--margin", 1e-6)
    with fake_endpoints(seal_ms=seal_ms):
        results = run(tmp_path, *BRIEF, *flags, "--time-limit", "0.001s")
        assert results.manifest["stopping"]["ended"] == "time_limit"
        assert states(results) == ["done"] * 4
        assert "After 2 repeats" in results.stderr
        assert "The time limit ended the run early" in results.stdout
        spent = in_process("run", "--resume", results.folder, "--time-limit", "0.002s")
        assert "goes on if --time-limit is longer than both" in spent.stderr

        results.manifest["experiment"]["margin"] = 60_000
        (results.folder / "manifest.json").write_text(json.dumps(results.manifest))
        in_process("run", "--resume", results.folder, "--time-limit", "5m")
    manifest = Results(results.folder).manifest
    assert manifest["stopping"]["ended"] == "settled"
    assert len({trial["processes"] for trial in manifest["trials"]}) == len(manifest["trials"])
    found = {row["metric"]: row for row in rows(results.folder / "comparisons.csv")}
    assert found["typical_delay_ms"]["sequential"] == "true"
    assert float(found["typical_delay_ms"]["difference"]) == pytest.approx(7.05, abs=0.05)


def test_the_calls_that_a_stalled_one_is_compared_with_run_again_too(tmp_path):
    def disturbance(_, trial):
        is_disturbed = trial.arm.startswith("none") and "1ms" in trial.arm
        return "the host stood still" if is_disturbed else None

    flags = ("--suite", "none,padding", "--link", "ideal,delay 1ms", "--repeats", 1, "--rerun")
    with fake_endpoints(), patch.object(Progress, "disturbance", disturbance):
        results = run(tmp_path, *BRIEF, *flags)
    assert states(results) == ["done"] * 4
    for trial in results.manifest["trials"]:
        attempts = trial["earlier_attempts"]
        assert [each["state"] for each in attempts] == ["stalled"] * 2 * ("1ms" in trial["arm"])
        assert all("the host stood still" in each["error"] for each in attempts)
    assert "4/4" in results.stderr
    assert "5/4" not in results.stderr


def test_a_call_that_its_link_cut_off_is_done_and_never_runs_again(tmp_path):
    with (
        fake_endpoints(on_step=failing(SILENCE, "dial"), link_drops=9),
        patch.object(Progress, "disturbance", return_value="the host stood still"),
    ):
        results = run(tmp_path, *ONE_ARM, "--repeats", 1, "--rerun")
    [trial] = results.manifest["trials"]
    assert (trial["state"], trial["error"], trial["earlier_attempts"]) == ("done", None, [])
    assert "no answer" in trial["cut_off"]
    assert "was cut off by the link: no answer" in results.stderr


def test_silence_on_a_link_that_lost_nothing_is_the_testbeds_failure(tmp_path):
    with fake_endpoints(on_step=failing(SILENCE)):
        [trial] = run(tmp_path, *ONE_ARM, "--repeats", 1, status=1).manifest["trials"]
    assert (trial["state"], trial["cut_off"]) == ("failed", None)


@pytest.mark.parametrize("step", ["prepare", "await_ready", "dial", "play", "wait", "collect"])
def test_a_failure_costs_one_trial_and_its_processes(tmp_path, step):
    flags = (*BRIEF, "--suite", "none", "--link", "ideal,delay 1ms", "--repeats", 1)
    with fake_endpoints(on_step=failing(Failure("it broke"), step, is_first)) as script:
        results = run(tmp_path, *flags, status=1)
    assert [trial["error"] for trial in results.manifest["trials"]] == ["it broke", None]
    assert len(script.launched) == 2
    assert [row["packets_sent"] for row in results.summary] == ["", "10"]
    assert "1 of 2 trials succeeded; the last failure: it broke" in results.stderr


def test_a_run_with_a_failed_trial_is_analysed_alike_later(tmp_path):
    with fake_endpoints(on_step=failing(Failure("it broke"), when=is_first)):
        results = run(tmp_path, *ONE_ARM, "--repeats", 2, status=1)
    in_process("analyze", results.folder, "--out", tmp_path / "again")
    assert results.row()["trials"] == "1"
    assert rows(tmp_path / "again" / "summary.csv") == results.summary


@pytest.mark.parametrize(
    ("error", "status", "state", "said"),
    [
        (KeyboardInterrupt(), 130, "interrupted", "runs the rest"),
        (Disconnected("lost the agent"), 1, "failed", "lost the agent"),
        (Failure("no room", "disk_full"), 1, "failed", "the disk is full"),
    ],
)
def test_what_no_later_trial_could_escape_ends_the_run(tmp_path, error, status, state, said):
    with fake_endpoints(on_step=failing(error)):
        results = run(tmp_path, *ONE_ARM, "--repeats", 3, status=status)
    assert states(results) == [state, "pending", "pending"]
    assert said in results.stderr.splitlines()[-1]


def test_a_trial_is_running_while_it_is_called(tmp_path):
    seen = set()
    with fake_endpoints(on_step=lambda step, call: seen.add(call.trial.state)):
        run(tmp_path, *ONE_ARM, "--repeats", 1)
    assert seen == {"running"}


def test_calls_side_by_side_all_have_their_keys_before_one_plays(tmp_path):
    flags = (*BRIEF, "--suite", "none,padding", "--link", "ideal", "--repeats", 1, "--warmup")
    with fake_endpoints() as script, patch.object(Progress, "keep_apart", return_value=True):
        first, second = run(tmp_path, *flags).manifest["trials"]
    assert [step for step, _ in script.steps][4:8] == ["dial", "dial", "play", "play"]
    assert (first["beside"], second["beside"]) == ([second["id"]], [first["id"]])
    assert {first["phase_ms"], second["phase_ms"]} == {1.4, 11.4}
