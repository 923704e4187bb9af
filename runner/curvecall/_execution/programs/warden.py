"""The first process of a program's namespaces. When it ends, the kernel ends all the others.

It is run as a script, and imports nothing of ours, so that it starts quickly. Its one argument is a
socket to the runner, and it ends when that closes.
"""

import fcntl
import json
import os
import resource
import select
import signal
import socket
import struct
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

DEVICE = "link0"

_TUNSETIFF, _IFF_TUN, _IFF_NO_PI = 0x400454CA, 0x0001, 0x1000  # from linux/if_tun.h
_QUEUE_PACKETS = 10_000  # that wait for the link to read them
_STARTING_STEP_S, _STEP_S = 0.02, 0.251
_QUIET_WITH_A_PORT_S, _QUIET_S, _LONGEST_START_S = 0.2, 1, 10
_LINGER_S = 0.5  # for a child that ends with its parent
_LONGEST_MESSAGE = 1 << 20


def _open_device(address: str, peer: str, path: str) -> int:
    """Its only route is to the peer."""
    device = os.open("/dev/net/tun", os.O_RDWR)
    fcntl.ioctl(device, _TUNSETIFF, struct.pack("16sH22x", DEVICE.encode(), _IFF_TUN | _IFF_NO_PI))
    with suppress(FileNotFoundError):  # or the kernel itself would send the first packets
        Path(f"/proc/sys/net/ipv6/conf/{DEVICE}/disable_ipv6").write_text("1")
    steps = (
        "link set lo up",
        f"address add {address} peer {peer} dev {DEVICE}",
        f"link set {DEVICE} txqueuelen {_QUEUE_PACKETS} up",
        f"route add default dev {DEVICE}",  # some programs find their own address by it
    )
    done = subprocess.run(
        ["ip", "-batch", "-"],
        input="\n".join(steps),
        capture_output=True,
        text=True,
        env={"PATH": path},
    )
    if done.returncode:
        raise OSError(f"ip: {' '.join(done.stderr.split())}")
    return device


def _processes() -> list[dict[str, str]]:
    """The status of each but this one."""
    found = []
    for file in Path("/proc").glob("[0-9]*/status"):
        with suppress(OSError):  # it has just ended
            lines = (line.partition(":") for line in file.read_text(errors="replace").splitlines())
            found.append({name: value.strip() for name, _, value in lines})
    return [each for each in found if each.get("Pid", "1") != "1"]


def _has_a_port() -> bool:
    tables = (Path("/proc/net", name) for name in ("udp", "tcp", "udp6", "tcp6"))
    return any(len(table.read_text().splitlines()) > 1 for table in tables if table.exists())


def _sent_and_dropped() -> tuple[int, int]:
    counts = Path("/proc/net/dev").read_text().partition(f"{DEVICE}:")[2].split()
    return int(counts[9]), int(counts[11])


def _cpu_s() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


class _Watch:
    """Of one command, and of all that it starts."""

    def __init__(self, runner: socket.socket, order: dict[str, Any]) -> None:
        self._runner, self._cpu_before_s = runner, _cpu_s()
        self._peak_kb = 0
        self._status: int | None = None
        self._is_starting, self._was_told_to_stop = True, False
        with Path(order["output"]).open("wb") as output:
            self._process = subprocess.Popen(
                order["command"],
                cwd=order["folder"],
                env=order["environment"],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        self._started_s = self._busy_s = self._exited_s = time.monotonic()

    def run(self) -> None:
        while True:
            is_alone = self._reap()
            processes = _processes()
            peaks_kb = (int(each.get("VmHWM", "0").split()[0]) for each in processes)
            self._peak_kb = max(self._peak_kb, sum(peaks_kb))
            if self._is_starting:
                self._see_if_ready(processes)
            lingers = self._status is not None and time.monotonic() > self._exited_s + _LINGER_S
            if is_alone or (lingers and not self._was_told_to_stop):
                return self._report(left=[each["Name"] for each in processes])
            is_settled = not (self._is_starting or self._was_told_to_stop)
            step_s = _STEP_S if is_settled and self._status is None else _STARTING_STEP_S
            if select.select([self._runner], [], [], step_s)[0]:
                if not self._runner.recv(_LONGEST_MESSAGE):
                    return None
                self._was_told_to_stop |= self._status is None
                if self._was_told_to_stop:
                    with suppress(ProcessLookupError):
                        os.kill(-1, signal.SIGTERM)  # all of this namespace, but its first process

    def _reap(self) -> bool:
        """Returns whether no other process is left."""
        try:
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if ended[0] == self._process.pid:
                    self._status = self._process.returncode = os.waitstatus_to_exitcode(ended[1])
                    self._exited_s = time.monotonic()
        except ChildProcessError:
            return True
        return False

    def _see_if_ready(self, processes: list[dict[str, str]]) -> None:
        now_s = time.monotonic()
        if any(each.get("State", "R")[0] in "RD" for each in processes):
            self._busy_s = now_s
        spoke = _sent_and_dropped()[0] > 0
        is_quiet = now_s - self._busy_s > (_QUIET_WITH_A_PORT_S if _has_a_port() else _QUIET_S)
        if spoke or is_quiet or now_s - self._started_s > _LONGEST_START_S:
            self._is_starting = False
            _send(self._runner, spoke=spoke)

    def _report(self, left: list[str]) -> None:
        _send(
            self._runner,
            status=self._status,
            exited_s=self._exited_s,
            was_told_to_stop=self._was_told_to_stop,
            left=left,
            cpu_ms=1000 * (_cpu_s() - self._cpu_before_s),
            peak_rss_mb=self._peak_kb / 1024 or None,
            overflowed=_sent_and_dropped()[1],
        )


def _send(runner: socket.socket, **fields: object) -> None:
    runner.send(json.dumps(fields).encode())


def _main(runner: socket.socket) -> None:
    assert os.getpid() == 1, "outside a namespace of its own, it would signal every process"
    try:
        device = _open_device(**json.loads(runner.recv(_LONGEST_MESSAGE)))
        socket.send_fds(runner, [b"{}"], [device])
        os.close(device)
        if order := runner.recv(_LONGEST_MESSAGE):
            _Watch(runner, json.loads(order)).run()
    except OSError as error:
        with suppress(OSError):
            _send(runner, error=error.strerror or str(error), file=error.filename)


if __name__ == "__main__":
    _main(socket.socket(fileno=int(sys.argv[1])))
