"""Experiment files whose arms have commands."""

import json
import sys
from pathlib import Path

from product import unavailable

from curvecall._execution.programs.side import obstacle_to_programs

PHONE = [sys.executable, "-S", str(Path(__file__).with_name("phone.py"))]
LISTENER = [*PHONE, "listen"]


def sender(per_s=50, size=172, *ssrcs):
    return [*PHONE, "send", "$CLIENT_ADDRESS", *map(str, (per_s, size, *ssrcs))]


def experiment(folder, arms, more=""):
    """Takes each arm's two commands, by its label."""
    tables = (
        f"[[arm]]\nlabel = {json.dumps(label)}\nserver_command = {json.dumps(server)}\n"
        f"client_command = {json.dumps(client)}\n"
        for label, (server, client) in arms.items()
    )
    file = folder / "experiment.toml"
    file.write_text(f'media = "audio"\n{"".join(tables)}{more}')
    return file


def need_namespaces():
    if obstacle := obstacle_to_programs():
        unavailable(obstacle)
