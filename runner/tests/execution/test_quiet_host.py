"""Pinning, spinning and the witness: where they run, what they note, and that they end."""

import os
import signal
import sys
import time

import pytest
from product import (
    Results,
    children,
    command_of,
    need,
    rows,
    run,
    start,
    unavailable,
    wait_for,
    wait_for_media,
)

from curvecall._host import cores
from curvecall._host.watch import Watch
from curvecall._host.witness import stall_ns

pytestmark = pytest.mark.optimised

AUDIO = ("--suite", "none", "--media", "audio", "--repeats", 1)
RELAY = ("--link", "delay 2ms", "--shaper", "relay")


def pids_of(process, name):
    return [pid for pid, command in children(process).items() if name in command]


@pytest.fixture
def _can_spin():
    if obstacle := cores.obstacle_to_pinning() or cores.obstacle_to_spinning():
        unavailable(obstacle)


@pytest.mark.parametrize(
    ("queued", "call_cpu", "stall"),
    [(0, 30, 30), (30, 0, 30), (30, 30, 0)],
    ids=["the machine stood still", "a stranger had the core", "the arm had the core"],
)
def test_the_arms_own_work_is_never_a_stall(queued, call_cpu, stall):
    assert stall_ns(30, queued, call_cpu) == stall


def test_the_witness_notes_when_it_could_not_run():
    watch = Watch(None, ())
    time.sleep(0.05)
    watch._witness.send_signal(signal.SIGSTOP)
    wait_for(lambda: command_of(watch._witness.pid).startswith("T"))
    start_ns = time.monotonic_ns()
    time.sleep(0.2)
    end_ns = time.monotonic_ns()
    watch._witness.send_signal(signal.SIGCONT)
    middle_ns = (start_ns + end_ns) // 2
    assert any(each.start_ns < middle_ns and end_ns < each.end_ns for each in watch.stop().stalls)


@pytest.mark.slow
@pytest.mark.usefixtures("_can_spin")
def test_spinners_are_idle_on_the_ends_cores_and_die_with_a_killed_run(tmp_path):
    with start("run", *AUDIO, *RELAY, "--awake", "--duration", 60, "--out", tmp_path) as process:
        try:
            wait_for_media(tmp_path, 1)
            spinners, witnesses = (pids_of(process, name) for name in ("spinner.py", "witness.py"))
            pinned = {
                name: os.sched_getaffinity(*pids_of(process, f"{name}.jar"))
                for name in ("client", "server", "netem")
            }
            assert {os.sched_getscheduler(pid) for pid in spinners} == {os.SCHED_IDLE}
            spinning = sorted(core for pid in spinners for core in os.sched_getaffinity(pid))
        finally:
            process.kill()
    assert [len(each) for each in pinned.values()] == [1, 1, 1]
    assert pinned["client"] != pinned["server"]
    assert spinning == sorted(set.union(*pinned.values()))
    assert len(witnesses) == len(spinners)
    wait_for(lambda: not any(map(command_of, spinners + witnesses)))


@pytest.mark.slow
def test_on_one_core_the_run_goes_on_and_says_what_it_lost(tmp_path):
    if sys.platform != "linux":
        unavailable("only Linux can confine a process to one core")
    one_core = (need("taskset"), "--cpu-list", str(min(cores.allowed_cores())))
    flags = (*AUDIO, "--link", "ideal", "--awake", "--duration", 0.2)
    results = run(tmp_path, *flags, enter=one_core)
    lost = "no core was kept awake, and no end was pinned, as there is only one core"
    assert lost in results.stderr
    assert results.manifest["client_host"]["cores"] == 1
    assert lost in (results.folder / "report.html").read_text()
    assert results.row()["trials"] == "1"


@pytest.mark.slow
def test_a_call_whose_relay_is_stopped_for_300_ms_is_marked_and_run_again(tmp_path):
    with start("run", *AUDIO, *RELAY, "--rerun", "--duration", 3, "--out", tmp_path) as process:
        wait_for_media(tmp_path, 1)
        [relay] = pids_of(process, "netem.jar")
        os.kill(relay, signal.SIGSTOP)
        time.sleep(0.3)
        os.kill(relay, signal.SIGCONT)
        errors = process.communicate()[1]
    assert process.returncode == 0, errors
    results = Results(tmp_path)
    [trial] = results.manifest["trials"]
    first = trial["earlier_attempts"][0]
    assert (trial["state"], first["state"]) == ("done", "stalled")
    assert f"runs again: {first['error']}" in errors
    assert int(first["error"].split()[-2]) >= 280
    assert len(rows(tmp_path / first["logs"] / "sent.csv")) == 150
    assert results.row()["trials_rerun"] == str(len(trial["earlier_attempts"]))


@pytest.mark.slow
@pytest.mark.usefixtures("_can_spin")
def test_calls_that_overlapped_run_again_alone(tmp_path):
    """Sealing takes longer than the 10 ms between their offsets."""
    flags = ("--suite", "padding,padding:us=12000", "--link", "ideal", "--duration", 0.4)
    results = run(tmp_path, *flags, "--media", "audio", "--repeats", 1, "--awake", "--warmup")
    phases = set()
    for trial in results.manifest["trials"]:
        assert (trial["state"], trial["beside"]) == ("done", [])
        [first] = (each for each in trial["earlier_attempts"] if each["state"] == "overlapped")
        due_ns = int(rows(results.folder / first["logs"] / "sent.csv")[0]["due_ns"])
        phases.add(due_ns % 20_000_000)
    assert phases == {1_400_000, 11_400_000}
