"""One program, in namespaces whose only way out is a TUN device that we hold."""

import json
import os
import select
import socket
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from curvecall_analysis.format import files
from curvecall_netem import CLIENT_ADDRESS, SERVER_ADDRESS

from ..._common.errors import Failure
from ..._jvm.running import INHERITED_LOCKS

End = Literal["server", "client"]

STOP_GRACE_S = 5

_WARDEN = Path(__file__).with_name("warden.py")
_UNSHARE = (
    *("unshare", "--map-current-user", "--keep-caps", "--net"),
    *("--pid", "--fork", "--kill-child", "--mount-proc"),
)
_ADDRESSES = {
    "server": (SERVER_ADDRESS, CLIENT_ADDRESS),
    "client": (CLIENT_ADDRESS, SERVER_ADDRESS),
}
_LONGEST_MESSAGE = 1 << 16
_TAIL_BYTES, _LONGEST_QUOTE = 4096, 200


class Ending(BaseModel, frozen=True):
    status: int  # negative for a signal
    exited_s: float  # on the monotonic clock
    was_told_to_stop: bool
    left: list[str]  # the names of the processes that outlived it
    cpu_ms: float
    peak_rss_mb: float | None
    overflowed: int  # packets that its device dropped before the link read them


class Side(AbstractContextManager["Side"]):
    """Raises Failure if this host does not allow it. No process outlives its `with` block."""

    def __init__(self, name: End) -> None:
        if sys.platform != "linux":
            raise Failure("a program's own network namespace needs Linux")
        self.name = name
        self.ending: Ending | None = None
        self.spoke_while_starting: bool | None = None  # None until it has started
        self._output: Path | None = None
        self._socket, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        self.device = -1
        try:
            with theirs:
                self._warden = subprocess.Popen(
                    [*_UNSHARE, sys.executable, "-I", "-S", _WARDEN, str(theirs.fileno())],
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.PIPE,
                    errors="replace",
                    pass_fds=(theirs.fileno(), *INHERITED_LOCKS),
                    start_new_session=True,  # Ctrl-C comes to us, and the terminal stays ours
                )
        except FileNotFoundError:
            self._socket.close()
            raise Failure("unshare, from util-linux, is not installed") from None
        try:
            self.device = self._open_device()
        except BaseException:
            self.__exit__()
            raise

    def _open_device(self) -> int:
        address, peer = _ADDRESSES[self.name]
        message, devices = b"", list[int]()
        with suppress(ConnectionError):
            self._send(address=address, peer=peer, path=f"{os.environ['PATH']}:/usr/sbin:/sbin")
            message, devices, _, _ = socket.recv_fds(self._socket, _LONGEST_MESSAGE, 1)
        if devices:
            os.set_inheritable(devices[0], False)
            return devices[0]
        if not message:
            said = " ".join(self._warden.communicate()[1].split())
            raise Failure(f"this host allows no user namespaces ({said})")
        problem = json.loads(message)
        if problem["file"] == "ip":
            raise Failure("ip, from iproute2, is not installed")
        cause = ": ".join(filter(None, [problem["file"], problem["error"]]))
        raise Failure(f"this user can make no TUN device ({cause})")

    def start(self, command: Sequence[str], environment: Mapping[str, str], folder: Path) -> None:
        self._output = folder / files.OUTPUT
        self._send(
            command=command,
            environment=environment,
            folder=str(folder.resolve()),
            output=str(self._output.resolve()),
        )

    def listen(self, timeout_s: float | None = 0) -> None:
        """Takes the next news of the program, if any comes in that time."""
        if self.ending or not select.select([self._socket], [], [], timeout_s)[0]:
            return
        message = b""
        with suppress(ConnectionError):
            message = self._socket.recv(_LONGEST_MESSAGE)
        match json.loads(message or "null"):
            case {"spoke": bool(spoke)}:
                self.spoke_while_starting = spoke
                self.listen()
            case {"error": str(error)}:
                raise Failure(f"the {self.name}'s command cannot be started: {error}")
            case dict(fields):
                self.ending = Ending(**fields)
            case _:
                raise Failure(f"the {self.name}'s namespace was ended from outside")

    def stop(self) -> Ending:
        """Asks each second, as some programs take a first signal only as a wish."""
        for _ in range(STOP_GRACE_S):
            if not self.ending:
                self._send()
            deadline_s = time.monotonic() + 1
            while not self.ending and (left_s := deadline_s - time.monotonic()) > 0:
                self.listen(left_s)
        if not self.ending:
            raise Failure(
                f"the {self.name}'s command did not end within {STOP_GRACE_S} s of SIGTERM, and "
                "was killed"
            )
        return self.ending

    @property
    def last_words(self) -> str:
        """To end a sentence with. Empty if it wrote nothing."""
        assert self._output
        with self._output.open("rb") as file:
            file.seek(max(self._output.stat().st_size - _TAIL_BYTES, 0))
            lines = file.read().decode(errors="replace").strip().splitlines()
        return f"; its last line was {lines[-1].strip()[:_LONGEST_QUOTE]!r}" if lines else ""

    def _send(self, **fields: Any) -> None:
        with suppress(ConnectionError):  # what it said before it ended tells why
            self._socket.send(json.dumps(fields).encode())

    def __exit__(self, *exception: object) -> None:
        self._socket.close()
        if self.device >= 0:
            os.close(self.device)
            self.device = -1
        with self._warden:  # it ends only once its namespace is empty
            try:
                self._warden.wait(STOP_GRACE_S)
            except subprocess.TimeoutExpired:
                self._warden.kill()


def obstacle_to_programs() -> str | None:
    try:
        with Side("server"):
            return None
    except Failure as error:
        return str(error)
