"""Puts the file system's refusals into words that name the place and the way out."""

import errno
import os
import shutil
import tempfile
from pathlib import Path

from .errors import BadInput

_NO_SPACE = (os.strerror(errno.ENOSPC), os.strerror(errno.EDQUOT))
_LITTLE_ROOM_BYTES = 1 << 30


def refuse_if_read_only(folder: Path, way_out: str) -> None:
    if not os.access(folder, os.W_OK):
        raise BadInput(f"the results folder {folder} is read-only for this user: {way_out}")


def explained(error: Exception) -> str:
    """FFmpeg and Java pass a full disk on in the system's words, amid their own."""
    if any(words in str(error) for words in _NO_SPACE):
        return f"the disk is full. {how_to_make_room()}"
    if isinstance(error, OSError) and error.strerror:
        return (
            f"cannot use {error.filename}: {error.strerror}" if error.filename else error.strerror
        )
    return str(error)


def how_to_make_room() -> str:
    """A failed write does not say where it was, and our temporary files are gone by now."""
    temporary = Path(tempfile.gettempdir())
    if temporary.name.startswith("curvecall-"):  # our own, within the one that the user knows
        temporary = temporary.parent
    if (free := shutil.disk_usage(temporary).free) >= _LITTLE_ROOM_BYTES:
        return "Make room"
    return (
        f"The temporary folder {temporary} has only {free / 1e6:.1f} MB free. "
        "Make room, or set TMPDIR to another folder"
    )
