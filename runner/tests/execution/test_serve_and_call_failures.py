"""One call's trouble ends no other, and whatever was measured is in a manifest."""

import json
import os
import select
import signal
import socket
import threading
import time
from contextlib import contextmanager

import pytest
from product import (
    Results,
    children,
    curvecall,
    need,
    need_root,
    quickest,
    rows,
    serving,
    start,
    wait_for,
    wait_for_media,
)

from curvecall_netem import SERVER_ADDRESS, three_namespaces

pytestmark = pytest.mark.slow

PLAIN = ("--suite", "none")
AUDIO = (*PLAIN, "--media", "audio")


@contextmanager
def nat(address):
    """Yields an address whose callers all reach the server from one port, and a list of them."""
    host, port = address.split(":")
    callers, closing = [], threading.Event()
    with socket.socket(type=socket.SOCK_DGRAM) as near, socket.socket(type=near.type) as far:
        near.bind(("127.0.0.1", 0))
        far.bind(("127.0.0.1", 0))

        def forward():
            while not closing.is_set():
                for ready in select.select([near, far], [], [], 0.05)[0]:
                    datagram, sender = ready.recvfrom(65536)
                    if ready is near:
                        callers.append(sender)
                        far.sendto(datagram, (host, int(port)))
                    else:
                        near.sendto(datagram, callers[-1])

        thread = threading.Thread(target=forward)
        thread.start()
        try:
            yield f"127.0.0.1:{near.getsockname()[1]}", callers
        finally:
            closing.set()
            thread.join()


def trials(folder):
    return Results(folder).manifest["trials"]


def test_a_second_call_from_the_same_address_and_port(tmp_path):
    flags = (*AUDIO, "--duration", 0.2, "--calls", 2)
    with serving(tmp_path / "served", *flags) as (server, direct), nat(direct) as (address, _):
        for name in "ab":
            quickest("call", address, *PLAIN, "--out", tmp_path / name)
        assert server.wait(120) == 0
    assert [trial["state"] for trial in trials(tmp_path / "served")] == ["done"] * 2


def test_no_more_calls_are_admitted_than_will_be_served(tmp_path):
    served = tmp_path / "served"
    with serving(served, *AUDIO, "--duration", 1, "--calls", 2) as (server, address):
        quickest("call", address, *PLAIN, "--out", tmp_path / "first")
        callers = [start("call", address, *PLAIN, "--out", tmp_path / name) for name in "ab"]
        for caller in callers:
            caller.communicate(timeout=300)
        assert server.wait(120) == 0
    assert sorted(caller.returncode for caller in callers) == [0, 1]
    assert [trial["state"] for trial in trials(served)] == ["done"] * 2
    assert len(list(served.glob("trials/*"))) == 2


def test_a_missing_route_costs_packets_and_no_call(tmp_path):
    need_root("making network namespaces")
    served, called, key = tmp_path / "served", tmp_path / "called", {"CALL_KEY": "5a" * 32}
    flags = (*AUDIO, "--duration", 4, "--calls", 1)
    with (
        three_namespaces() as hosts,
        serving(served, *flags, listen=SERVER_ADDRESS, env=key, enter=hosts.server.enter) as both,
        start("call", both[1], *PLAIN, "--out", called, env=key, enter=hosts.client.enter) as call,
    ):
        wait_for_media(called, 1)
        routes = [
            (end, end.run("ip", "route", "show", "default")) for end in (hosts.server, hosts.client)
        ]
        for end, _ in routes:
            end.run("ip", "route", "del", "default")
        time.sleep(0.4)  # long enough to meet one of the client's probes too
        for end, route in routes:
            end.run("ip", "route", "add", *route.split())
        assert (call.wait(120), both[0].wait(120)) == (0, 0)
    done = quickest("analyze", called, served, "--out", tmp_path / "both")
    (row,) = rows(tmp_path / "both" / "summary.csv")
    assert 0 < int(row["packets_received"]) < int(row["packets_sent"]) == 200
    assert "the server's host refused to send" in done.stderr


def test_a_call_whose_log_cannot_be_written_fails_alone(tmp_path):
    served = tmp_path / "served"
    with serving(served, *AUDIO, "--duration", 0.2, "--calls", 2) as (server, address):
        (served / "trials").rmdir()
        (served / "trials").touch()
        quickest("call", address, *PLAIN, "--out", tmp_path / "a", status=1)
        (served / "trials").unlink()
        quickest("call", address, *PLAIN, "--out", tmp_path / "b")
        assert server.wait(120) == 1
    assert [trial["state"] for trial in trials(served)] == ["failed", "done"]
    assert "Not a directory" in trials(served)[0]["error"]


@pytest.mark.parametrize("first", ["serve", "call"])
def test_ctrl_c_in_mid_call_leaves_the_call_in_both_manifests(tmp_path, first):
    served, called = tmp_path / "served", tmp_path / "called"
    with (
        serving(served, *AUDIO, "--duration", 600) as (server, address),
        start("call", address, *PLAIN, "--out", called) as caller,
    ):
        wait_for_media(called, 1)
        for process in (server, caller) if first == "serve" else (caller, server):
            process.send_signal(signal.SIGINT)
            process.communicate(timeout=120)
    (at_server,), (at_client,) = trials(served), trials(called)
    assert at_server["call_id"] == at_client["call_id"]
    assert "done" not in (at_server["state"], at_client["state"])
    assert (served / "trials" / at_server["id"] / "server.json").exists()
    assert (called / "trials" / at_client["id"] / "client.json").exists()
    said = quickest("analyze", called, served, "--out", tmp_path / "both", status=1).stderr
    assert "was left out: it" in said


def test_a_killed_server_leaves_its_call_in_the_manifest(tmp_path):
    served, called = tmp_path / "served", tmp_path / "called"
    with (
        serving(served, *AUDIO, "--duration", 600) as (server, address),
        start("call", address, *PLAIN, "--out", called) as caller,
    ):
        try:
            wait_for_media(called, 1)
            (java,) = children(server)
            os.kill(java, signal.SIGKILL)
            assert server.wait(120) == 1
        finally:
            caller.terminate()
    assert [trial["state"] for trial in trials(served)] == ["interrupted"]


def test_another_socket_with_the_calls_port_number_is_not_counted(tmp_path):
    called = tmp_path / "called"
    with (
        serving(tmp_path / "served", *AUDIO, "--duration", 2) as (_, direct),
        nat(direct) as (address, callers),
        start("call", address, *PLAIN, "--out", called) as caller,
        socket.socket(type=socket.SOCK_DGRAM) as other,
    ):
        other.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1)
        other.bind(("127.0.0.2", wait_for(lambda: callers)[0][1]))
        for _ in range(100):
            other.sendto(bytes(1000), other.getsockname())
        assert caller.wait(120) == 0
    assert '"overflowed" : 0,' in (called / "trials" / "001" / "client.json").read_text()


def test_video_that_ends_early_is_noticed_though_it_has_more_packets_than_frames(tmp_path):
    need("gst-launch-1.0")
    source = "videotestsrc pattern=snow num-buffers=10 ! video/x-raw,framerate=25/1"
    with serving(tmp_path / "served", *PLAIN, "--source", source, "--duration", 1) as (_, address):
        called = quickest("call", address, *PLAIN, "--media", "video", "--out", tmp_path / "called")
    assert len(rows(tmp_path / "called" / "trials" / "001" / "received.csv")) > 25
    assert "ended early" in called.stderr


def test_a_pause_before_the_stream_is_no_stall(tmp_path):
    called = tmp_path / "called"
    player = socket.socket(type=socket.SOCK_DGRAM)
    player.bind(("127.0.0.1", 0))
    held = ("--forward", f"127.0.0.1:{player.getsockname()[1]}", "--wait", 4)
    with (
        player,
        serving(tmp_path / "served", *AUDIO, "--duration", 0.2) as (_, address),
        start("call", address, *PLAIN, *held, "--out", called) as caller,
    ):
        wait_for((called / "stream.sdp").exists)
        (java,) = children(caller)
        os.kill(java, signal.SIGSTOP)
        time.sleep(3)
        os.kill(java, signal.SIGCONT)
        assert caller.wait(120) == 0
    summary = json.loads((called / "trials" / "001" / "client.json").read_text())
    assert summary["health"]["pause_max_ms"] < 2900


def test_a_caller_that_may_not_send_is_told_the_systems_reason(tmp_path):
    need_root("making network namespaces")
    with three_namespaces() as hosts:
        hosts.client.run("iptables", "-A", "OUTPUT", "-p", "udp", "-j", "DROP")
        done = curvecall(
            "call", SERVER_ADDRESS, *PLAIN, enter=hosts.client.enter, cwd=tmp_path, status=1
        )
    assert "Operation not permitted" in done.stderr
