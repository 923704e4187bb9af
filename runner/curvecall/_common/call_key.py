"""The secret that two hosts share. It never goes on a command line, where `ps` would show it."""

import re
import secrets
from pathlib import Path

from .environment import variable
from .errors import BadInput
from .files import read_text

KEY_BYTES = 32
NO_KEY = bytes(KEY_BYTES)  # on loopback, `serve` and `call` need none
VARIABLE = "CALL_KEY"


def new_key() -> bytes:
    return secrets.token_bytes(KEY_BYTES)


def given_key(file: str | None) -> bytes | None:
    text = (read_text(Path(file), "key file") if file else variable(VARIABLE)).strip()
    if not text and not file:
        return None
    if not re.fullmatch(f"[0-9a-fA-F]{{{2 * KEY_BYTES}}}", text):
        raise BadInput(f"{file or VARIABLE} must hold a call key of {2 * KEY_BYTES} hex digits")
    return bytes.fromhex(text)
