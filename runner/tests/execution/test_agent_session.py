"""A runner's session with an agent is private, and only for those who have the key."""

import itertools
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from importlib.metadata import version

import pytest
from OpenSSL import SSL

from curvecall._common.errors import BadInput, Failure
from curvecall._execution.agents.channel import Channel, Disconnected
from curvecall._execution.agents.remote import connect
from curvecall._execution.agents.service import sessions

KEY, WRONG_KEY = b"k" * 32, b"w" * 32
LOOPBACK = "127.0.0.1"
GREETING = f"curvecall release {version('curvecall')}, protocol 3\n".encode()


def tcp_pair():
    with socket.create_server((LOOPBACK, 0)) as listener:
        return socket.create_connection(listener.getsockname()), listener.accept()[0]


class Wire:
    """Carries a session, keeps all that it carried, and can flip a bit of it."""

    def __init__(self):
        self.carried = bytearray()
        self.flips = False

    def carry(self, source, sink):
        with suppress(OSError):
            while data := source.recv(1 << 16):
                self.carried += data
                sink.sendall(data[:-1] + bytes([data[-1] ^ self.flips]))
        with suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)


@contextmanager
def session(agent_key=KEY):
    wire, (near, a), (b, far) = Wire(), tcp_pair(), tcp_pair()
    with a, b, ThreadPoolExecutor(4) as pool, near, far:
        pool.submit(wire.carry, a, b)
        pool.submit(wire.carry, b, a)
        agent = pool.submit(Channel, far, agent_key, is_agent=True)
        yield Channel(near, KEY, is_agent=False), agent.result(), wire, pool


def test_nothing_that_either_end_sends_can_be_read_on_the_way(tmp_path):
    media = tmp_path / "media"
    media.write_bytes(b"a customer's voice " * 200_000)
    with session() as (runner, agent, wire, pool):
        for sender, receiver in ((runner, agent), (agent, runner)):
            sender.send({"name": "a customer's name"})
            assert receiver.receive() == {"name": "a customer's name"}
            pool.submit(sender.send_file, media)
            receiver.receive_file(tmp_path / "copy")
            assert (tmp_path / "copy").read_bytes() == media.read_bytes()
    assert len(wire.carried) > 2 * media.stat().st_size
    assert [each in wire.carried for each in (b"customer", KEY, runner.call_key)] == [False] * 3


def test_both_ends_get_one_call_key_that_is_new_in_each_session():
    keys = set()
    for _ in range(2):
        with session() as (runner, agent, *_):
            assert runner.call_key == agent.call_key
            keys.add(runner.call_key)
    assert len(keys - {KEY}) == 2


def test_an_altered_message_ends_the_session():
    with session() as (runner, agent, wire, _):
        wire.flips = True
        runner.send("hello")
        with pytest.raises(Disconnected, match="altered"):
            agent.receive()


def test_a_runner_refuses_an_agent_with_another_key():
    with pytest.raises(Disconnected, match="keys differ"), session(WRONG_KEY):
        pass


@pytest.mark.parametrize("flaw", [None, "another key", "no certificate"])
def test_an_agent_admits_only_the_right_key_however_the_runner_insists(flaw):
    from curvecall._execution.agents.tls import _context

    context = _context(WRONG_KEY if flaw else KEY, "runner", "agent")
    if flaw == "no certificate":
        context = SSL.Context(SSL.TLS_METHOD)
    context.set_verify(SSL.VERIFY_NONE)
    with (
        socket.create_server((LOOPBACK, 0)) as listener,
        socket.create_connection(listener.getsockname()) as connection,
        ThreadPoolExecutor() as pool,
    ):
        admitted = pool.submit(next, sessions(listener, KEY, 1 if flaw else 60))
        connection.sendall(GREETING)
        connection.recv(len(GREETING), socket.MSG_WAITALL)
        runner = SSL.Connection(context, connection)
        runner.set_connect_state()
        with suppress(SSL.Error):
            runner.sendall((2).to_bytes(4) + b"{}")
        assert isinstance(admitted.exception(), Failure if flaw else type(None))


@pytest.mark.parametrize(
    "greeting", [b"curvecall agent 4\n" + bytes(32), b"curvecall release 0.3.0\n"]
)
def test_an_agent_of_another_release_is_refused_in_one_line(greeting):
    def greet(listener):
        connection = listener.accept()[0]
        connection.sendall(greeting)
        return connection

    with socket.create_server((LOOPBACK, 0)) as listener, ThreadPoolExecutor() as pool:
        agent = pool.submit(greet, listener)
        with (
            pytest.raises(BadInput, match="install the same release on both hosts"),
            connect(*listener.getsockname(), KEY),
        ):
            pass
        agent.result().close()


@pytest.mark.parametrize("sent", [GREETING[:5], GREETING + b"\x16\x03\x01"])
def test_a_stranger_cannot_hold_an_agent_by_sending_its_proof_slowly(sent, monkeypatch):
    ours, theirs = tcp_pair()
    with ours, theirs:
        theirs.sendall(sent)
        # Each read is in time, but not all of them together.
        seconds = itertools.count(step=10 / len(sent) + 0.01)
        monkeypatch.setattr(time, "monotonic", lambda: next(seconds))
        with pytest.raises(Disconnected, match="too long"):
            Channel(ours, KEY, is_agent=True)
