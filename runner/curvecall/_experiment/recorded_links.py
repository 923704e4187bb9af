"""The spelling of a recorded link: a file, how to read it, and netem's options on top."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING

from .._common.errors import BadInput, choose
from .._common.files import text_of

if TYPE_CHECKING:
    from curvecall_netem.recordings import Recording


def file_and_rest(spelled: str, folder: Path = Path()) -> tuple[Path, str] | None:
    """A file's name may hold spaces, so the longest start that names one is taken."""
    ends = [len(spelled), *reversed([space.start() for space in re.finditer(r"\s+", spelled)])]
    for end in filter(None, ends):
        path = folder / os.path.expanduser(spelled[:end])  # noqa: PTH111 (never raises)
        if os.path.exists(path) and not os.path.isdir(path):  # noqa: PTH110, PTH112 (never raise)
            return path, spelled[end:].strip()
    return None


def from_folder(spelled: str, folder: Path) -> str:
    """For a link in an experiment file, whose paths start from its own folder."""
    found = folder != Path() and file_and_rest(spelled, folder)
    return f"{found[0]} {found[1]}".strip() if found else spelled


def looks_like_a_file(spelled: str) -> bool:
    return bool(re.match(r"\S*/|\S+\.[a-z]", spelled, re.IGNORECASE)) and "qdisc" not in spelled


def read_recorded(spelled: str) -> tuple["Recording", str]:
    """Also gives the words that are left for netem."""
    if not (found := file_and_rest(spelled)):
        raise BadInput(f"there is no recording named {spelled!r}")
    from curvecall_netem.recordings import OPTIONS, read_recording  # late, as NumPy is slow to load

    options: dict[str, str] = {}
    for key, _, value in (word.partition("=") for word in found[1].split() if "=" in word):
        if (name := choose("option of a recording", key, OPTIONS)) in options:
            raise BadInput(f"link {spelled!r} has {name}= twice")
        if name == "delay" and re.fullmatch(r"[\d.]+[mun]?s", value):
            raise BadInput(f"delay= names a table's column; to add a delay, write 'delay {value}'")
        options[name] = value
    netem = " ".join(word for word in found[1].split() if "=" not in word)
    return read_recording(found[0], options, text_of), netem
