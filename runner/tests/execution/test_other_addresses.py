"""A server on all of its host's addresses, called at one that it would not answer from."""

import re
import sys

import pytest
from product import in_process, serving, start

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="only Linux has 127.0.0.2"),
]

KEY = {"CALL_KEY": "ab" * 32}
SHORT = ("--suite", "none", "--media", "audio", "--duration", 1, "--no-warmup")


def test_serve_is_heard(tmp_path):
    with serving(tmp_path / "served", *SHORT, listen="0.0.0.0:0", env=KEY) as (_, address):
        dialled = address.replace("0.0.0.0", "127.0.0.2")
        flags = ("--suite", "none", "--no-warmup", "--out", tmp_path / "called")
        assert "Opened 50 of 50" in in_process("call", dialled, *flags, env=KEY).stdout


def test_an_agent_is_heard_through_the_relay(tmp_path):
    with start("agent", "--listen", "0.0.0.0:0", env=KEY) as agent:
        try:
            port = re.search(r":(\d+)$", agent.stdout.readline())[1]
            flags = (*SHORT, "--link", "delay 1ms", "--repeats", 1, "--no-plots", "--out", tmp_path)
            in_process("run", "--server", f"127.0.0.2:{port}", *flags, env=KEY)
        finally:
            agent.kill()
    (received,) = tmp_path.glob("trials/*/received.csv")
    assert len(received.read_text().splitlines()) == 1 + 50
