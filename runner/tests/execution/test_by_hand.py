from unittest.mock import patch

import pytest
from product import (
    Results,
    address_of,
    in_process,
    quickest,
    refusal,
    rows,
    samples,
    serving,
    start,
)

from curvecall._execution import requests

KEY = {"CALL_KEY": "5a" * 32}


@pytest.mark.slow
def test_serve_and_call_make_two_halves_that_analyze_joins(tmp_path):
    served, called = tmp_path / "served", tmp_path / "called"
    flags = ("--curve", "P-256", "--media", "audio", "--duration", 1, "--calls", 1)
    with start("serve", "--listen", "127.0.0.1:0", *flags, "--out", served, env=KEY) as server:
        try:
            address = address_of(server)
            call = ("call", address, "--curve", "P-256")
            with patch.object(requests, "_CLIENT_PATIENCE_MS", 1000):
                no_key = in_process(*call, "--out", tmp_path / "a", status=1)
            wrong_media = in_process(*call, "--media", "../x", "--out", called, env=KEY, status=1)
            in_process(*call, "--out", called, env=KEY)
            assert server.wait(120) == 0
        finally:
            server.kill()
    assert "no answer" in no_key.stderr
    assert "it offers only audio" in wrong_media.stderr
    assert len(Results(served).manifest["trials"]) == 1

    assert "only a run" in refusal("run", "--resume", called)
    quickest("analyze", called, served, "--out", tmp_path / "both")
    (row,) = rows(tmp_path / "both" / "summary.csv")
    assert (row["curve"], row["packets_sent"], row["packets_received"]) == ("P-256", "50", "50")
    assert not any(KEY["CALL_KEY"].encode() in file.read_bytes() for file in tmp_path.rglob("*.*"))


@pytest.mark.slow
def test_a_name_that_is_not_utf8_is_refused_like_any_other(tmp_path):
    with serving(tmp_path / "served", "--suite", "none", "--media", "audio") as (_, address):
        flags = ("--suite", "none", "--media", "caf\udce9", "--out", tmp_path / "called")
        assert "it offers only audio" in in_process("call", address, *flags, status=1).stderr
    assert not (tmp_path / "called").exists()


@pytest.mark.slow
def test_a_two_way_server_takes_both_kinds_of_caller_and_logs_the_uplinks_keys(tmp_path):
    served, cipher = tmp_path / "served", ("--suite", "srtp", "--curve", "P-256")
    both = (*cipher, "--media", "audio", "--two-way", "--keylog", "--duration", 0.4)
    with serving(served, *both, "--calls", 3) as (server, address):
        said = in_process("call", address, *both, "--warmup", "--out", tmp_path / "two").stdout
        in_process("call", address, *both, "--mtu", 500, "--out", tmp_path / "unlike")
        in_process("call", address, *cipher, "--out", tmp_path / "one")
        assert server.wait(120) == 0
        assert "sent 20 packets, and opened 20" in server.stderr.read()
    assert "Sent 20 packets" in said
    unlike = in_process("analyze", served, tmp_path / "unlike", "--out", tmp_path / "no", status=1)
    assert "differ in their MTU: 1200 and 500" in unlike.stderr
    call_id = Results(tmp_path / "two").manifest["trials"][0]["call_id"]
    up, down = served / "trials" / call_id / "up", tmp_path / "two" / "trials" / "001"
    assert samples(up / "received.wav") == samples(down / "received.wav")
    assert (up / "keys.json").stat().st_mode & 0o777 == 0o600
    for name, senders in (("two", ["server", "client"]), ("one", ["server"])):
        in_process("analyze", served, tmp_path / name, "--out", tmp_path / f"{name}-way")
        streams = rows(tmp_path / f"{name}-way" / "streams.csv")
        assert [(row["sender"], row["packets_received"]) for row in streams] == [
            (sender, "20") for sender in senders
        ]


def test_a_senders_flag_needs_a_caller_that_sends(tmp_path):
    assert "--duration is for what this end sends" in refusal(
        "call", "127.0.0.1:7357", "--duration", 1, cwd=tmp_path
    )


def test_without_a_key_serve_stays_on_loopback(tmp_path):
    assert "loopback only" in refusal("serve", "--listen", "0.0.0.0", cwd=tmp_path)
