"""Calls on links that are bad, long or not to be had."""

import json
import os
import subprocess

import pytest
from product import curvecall, refusal, rows, run, unavailable

from curvecall._common.errors import BadInput
from curvecall._execution.testbed import choose_shaper
from curvecall_netem import CLIENT_ADDRESS, SERVER_ADDRESS, LinkError, three_namespaces

ONCE = ("--suite", "none", "--repeats", 1, "--seed", 1)


@pytest.mark.slow
def test_calls_get_through_heavy_loss_and_a_satellite_hop(tmp_path):
    links = ("--link", "loss 30%,delay 600ms,delay 1ms 5ms")
    results = run(tmp_path, *ONCE, *links, "--media", "audio", "--duration", 3)
    assert float(results.row(link="loss 30%")["loss_pct"]) == pytest.approx(30, abs=15)
    assert results.row(link="delay 600ms")["packets_received"] == "150"
    satellite = results.trial(link="delay 600ms")
    due = {row["seq"]: int(row["due_ns"]) for row in rows(satellite / "sent.csv")}
    delays = [int(row["open_end_ns"]) - due[row["seq"]] for row in rows(satellite / "received.csv")]
    # A busy host can only add delay, so the quickest packet shows what the link did.
    assert 600 <= min(delays) / 1e6 < 650
    assert float(results.row(link="delay 600ms")["delay_p50_ms"]) >= 600
    assert "jitter above the mean delay is clipped" in results.stderr


@pytest.mark.slow
def test_a_long_busy_link_drops_only_when_its_queue_is_limited(tmp_path):
    fast = tmp_path / "fast.avi"
    source = ("-f", "lavfi", "-i", "color=size=24x24:rate=500,noise=alls=100:allf=t", "-t", "0.1")
    subprocess.run(
        ["ffmpeg", "-v", "error", *source, "-c:v", "mjpeg", "-q:v", "2", fast], check=True
    )
    links = ("--link", "delay 1s,delay 1s limit 1000")
    results = run(
        tmp_path, *ONCE, *links, "--media", fast, "--mtu", 300, "--duration", 2, "--shaper", "relay"
    )
    roomy, limited = results.row(link="delay 1s"), results.row(link="delay 1s limit 1000")
    assert float(roomy["packets_per_s"]) > 1000
    assert roomy["queue_dropped"] == "0"
    assert int(limited["queue_dropped"]) > 0
    assert int(limited["packets_sent"]) - int(limited["packets_received"]) > 0


@pytest.fixture
def as_root():
    if os.geteuid() != 0:
        unavailable("needs root, to make namespaces and to give up privileges")


@pytest.mark.slow
def test_missing_privilege_is_told_apart_from_a_missing_module(as_root, tmp_path):
    without = ("setpriv", "--bounding-set=-net_admin,-sys_admin")
    command = ("run", *ONCE, "--media", "audio", "--duration", 0.1, "--shaper", "netem")
    message = refusal(*command, enter=without, cwd=tmp_path)
    assert "NET_ADMIN" in message
    assert "sch_netem" not in message

    probe = ["unshare", "--net", "tc", "qdisc", "add", "dev", "lo", "root", "netem"]
    if subprocess.run(probe, capture_output=True).returncode:
        assert "the kernel has no sch_netem" in refusal(*command, cwd=tmp_path)
    else:
        assert "Shaper: netem" in curvecall(*command, cwd=tmp_path).stderr


def test_the_shaper_that_is_named_is_the_one_that_runs():
    assert choose_shaper("auto", True, None).shaper == "netem"
    assert choose_shaper("auto", True, "no module").shaper == "relay"
    assert choose_shaper("netem", False, None).shaper == "none"
    with pytest.raises(BadInput, match="no module"):
        choose_shaper("netem", True, "no module")


@pytest.mark.slow
def test_interfaces_are_found_by_route_and_namespaces_leave_nothing(as_root):
    with three_namespaces() as spaces:
        assert spaces.link.device_toward(CLIENT_ADDRESS) == "client"
        assert spaces.link.device_toward(SERVER_ADDRESS) == "server"
    with pytest.raises(LinkError):
        spaces.link.run("true")


@pytest.mark.slow
def test_the_client_waits_for_a_slow_link_that_its_replies_overtake(tmp_path):
    link = ("--link", "delay 1ms reorder 50% rate 24kbit", "--shaper", "relay")
    results = run(tmp_path, *ONCE, *link, "--media", "video", "--duration", 0.2)
    # A relay that stands still on a busy host is a silence that the link does not explain.
    relay_late_ms = json.loads((results.trial() / "link.json").read_text())["late_max_ms"]
    assert float(results.row()["loss_pct"]) == 0 or relay_late_ms > 200
    assert "to a link of 24 kbit/s" in results.stderr
