"""Reading the user's files, with a one-line reason when that fails."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from .errors import BadInput

MAX_FILE_BYTES = 1 << 20  # of an experiment, a curve or a key


def read_limited(stream: BinaryIO, limit: int, name: str) -> bytes:
    data = stream.read(limit + 1)
    if len(data) > limit:
        raise BadInput(f"{name} is over the limit of {limit >> 20} MB")
    return data


def read_bytes(path: Path, kind: str, limit: int) -> bytes:
    try:
        with path.open("rb") as stream:
            return read_limited(stream, limit, f"{kind} {path}")
    except OSError as error:
        raise BadInput(f"cannot read {kind} {path}: {error.strerror}") from None


def text_of(data: bytes) -> str:
    """For every text file. A byte that is not of Unicode becomes U+FFFD."""
    return data.decode(json.detect_encoding(data), errors="replace")


def read_text(path: Path, kind: str) -> str:
    """For a file in which every letter matters."""
    if "\ufffd" in (text := text_of(read_bytes(path, kind, MAX_FILE_BYTES))):
        raise BadInput(f"{kind} {path} is not UTF-8 text: save it as UTF-8")
    return text


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="curvecall") as name:
        yield Path(name)
