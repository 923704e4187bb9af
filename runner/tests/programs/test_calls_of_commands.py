"""Real programs in their namespaces."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
from statistics import median

import pytest
from command_arms import LISTENER, experiment, need_namespaces, sender
from product import ROOT, curvecall, in_process, need, need_root, rows, run, start, wait_for

import curvecall_analysis
from curvecall._common.errors import Failure
from curvecall._execution.endpoints import commands
from curvecall._execution.programs import side
from curvecall._execution.programs.side import Side

pytestmark = pytest.mark.slow

FFMPEG = ["ffmpeg", "-v", "error", "-nostdin"]
TO_CLIENT = "rtp://$CLIENT_ADDRESS:5004"
IN_PACKETS = ["-af", "asetnsamples=160", "-c:a", "pcm_mulaw", "-f", "rtp", TO_CLIENT]
SENDER = [*FFMPEG, "-re", "-i", "$MEDIA_FILE_8KHZ", *IN_PACKETS]
RECEIVER = [*FFMPEG, "-i", TO_CLIENT, "-flush_packets", "1", "received.wav"]
UNSEEN = ("seal_mean_us", "open_mean_us", "added_delay_ms", "delay_mean_ms", "overhead_bytes")
UNSEEN += ("typical_delay_ms", "jitter_ms", "mos", "played_pct", "late", "setup_ms", "repair")


@pytest.fixture(autouse=True, scope="module")
def _namespaces():
    need_namespaces()


def is_running(mark):
    return subprocess.run(["pgrep", "-f", f"sleep {mark}"], capture_output=True).returncode == 0


@pytest.fixture(scope="module")
def lossy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("commands")
    arms = {"FFmpeg": (SENDER, RECEIVER), "two streams": (sender(50, 2000, 1, 2), LISTENER)}
    file = experiment(folder, arms, '[[arm]]\nsuite = "none"\n')
    flags = ("--link", "delay 40ms loss 5%", "--duration", 3, "--repeats", 1, "--seed", 1)
    return run(folder, file, "--allow-code", "--pcap", *flags)


def test_the_link_gives_its_delay_and_loss_and_tshark_agrees(lossy):
    row, trial = lossy.row(label="FFmpeg"), lossy.trial(label="FFmpeg")
    packets = rows(trial / "rtp.csv")
    arrived = [each for each in packets if each["left_ns"] != "0"]
    delays_ms = [(int(each["left_ns"]) - int(each["entered_ns"])) / 1e6 for each in arrived]
    assert 40 <= min(delays_ms) < 41
    assert float(row["network_mean_ms"]) == pytest.approx(sum(delays_ms) / len(arrived), abs=0.01)
    assert 1 < float(row["loss_pct"]) < 12
    assert float(row["packet_bytes"]) == 172
    fields = ("-T", "fields", "-e", "rtp.seq", "-e", "udp.length")
    reading = [need("tshark"), "-r", trial / "wire.pcap", "-d", "udp.port==5004,rtp", *fields]
    seen = subprocess.check_output([*reading, "-Y", "rtp && !icmp"], text=True).splitlines()
    assert seen[: len(arrived)] == [f"{each['seq']}\t180" for each in arrived]
    assert float(row["loss_pct"]) == pytest.approx(100 - 100 * len(arrived) / len(packets), 1e-3)


def test_a_program_and_our_own_ends_meet_the_same_losses(lossy):
    theirs = rows(lossy.trial(label="FFmpeg") / "rtp.csv")
    ours = lossy.trial(suite="none")
    opened = {each["seq"] for each in rows(ours / "received.csv")}
    fates = [each["seq"] in opened for each in rows(ours / "sent.csv")]
    assert [each["left_ns"] != "0" for each in theirs][:100] == fates[:100]


def test_the_programs_own_clocks_agree(lossy):
    lines = (lossy.trial(label="two streams") / "client/delays.txt").read_text().splitlines()
    assert 40 <= min(int(line.split()[1]) for line in lines) / 1e6 < 42


def test_what_cannot_be_seen_is_blank_and_the_rest_is_there(lossy):
    row = lossy.row(label="FFmpeg")
    assert [key for key in UNSEEN if row[key]] == []
    assert all(lossy.row(suite="none")[key] for key in UNSEEN)
    assert 0.7 < float(row["stoi"]) < 0.993
    assert float(row["server_command_cpu_ms"]) > 10
    assert float(row["client_command_peak_rss_mb"]) > 20
    assert lossy.row(label="two streams")["first_media_bytes"] == "5.000000"
    assert "left no sound in received.wav" in lossy.stderr
    packets = curvecall_analysis.load(lossy.folder).packets
    own = packets[packets["arm"] == row["arm"]]
    assert own[["seal_ms", "open_ms", "delay_ms", "added_delay_ms"]].isna().all(axis=None)
    assert median(own["network_ms"]) >= 40


def test_every_stream_has_a_row_and_the_largest_stands_for_the_arm(lossy):
    own = [each for each in rows(lossy.folder / "streams.csv") if each["arm"].startswith("two")]
    assert [(each["payload_type"], float(each["packet_bytes"])) for each in own] == [
        ("96", 2000),
        ("97", 1000),
    ]
    assert float(lossy.row(label="two streams")["packet_bytes"]) == 2000


def test_a_budget_holds_for_what_was_seen_and_never_for_a_blank(lossy, tmp_path):
    def gate(budget, status):
        out = tmp_path / str(len(list(tmp_path.iterdir())))
        return in_process("analyze", lossy.folder, "--out", out, "--budget", budget, status=status)

    gate("FFmpeg:packet_bytes<173", 0)
    gate("FFmpeg:packet_bytes<172", 1)
    gate("FFmpeg:seal_mean_us<1000", 1)


def test_each_fault_fails_its_own_trial_and_leaves_no_process(tmp_path, monkeypatch):
    monkeypatch.setattr(commands, "PATIENCE_S", 2)
    monkeypatch.setattr(side, "STOP_GRACE_S", 1)
    mark = f"9{os.getpid()}"
    deaf = ["sh", "-c", f"trap '' TERM; exec sleep {mark}"]
    arms = {
        "exited with status 3; its last line was 'oh'": (["sh", "-c", "echo oh; exit 3"], LISTENER),
        "exited before the call's end": (["true"], LISTENER),
        "was ended by signal 40": (["sh", "-c", "kill -40 $$"], LISTENER),
        "left 'sleep' running": (["sh", "-c", f"setsid sleep {mark} &"], LISTENER),
        "did not end within": (LISTENER, deaf),
        "the server's command sent no RTP": (LISTENER, LISTENER),
    }
    flags = ("--allow-code", "--link", "ideal", "--duration", 1, "--repeats", 1)
    results = run(tmp_path, experiment(tmp_path, arms), *flags, status=1)
    for trial in results.manifest["trials"]:
        assert trial["state"] == "failed"
        assert trial["arm"].removesuffix("/audio/ideal") in trial["error"]
    assert not is_running(mark)


def test_a_lossy_link_excuses_neither_a_crash_nor_media_that_stops(tmp_path):
    def after_a_moment(then):
        return ["sh", "-c", f'"$@"; {then}', "-", "env", "PACKETS=20", *sender()], LISTENER

    arms = {
        "exited with status 3": after_a_moment("exit 3"),
        "stopped sending RTP after": after_a_moment("exec sleep 100"),
    }
    flags = ("--allow-code", "--link", "loss 50%", "--duration", 2, "--repeats", 1, "--seed", 1)
    for trial in run(tmp_path, experiment(tmp_path, arms), *flags, status=1).manifest["trials"]:
        assert trial["state"] == "failed"
        assert trial["arm"].partition("/")[0] in trial["error"]


def test_a_killed_run_leaves_no_process_and_resumes_only_unchanged(tmp_path):
    mark, script = f"8{os.getpid()}", tmp_path / "wait"
    script.write_text(f"#!/bin/sh\ntrap '' TERM\nsetsid sleep {mark} & sleep {mark}\n")
    script.chmod(0o755)
    file, out = experiment(tmp_path, {"mine": (["./wait"], LISTENER)}), tmp_path / "out"
    with start("run", file, "--allow-code", "--out", out) as runner:
        wait_for(lambda: is_running(mark))
        runner.send_signal(signal.SIGKILL)
    wait_for(lambda: not is_running(mark))
    script.write_text("#!/bin/sh\n")
    said = in_process("run", "--resume", out, "--allow-code", status=2).stderr
    assert "a file in the commands of mine has changed" in said


def test_a_program_reaches_nothing_of_this_host(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as ours, Side("client") as client:
        port = ours.getsockname()[1]
        code = (
            "import json, os, socket\n"
            f"refused = socket.socket().connect_ex(('127.0.0.1', {port})) != 0\n"
            "print(json.dumps([refused, socket.if_nameindex(), os.getuid(), os.getppid()]))"
        )
        client.start([sys.executable, "-c", code], {}, tmp_path)
        while not client.ending:
            client.listen(timeout_s=None)
    refused, devices, user, parent = json.loads((tmp_path / "output.log").read_text())
    assert (refused, user, parent) == (True, os.getuid(), 1)
    assert {"lo", "link0"} <= {name for _, name in devices}
    assert not {name for _, name in devices} & {"eth0"}


def test_a_host_without_user_namespaces_is_named(tmp_path, monkeypatch):
    script = tmp_path / "unshare"
    script.write_text("#!/bin/sh\necho 'unshare failed: Operation not permitted' >&2\nexit 1\n")
    script.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    with pytest.raises(Failure, match=r"no user namespaces \(unshare failed"):
        Side("server")


def test_a_host_without_tun_is_refused(tmp_path):
    need_root("hiding a device")
    hidden = ["unshare", "--mount", "sh", "-c", 'mount -t tmpfs none /dev/net && exec "$@"', "-"]
    file = experiment(tmp_path, {"mine": (LISTENER, LISTENER)})
    said = curvecall("run", file, "--allow-code", enter=hidden, status=2, cwd=tmp_path).stderr
    assert "can make no TUN device (/dev/net/tun: No such file" in said


def test_baresip_adds_srtps_tag(tmp_path):
    need("baresip")
    phone = shutil.copy(ROOT / "experiments/baresip-phone", tmp_path)
    arms = {"DTLS": ([phone, "answer", "dtls_srtp"], [phone, "dial", "dtls_srtp"])}
    flags = ("--allow-code", "--two-way", "--link", "delay 10ms", "--duration", 1, "--repeats", 1)
    results = run(tmp_path, experiment(tmp_path, arms), *flags)
    streams = rows(results.folder / "streams.csv")
    assert [float(each["packet_bytes"]) for each in streams] == [182, 182]
    assert float(results.summary[0]["first_media_ms"]) > 40  # SIP, and then DTLS
