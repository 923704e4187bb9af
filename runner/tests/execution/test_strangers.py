"""Whoever lacks the call key gets nothing, and takes nothing from a call."""

import socket

import pytest
from flood import COOKIE, HELLO, LOOPBACK, REFUSE, VERSION, flood, serving, signed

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
        def with_lengths(*fields):
            return b"".join(len(field).to_bytes(2) + field for field in fields)

        one_way = with_lengths(b"\1", b"\2") + b"\1"
        request = bytes(8) + one_way + with_lengths(b"P-256", b"ecies", b"audio")
        offer = bytes([1, 0, 1]) + with_lengths(b"\4" + bytes(64))  # not on the curve
        body = cookie + bytes(4) + request + b"\1\1" + offer
        return signed(bytes([HELLO, VERSION]) + nonce.to_bytes(8) + body, key)

    flags = ("--curve", "P-256", "--no-warmup", "--out", tmp_path / "out")
    with serving(KEY, *flags) as server, socket.socket(type=socket.SOCK_DGRAM) as caller:
        caller.settimeout(60)
        caller.connect((LOOPBACK, server.port))
        caller.send(hello(1, bytes(16), WRONG_KEY))
        caller.send(hello(2, bytes(16), KEY))
        answer = caller.recv(2000)
        assert answer[:10] == bytes([COOKIE, VERSION]) + (2).to_bytes(8)
        caller.send(hello(2, answer[10:26], KEY))
        answer = caller.recv(2000)
        assert answer[0] == REFUSE
        assert b"not on P-256" in answer
