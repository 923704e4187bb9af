"""Failed trials, and runs that are cut short."""

import os
import signal
import time
from unittest.mock import Mock, patch

import pytest
from product import (
    PLAIN,
    Results,
    children,
    command_of,
    ffmpeg,
    in_process,
    need_root,
    run,
    stand_in,
    start,
    wait_for,
    wait_for_media,
)

from curvecall._common.errors import Failure
from curvecall._execution import requests
from curvecall._media.audio import libopus

pytestmark = pytest.mark.slow

SHAPED = ("--suite", "none", "--media", "audio", "--link", "delay 1ms", "--shaper", "relay")


def test_a_call_on_a_dead_link_is_a_result_that_breaks_a_budget(tmp_path):
    file = tmp_path / "dead.toml"
    file.write_text('link = ["dead", "ideal"]\n[links.dead]\ndown = "loss 100%"\n')
    flags = ("--suite", "none", "--media", "audio", "--repeats", 1, "--duration", 0.2)
    with patch.object(requests, "_CLIENT_PATIENCE_MS", 3000):
        results = run(tmp_path, file, *flags)
    dead, row = results.manifest["trials"][0], results.row(link="dead")
    assert "no answer to the hello in 3 s" in dead["cut_off"]
    assert (row["trials"], float(row["loss_pct"]), float(row["mos"])) == ("1", 100, 1)
    assert results.row(link="ideal")["packets_received"] == "10"
    assert "Ruined calls: 1 of 1" in results.stdout
    in_process("analyze", results.folder, "--budget", "loss_pct<=1", status=1)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_process_outlives_the_run(tmp_path, ending):
    with start("run", *SHAPED, "--duration", 600, "--out", tmp_path) as runner:
        try:
            wait_for_media(tmp_path, 1)
            started = children(runner)
        finally:
            runner.send_signal(ending)
        runner.communicate(timeout=120)
    assert sum("java" in command for command in started.values()) == 3
    if ending == signal.SIGKILL:
        wait_for(lambda: not any(map(command_of, started)))
    else:
        assert runner.returncode == 130
        assert not any(map(command_of, started))
        assert Results(tmp_path).manifest["trials"][0]["state"] == "interrupted"


def stop_in_turn(out, flags, jars, seconds):
    """Makes a call for each jar, on one set of processes, and stops that jar in mid-call."""
    links = ",".join(f"delay {number}ms" for number, _ in enumerate(jars, 1))
    flags += ("--suite", "none", "--link", links, "--shaper", "relay", "--repeats", 1)
    with start("run", *flags, "--out", out) as runner:
        for number, jar in enumerate(jars, 1):
            wait_for_media(out, number)
            (stalled,) = [pid for pid, command in children(runner).items() if jar in command]
            os.kill(stalled, signal.SIGSTOP)
            time.sleep(seconds)
            os.kill(stalled, signal.SIGCONT)
        return runner.communicate(timeout=300)


def test_the_testbeds_own_drops_are_not_taken_for_the_links(tmp_path):
    noise = tmp_path / "noise.avi"
    source = ("-f", "lavfi", "-i", "color=size=640x480,noise=alls=100:allf=t", "-t", 0.08)
    ffmpeg(
        *source, "-c:v", "mjpeg", "-huffman", "default", "-pix_fmt", "yuvj420p", "-q:v", 2, noise
    )
    out, jars = tmp_path / "out", ["client.jar", "netem.jar"]
    # More comes in 2 s than the socket holds.
    _, stderr = stop_in_turn(out, ("--media", noise, "--duration", 4), jars, 2)
    for row in Results(out).summary:
        assert 0 < int(row["packets_sent"]) - int(row["packets_received"]) <= int(row["overflowed"])
        assert row["saturated"] == "true"
    [note] = (line for line in stderr.splitlines() if "not lost by the link" in line)
    assert all(row["arm"] in note for row in Results(out).summary)


@pytest.mark.parametrize("jar", ["server.jar", "netem.jar"])
def test_a_long_call_ends_as_soon_as_a_process_dies(tmp_path, jar):
    with start("run", *SHAPED, "--repeats", 1, "--duration", 600, "--out", tmp_path) as runner:
        try:
            wait_for_media(tmp_path, 1)
            (pid,) = [pid for pid, command in children(runner).items() if jar in command]
            os.kill(pid, signal.SIGKILL)
            runner.communicate(timeout=120)
        finally:
            runner.kill()
    assert runner.returncode == 1
    name = "server" if jar == "server.jar" else "link"
    error = Results(tmp_path).manifest["trials"][0]["error"]
    assert error == f"the {name} was killed by signal 9 (SIGKILL)"


def test_a_process_that_stands_still_marks_the_trial(tmp_path):
    names = {"netem.jar": "relay", "client.jar": "client", "server.jar": "server"}
    stdout, stderr = stop_in_turn(tmp_path, ("--media", "audio", "--duration", 6), names, 3)
    assert stdout.count("(stalled)") >= len(names)
    [note] = (line for line in stderr.splitlines() if "are stalled" in line)
    for row, name in zip(Results(tmp_path).summary, names.values(), strict=True):
        assert (row["stalled"], float(row["stall_max_ms"]) > 2000) == ("true", True)
        assert f"the {name}" in note


def test_opus_that_cannot_be_decoded_keeps_its_timings(tmp_path, monkeypatch):
    flags = (*PLAIN, "--media", "audio", "--codec", "opus", "--duration", 0.2)
    monkeypatch.setattr(libopus, "decode", Mock(side_effect=Failure("no libopus")))
    results = run(tmp_path, *flags)
    assert results.row()["packets_received"] == "10"
    assert "there is no received.wav" in results.stderr


# It shapes nothing, but keeps a file for each qdisc. It removes the two that try netem out, and
# then fails as often as the file `failures` says.
_FAILING_TC = """cd "$(dirname "$0")" || exit
case "$*" in
*-json*) echo '[{"handle": "10:", "packets": 9, "drops": 0, "qlen": 0}]' ;;
"qdisc add dev $4 root"*) [ ! -e "$4" ] && touch "$4" ;;
"qdisc show dev"*) [ ! -e "$4" ] || echo "qdisc prio 1: root" ;;
"qdisc del dev"*)
    echo >>tries
    tries=$(wc -l <tries)
    if [ "$tries" -gt 2 ] && [ "$tries" -le $((2 + $(cat failures))) ]; then
        echo "Device or resource busy" >&2 && exit 2
    fi
    rm "$4" ;;
esac"""


@pytest.mark.parametrize(("failures", "second"), [(1, "done"), (99, "failed")])
def test_tc_failing_after_a_call_keeps_it_and_never_shapes_the_next(tmp_path, failures, second):
    need_root("making network namespaces")
    env = stand_in(tmp_path, "tc", _FAILING_TC)
    (tmp_path / "bin" / "failures").write_text(str(failures))
    flags = ("--suite", "none", "--media", "audio", "--link", "delay 1ms,ideal", "--repeats", 1)
    results = run(tmp_path, *flags, "--shaper", "netem", "--duration", 0.2, env=env, status=None)
    assert [trial["state"] for trial in results.manifest["trials"]] == ["done", second]
    assert results.row(link="delay 1ms")["shaper_dropped"] == "0"
    assert "Device or resource busy" in results.stderr
