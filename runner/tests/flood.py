"""Floods both ends of a call of its own, on loopback, and prints what that did to them.

Usage: .venv/bin/python runner/tests/flood.py [SECONDS]
"""

import hmac
import itertools
import json
import random
import re
import secrets
import socket
import struct
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from product import rows, start, wait_for

LOOPBACK = "127.0.0.1"
RATE = 10_000  # datagrams a second, to each end
QUIET_S = 2  # of the call, before the flood and after it
HELLO, COOKIE, REFUSE = 4, 5, 7
VERSION = 3
TAG_BYTES = 16


def signed(body, key):
    return body + hmac.digest(key, body, "sha256")[:TAG_BYTES]


@contextmanager
def running(key, *arguments):
    with start(*arguments, env={"CALL_KEY": key.hex()}) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def serving(key, *flags):
    listen = ("--listen", f"{LOOPBACK}:0", "--media", "audio")
    with running(key, "serve", *listen, *flags) as server:
        while not (found := re.search(r"^Serving .* on \S+:(\d+)\. ", server.stderr.readline())):
            assert server.poll() is None, "serve did not start"
        server.port = int(found[1])
        yield server


class Stranger:
    """Sends one kind of datagram to one end, from a port of its own."""

    def __init__(self, port, datagrams):
        self.socket = socket.socket(type=socket.SOCK_DGRAM)
        self.socket.connect((LOOPBACK, port))
        self._datagrams = itertools.cycle(datagrams)
        self.sent = self.sent_bytes = self.hellos = self.answers = self.answered_bytes = 0
        self.longest_answer = 0

    def send(self):
        datagram = next(self._datagrams)
        self.sent_bytes += self.socket.send(datagram)
        self.sent += 1
        self.hellos += datagram[:2] == bytes([HELLO, VERSION])

    def receive(self):
        with suppress(BlockingIOError):
            while True:
                length = len(self.socket.recv(1 << 16, socket.MSG_DONTWAIT))
                self.answers += 1
                self.answered_bytes += length
                self.longest_answer = max(self.longest_answer, length)

    def figures(self):
        return {name: value for name, value in vars(self).items() if isinstance(value, int)}


def captured(pcap):
    """The time, source port and datagram of each whole record in the client's capture so far."""
    data, at, records = pcap.read_bytes() if pcap.exists() else b"", 24, []
    while at + 16 <= len(data):
        seconds, nanoseconds, length = struct.unpack_from(">III", data, at)
        at += 16 + length
        if at <= len(data):
            udp = data[at - length + 20 : at]
            records.append((seconds + nanoseconds / 1e9, int.from_bytes(udp[:2]), udp[8:]))
    return records


def kinds_of_datagram(real):
    dice = random.Random(1)
    hellos = [datagram for datagram in real if datagram[0] == HELLO]
    lengths = [0, 1, 17, 18, 3000, *(dice.randrange(1400) for _ in range(995))]
    return {
        "garbage": [dice.randbytes(length) for length in lengths],
        "replays": real,
        "forged hellos": [
            signed(dice.choice(hellos)[:-TAG_BYTES], dice.randbytes(32)) for _ in range(1000)
        ],
    }


def jvm_memory_mb(command):
    """Resident. The command's only child is its JVM."""
    jvm = subprocess.check_output(["pgrep", "-P", str(command.pid)], text=True).strip()
    return round(int(subprocess.check_output(["ps", "-o", "rss=", "-p", jvm])) / 1024, 1)


def pour(strangers, kinds, until):
    """Each sends its share of the rate, and catches up after a stall."""
    began, turns = time.time(), 0
    while (now := time.time()) < until:
        due = min(int((now - began) * RATE / kinds) - turns, 20)
        for stranger in strangers:
            for _ in range(due):
                stranger.send()
            stranger.receive()
        turns += due
        if due < 20:
            time.sleep(0.002)


def flood(folder, seconds, *flags):
    """The flags go to both `serve` and `call`."""
    key, served, called = secrets.token_bytes(32), folder / "served", folder / "called"
    trial = called / "trials" / "001"
    once = ("--duration", seconds + 2 * QUIET_S, "--calls", 1, "--curve", "EW256357")
    with ExitStack() as stack:
        server = stack.enter_context(serving(key, *once, *flags, "--out", served))
        call = ("call", f"{LOOPBACK}:{server.port}", "--pcap", *flags, "--out", called)
        client = stack.enter_context(running(key, *call))
        first_media, *_ = wait_for(
            lambda: [at for at, _, data in captured(trial / "wire.pcap") if data[0] >> 6 == 2]
        )
        time.sleep(max(first_media + QUIET_S - time.time(), 0))
        records = captured(trial / "wire.pcap")
        _, client_port, hello = records[0]
        kinds = kinds_of_datagram([datagram for *_, datagram in records])
        ends = {"server": server, "client": client}
        strangers = {
            f"{kind} to the {end}": Stranger(port, datagrams)
            for end, port in (("server", server.port), ("client", client_port))
            for kind, datagrams in kinds.items()
        }
        for stranger in strangers.values():
            stack.enter_context(stranger.socket)
        memory = {end: [jvm_memory_mb(command)] for end, command in ends.items()}
        for share in (0.5, 1):
            pour(strangers.values(), len(kinds), first_media + QUIET_S + share * seconds)
            for end, command in ends.items():
                memory[end].append(jvm_memory_mb(command))
        said = {end: "".join(command.communicate(timeout=180)) for end, command in ends.items()}
        assert (server.returncode, client.returncode) == (0, 0), said
        for stranger in strangers.values():
            stranger.receive()
    summary = json.loads((trial / "client.json").read_text())
    (sent_log,) = served.glob("trials/*/sent.csv")
    return {
        "packets sent": summary["packets_announced"],
        "packets lost": summary["packets_announced"] - summary["packets_opened"],
        "strangers": summary["strangers"],
        "overflowed": summary["overflowed"],
        "JVM MB before, halfway, after": memory,
        "lines printed": {end: len(text.splitlines()) for end, text in said.items()},
        "rows logged": {"server": len(rows(sent_log)), "client": len(rows(trial / "received.csv"))},
        "hello bytes": len(hello),
        **{name: stranger.figures() for name, stranger in strangers.items()},
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for name, figure in flood(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 60).items():
            print(f"{name}: {figure}")
