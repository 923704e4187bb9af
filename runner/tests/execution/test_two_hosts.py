import json
import re
import socket
import statistics
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from hosts import SERVER_IPV6, hosts_with_nat
from product import NEVER_LATE, SPEECH, refusal, rows, run, samples, start, wait_for

from curvecall._common.address import Endpoint
from curvecall._common.errors import BadInput, Failure
from curvecall._execution.agents.remote import connect
from curvecall._execution.agents.server import LocalServerAgent
from curvecall._execution.agents.service import listen, serve_as_server, sessions
from curvecall_netem import SERVER_ADDRESS

SHIFT_S = 1000
AUDIO = ("--media", "audio", "--repeats", 1)


@contextmanager
def agent(address, enter=()):
    with start("agent", "--listen", address, enter=enter) as process:
        try:
            found = re.fullmatch(
                r"CALL_KEY=(\w{64}) ./curvecall run --server \S+:(\d+)\n", process.stdout.readline()
            )
            process.key, process.port = found[1], int(found[2])
            yield process
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def far():
    with hosts_with_nat() as hosts:
        shifted = (*hosts.server.enter, "unshare", "--time", f"--monotonic={SHIFT_S}")
        with agent("[::]", shifted) as process:
            yield {"env": {"CALL_KEY": process.key}, "enter": hosts.client.enter}


def assert_right_within_the_bound(results):
    """We know the shift, so the logs give the true delay."""
    trial, row = results.trial(), results.row()
    due = {each["seq"]: int(each["due_ns"]) - SHIFT_S * 10**9 for each in rows(trial / "sent.csv")}
    true_ms = statistics.mean(
        (int(r["open_end_ns"]) - due[r["seq"]]) / 1e6 for r in rows(trial / "received.csv")
    )
    assert 0 < true_ms < 1000
    assert abs(float(row["delay_mean_ms"]) - true_ms) <= float(row["clock_bound_ms"])
    return float(row["clock_bound_ms"])


@pytest.mark.slow
def test_over_ipv4_from_behind_a_nat(far, tmp_path):
    flags = ("--server", SERVER_ADDRESS, "--curve", "EW256357", "--codec", "l16", "--duration", 2)
    results = run(tmp_path, *AUDIO, *NEVER_LATE, *flags, **far)
    assert assert_right_within_the_bound(results) < 10
    assert (results.row()["link"], results.manifest["real_path"]) == ("real-path", True)
    assert samples(results.trial() / "received.wav") == samples(SPEECH)[:64000]
    assert "±" in results.stdout
    assert "±" in (results.folder / "report.html").read_text()
    key = far["env"]["CALL_KEY"].encode()
    assert not any(key in file.read_bytes() for file in tmp_path.rglob("*.*"))


@pytest.mark.slow
def test_over_ipv6_on_a_lopsided_path(far, tmp_path):
    file = tmp_path / "lopsided.toml"
    file.write_text('link = "lopsided"\n[links.lopsided]\ndown = "delay 30ms"\nup = "delay 2ms"')
    results = run(
        tmp_path, file, *AUDIO, "--server", SERVER_IPV6, "--suite", "none", "--duration", 1, **far
    )
    assert results.row()["real_path"] == "true"
    assert "crossed a real network" in (results.folder / "report.html").read_text()
    assert json.loads((results.trial() / "link.json").read_text())["header_bytes"] == 62
    assert 16 <= assert_right_within_the_bound(results) < 26


@pytest.mark.slow
def test_a_narrow_link_over_ipv6_counts_its_longer_header(far, tmp_path):
    flags = ("--server", SERVER_IPV6, "--suite", "none", "--link", "rate 90kbit")
    results = run(tmp_path, *AUDIO, *flags, "--duration", 0.2, **far)
    assert f"offered {50 * 8 * (160 + 12 + 8 + 40 + 14) / 1000} kbit/s" in results.stderr


@pytest.fixture(scope="module")
def near():
    with agent("127.0.0.1:0") as process:
        yield process


@pytest.mark.slow
def test_a_wrong_or_missing_key_is_refused_before_anything_starts(near, tmp_path, monkeypatch):
    command = ("run", *AUDIO, "--server", f"127.0.0.1:{near.port}")
    assert "needs the key" in refusal(*command, cwd=tmp_path)
    monkeypatch.setenv("CALL_KEY", "0" * 64)
    assert "keys differ" in refusal(*command, cwd=tmp_path)
    monkeypatch.setenv("CALL_KEY", near.key)
    assert "netem cannot run" in refusal(*command, "--shaper", "netem", cwd=tmp_path)
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_a_run_with_an_agent_goes_on_until_added_delay_is_settled(near, tmp_path, monkeypatch):
    monkeypatch.setenv("CALL_KEY", near.key)
    flags = ("--suite", "none,padding", "--media", "audio", "--duration", 0.2, "--margin", 60_000)
    server = ("--server", f"127.0.0.1:{near.port}")
    results = run(tmp_path, *server, *flags)
    assert results.manifest["stopping"]["ended"] == "settled"
    assert not any(trial["beside"] for trial in results.manifest["trials"])
    assert "first given without the time on the network" in " ".join(results.stdout.split())
    assert results.row(suite="padding")["stalled_ms"]


@pytest.mark.slow
def test_an_agent_takes_one_run_at_a_time_and_no_paths(near):
    address = ("127.0.0.1", near.port)
    with socket.create_connection(address), connect(*address, bytes.fromhex(near.key)) as session:
        assert session.ask("log", "../../etc/passwd") is None
        for request, order in (("shell", "true"), ("start", {"media_id": "/etc/passwd"})):
            with pytest.raises(Failure, match="does not take"):
                session.ask(request, order)
        with pytest.raises(BadInput, match="busy"), connect(*address, bytes.fromhex(near.key)):
            pass


@pytest.mark.slow
def test_losing_the_agent_ends_the_run_with_the_cause(tmp_path):
    with agent("127.0.0.1:0") as process:
        flags = ("--suite", "none", "--media", "audio", "--duration", 600, "--out", tmp_path)
        with start(
            "run", "--server", f"127.0.0.1:{process.port}", *flags, env={"CALL_KEY": process.key}
        ) as runner:
            wait_for(lambda: list(tmp_path.glob("trials/*/received.csv")))
            process.kill()
            stderr = runner.communicate(timeout=120)[1]
    assert runner.returncode == 1
    assert "lost the agent" in stderr.splitlines()[-1]
    states = [
        trial["state"] for trial in json.loads((tmp_path / "manifest.json").read_text())["trials"]
    ]
    assert states == ["failed"] + 4 * ["pending"]


def test_a_bug_in_an_agent_is_not_taken_for_a_refused_order(monkeypatch):
    monkeypatch.setattr(LocalServerAgent, "host", lambda _: {}["missing"])
    key = bytes(32)
    with listen(Endpoint(host="127.0.0.1", port=0)) as listener, ThreadPoolExecutor() as pool:
        runners = sessions(listener, key, 120)
        served = pool.submit(lambda: serve_as_server(next(runners)))
        with connect(*listener.getsockname(), key) as session:
            with pytest.raises(Failure, match=r"a bug in the agent: KeyError\('missing'\)"):
                session.ask("host")
            assert session.ask("log", "sent.csv") is None
        served.result()


@pytest.mark.slow
def test_every_kind_of_call_reaches_another_host(far, tmp_path):
    flags = ("--server", SERVER_ADDRESS, "--suite", "dtls-srtp:version=1.3", "--duration", 0.5)
    flags += (*AUDIO, "--link", "delay 20ms", "--no-warmup", "--no-plots", "--no-rerun")
    for kind, streams in (
        (("--two-way", "--keylog"), 2),
        (("--parties", 3), 6),
        (("--setup-only",), 0),
    ):
        results = run(tmp_path / kind[0], *flags, *kind, **far)
        found = rows(results.folder / "streams.csv")
        assert len(found) == streams
        for each in found:
            assert 0 < float(each["typical_delay_ms"]) + float(each["clock_bound_ms"]) < 2000
            assert each["packets_received"] == "25"
        assert 40 < float(results.row()["handshake_ms"]) < 10_000
    assert [file.stat().st_mode & 0o777 for file in tmp_path.rglob("keys.json")] == [0o600] * 2


@pytest.mark.slow
def test_a_conference_under_two_layers_is_repaired_through_another_host(far, tmp_path):
    flags = ("--server", SERVER_ADDRESS, "--suite", "sframe+srtp", "--curve", "P-256", *AUDIO)
    flags += ("--parties", 3, "--link", "delay 5ms loss 10%", "--seed", 1, "--duration", 1)
    flags += ("--repair", "nack", "--playout", 5000, "--no-warmup", "--no-plots", "--no-rerun")
    row = run(tmp_path, *flags, **far).row()
    assert float(row["loss_pct"]) < 5 < 10 < float(row["link_loss_pct"]) < 30
    assert row["readable_by"] == "the parties"
