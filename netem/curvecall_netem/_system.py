"""Runs ip, tc and iptables inside one network namespace."""

import json
import os
import subprocess
from dataclasses import dataclass
from typing import Any

from ._errors import LinkError


def admin_environment() -> dict[str, str]:
    """Asks for messages in English, and adds the folders that an ordinary user's PATH lacks."""
    return os.environ | {"LC_ALL": "C", "PATH": f"{os.environ['PATH']}:/usr/sbin:/sbin"}


@dataclass(frozen=True)
class Network:
    """`enter` is the command prefix that enters the namespace; empty for a container's own."""

    enter: tuple[str, ...]

    def run(self, *command: str) -> str:
        try:
            done = subprocess.run(
                [*self.enter, *command],
                capture_output=True,
                text=True,
                env=admin_environment(),
                stdin=subprocess.DEVNULL,
            )
        except FileNotFoundError as error:
            raise LinkError(f"{error.filename} is not installed") from None
        if done.returncode:
            raise LinkError(f"{command[0]}: {' '.join(done.stderr.split())}")
        return done.stdout

    def json(self, program: str, *arguments: str) -> Any:
        return json.loads(self.run(program, "-json", *arguments))

    def device_toward(self, address: str) -> str:
        """Asks the routing table, as Docker numbers a container's interfaces in no fixed order."""
        return str(self.json("ip", "route", "get", address)[0]["dev"])
