"""Whoever lacks the call key gets nothing, and takes nothing from a call."""

import itertools
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from types import SimpleNamespace

import pytest
from flood import COOKIE, HELLO, LOOPBACK, REFUSE, TAG_BYTES, flood, serving, signed

from curvecall._common.errors import Failure
from curvecall._execution.agents import channel
from curvecall._execution.agents.channel import Channel, Disconnected
from curvecall._execution.agents.service import sessions

KEY, WRONG_KEY = b"k" * 32, b"w" * 32


@pytest.mark.slow
def test_a_flood_takes_nothing_from_a_call_and_draws_only_cookies(tmp_path):
    figures = flood(tmp_path, 3, "--no-warmup")
    # A busy host may fill the socket's buffer, which the client must then own up to.
    assert figures["packets lost"] <= figures["overflowed"]
    sent = sum(each["sent"] for name, each in figures.items() if name.endswith("to the client"))
    assert sent > 3000
    assert sent - figures["overflowed"] <= figures["strangers"] <= sent
    assert max(figures["lines printed"].values()) < 5
    assert max(figures["rows logged"].values()) == figures["packets sent"] == 350

    replays = figures.pop("replays to the server")
    assert 0 < replays["answers"] <= replays["hellos"]
    assert replays["longest_answer"] < figures["hello bytes"]
    assert [each["answers"] for name, each in figures.items() if " to the " in name] == [0] * 5


@pytest.mark.slow
def test_the_server_looks_at_a_point_only_after_the_tag_and_the_cookie(tmp_path):
    def hello(nonce, cookie, key):
        fields = (b"P-256", b"ecies", b"audio", b"\4" + bytes(64))  # not on the curve
        body = b"".join(len(field).to_bytes(2) + field for field in fields)
        return signed(bytes([HELLO, 1]) + nonce.to_bytes(8) + cookie + body, key)

    flags = ("--curve", "P-256", "--no-warmup", "--out", tmp_path / "out")
    with serving(KEY, *flags) as server, socket.socket(type=socket.SOCK_DGRAM) as caller:
        caller.settimeout(60)
        caller.connect((LOOPBACK, server.port))
        caller.send(hello(1, bytes(16), WRONG_KEY))
        caller.send(hello(2, bytes(16), KEY))
        answer = caller.recv(2000)
        assert answer[:10] == bytes([COOKIE, 1]) + (2).to_bytes(8)
        caller.send(hello(2, answer[10:-TAG_BYTES], KEY))
        answer = caller.recv(2000)
        assert answer[0] == REFUSE
        assert b"not on P-256" in answer


class Insistent(Channel):
    """A runner that goes on although the agent's proof is not for its key."""

    def _receive_frame(self, limit=0):
        return b""


def test_an_agent_admits_only_the_right_key_however_the_runner_insists():
    def admitted(key, timeout_s):
        with (
            socket.create_server((LOOPBACK, 0)) as listener,
            socket.create_connection(listener.getsockname()) as connection,
            ThreadPoolExecutor() as pool,
        ):
            session = pool.submit(next, sessions(listener, KEY, timeout_s))
            with suppress(Disconnected):
                runner = Insistent(connection, key, is_agent=False)
                runner.send({})
                runner.send({"request": "host", "order": None})
            return session.result().call_key == runner.call_key

    assert admitted(KEY, 60)
    with pytest.raises(Failure, match="no runner came"):
        admitted(WRONG_KEY, 1)


def test_a_stranger_cannot_hold_an_agent_by_sending_its_proof_slowly(monkeypatch):
    ours, theirs = socket.socketpair()
    with ours, theirs:
        theirs.sendall(channel._BANNER + bytes(100))
        seconds = itertools.count(step=6)  # each read is in time, but not all of them together
        monkeypatch.setattr(channel, "time", SimpleNamespace(monotonic=lambda: next(seconds)))
        with pytest.raises(Disconnected, match="too long"):
            Channel(ours, bytes(32), is_agent=True)
