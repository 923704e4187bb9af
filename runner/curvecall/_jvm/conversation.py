"""A JVM that replies to each line with a line, and ends if its input closes, as when we die."""

import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress

from .endings import check_ending


class Conversation:
    def __init__(
        self, command: Sequence[str], environment: Mapping[str, str], reply_start: bytes
    ) -> None:
        self.other_output = b""  # such as the report of a crash
        self._java = command[0]
        self._reply_start = reply_start
        self._process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,  # a file would lose the news of a full disk
            env=environment,
        )

    def reply_to(self, line: str) -> bytes | None:
        assert self._process.stdin
        with suppress(BrokenPipeError):  # the wait says why it died
            self._process.stdin.write(f"{line}\n".encode())
            self._process.stdin.flush()
        return self.await_reply()

    def await_reply(self) -> bytes | None:
        """None if the JVM has ended well. Raises if it has failed."""
        assert self._process.stdout
        for line in self._process.stdout:
            if line.startswith(self._reply_start) and line.endswith(b"\n"):
                return line
            self.other_output += line
        check_ending(self._java, self._process.wait(), self.other_output, self.other_output)
        return None

    def close(self) -> None:
        """It holds nothing that must be saved, so it is killed even in mid-answer."""
        self._process.kill()
        self._process.communicate()
