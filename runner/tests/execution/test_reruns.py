"""Which calls run again after a stall, and which count although their link cut them off."""

from unittest.mock import patch

import pytest
from product import run

from curvecall._common.errors import Failure
from curvecall._execution import requests
from curvecall._execution.driver import Calls
from curvecall_analysis.progress import Progress

pytestmark = pytest.mark.slow

BRIEF = ("--media", "audio", "--duration", 0.1, "--repeats", 1, "--no-warmup", "--no-plots")


def test_the_calls_that_a_stalled_one_is_compared_with_run_again_too(tmp_path):
    """Two-way calls run one arm after the other, as on netem and under Compose."""

    def disturbance(_, trial):
        return (
            "the host stood still" if trial.arm.startswith("none") and "1ms" in trial.arm else None
        )

    flags = ("--suite", "none,padding", "--link", "ideal,delay 1ms", "--two-way", "--rerun")
    with patch.object(Progress, "disturbance", disturbance):
        results = run(tmp_path, *BRIEF, *flags, "--shaper", "relay")
    assert len(results.manifest["trials"]) == 4
    for trial in results.manifest["trials"]:
        attempts = trial["earlier_attempts"]
        assert trial["state"] == "done"
        assert [each["state"] for each in attempts] == ["stalled"] * 2 * ("1ms" in trial["arm"])
        assert all("the host stood still" in each["error"] for each in attempts)


def test_a_call_that_its_link_cut_off_is_done_and_never_runs_again(tmp_path):
    flags = ("--suite", "none", "--link", "loss 100%", "--shaper", "relay", "--rerun")
    with (
        patch.object(requests, "_CLIENT_PATIENCE_MS", 1000),
        patch.object(Progress, "disturbance", return_value="the host stood still"),
    ):
        [trial] = run(tmp_path, *BRIEF, *flags, status=None).manifest["trials"]
    assert (trial["state"], trial["error"], trial["earlier_attempts"]) == ("done", None, [])
    assert "no answer" in trial["cut_off"]


def test_silence_on_a_link_that_lost_nothing_is_the_testbeds_failure(tmp_path):
    flags = ("--suite", "none", "--link", "delay 1ms", "--shaper", "relay")
    with patch.object(Calls, "wait", side_effect=Failure("no answer", "no_answer")):
        [trial] = run(tmp_path, *BRIEF, *flags, status=1).manifest["trials"]
    assert (trial["state"], trial["cut_off"]) == ("failed", None)
