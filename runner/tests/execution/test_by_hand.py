import pytest
from product import Results, address_of, curvecall, quickest, refusal, rows, serving, start

KEY = {"CALL_KEY": "5a" * 32}


@pytest.mark.slow
def test_serve_and_call_make_two_halves_that_analyze_joins(tmp_path):
    served, called = tmp_path / "served", tmp_path / "called"
    flags = ("--curve", "P-256", "--media", "audio", "--duration", 1, "--calls", 1)
    with start("serve", "--listen", "127.0.0.1:0", *flags, "--out", served, env=KEY) as server:
        try:
            address = address_of(server)
            call = ("call", address, "--curve", "P-256")
            no_key = curvecall(*call, "--out", tmp_path / "a", status=1)
            wrong_media = curvecall(*call, "--media", "../x", "--out", called, env=KEY, status=1)
            curvecall(*call, "--out", called, env=KEY)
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
        assert "it offers only audio" in curvecall("call", address, *flags, status=1).stderr
    assert not (tmp_path / "called").exists()


def test_without_a_key_serve_stays_on_loopback(tmp_path):
    assert "loopback only" in refusal("serve", "--listen", "0.0.0.0", cwd=tmp_path)
