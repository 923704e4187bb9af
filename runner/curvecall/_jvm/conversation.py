"""A JVM that answers one question after another, each a line of JSON. See Questions in Java."""

import json
import subprocess
from base64 import b64encode
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any


class Conversation:
    def __init__(self, command: Sequence[str], environment: Mapping[str, str]) -> None:
        self._command = command
        self._other_output = b""  # such as the report of a crash
        self._process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,  # a file would lose the news of a full disk
            env=environment,
        )

    def reply_to(self, question: Sequence[object]) -> dict[str, Any] | None:
        """None if the JVM has ended."""
        assert self._process.stdin
        assert self._process.stdout
        text = json.dumps(question, default=lambda data: b64encode(data).decode())
        with suppress(BrokenPipeError):
            self._process.stdin.write(f"{text}\n".encode())
            self._process.stdin.flush()
        for line in self._process.stdout:
            if line.startswith(b'{"') and line.endswith(b"\n"):
                reply: dict[str, Any] = json.loads(line)
                return reply
            self._other_output += line
        self._process.wait()
        return None

    def end(self) -> subprocess.CompletedProcess[bytes]:
        """It holds nothing that must be saved, so it is killed even in mid-answer."""
        self._process.kill()
        self._process.communicate()
        said = self._other_output
        return subprocess.CompletedProcess(self._command, self._process.returncode, said, said)
