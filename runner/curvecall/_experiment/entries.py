"""The entries of a list setting: split from text, and found from a folder if they are files."""

import os
import re
from collections.abc import Collection, Iterable
from pathlib import Path

from curvecall_analysis.format.named_arm import NamedArm
from curvecall_netem import built_in_profiles

from .._common.errors import BadInput
from .._common.installation import SAMPLES
from .named_arms import parse_arm, split_arms
from .own_code.commands import located_command
from .own_code.libraries import located_libraries
from .recorded_links import from_folder


def split_entries(name: str, texts: Iterable[str], origin: str, folder: Path = Path()) -> list[str]:
    """For text, such as a flag's. An entry of a TOML list is whole, and never comes here."""
    return whole_entries([part for text in texts for part in _split(name, text, folder)], origin)


def whole_entries(entries: Iterable[str], origin: str) -> list[str]:
    """An empty one is refused, as a shell variable that is unset leaves one behind."""
    stripped = [entry.strip() for entry in entries]
    if "" in stripped:
        raise BadInput(f"{origin} {'has an empty entry' if any(stripped) else 'is empty'}")
    return stripped


def located(
    name: str, entry: str, folder: Path = Path(), profiles: Collection[str] = ()
) -> str | NamedArm:
    """A profile's name wins over a file of the same name."""
    match name:
        case "media":
            return _located_media(entry, folder)
        case "curve":
            return _located_curve(entry, folder)
        case "suite" | "engine":
            return located_libraries(entry, folder)
        case "arm":
            return located_arm(parse_arm(entry), folder)
        case "link" if entry not in profiles and entry.lower() not in built_in_profiles():
            return from_folder(entry, folder)
        case _:
            return entry


def located_arm(arm: NamedArm, folder: Path) -> NamedArm:
    return arm._replace(
        suite=located_libraries(arm.suite, folder),
        curve=arm.curve and _located_curve(arm.curve, folder),
        engine=located_libraries(arm.engine, folder),
        server_command=located_command(arm.server_command, folder),
        client_command=located_command(arm.client_command, folder),
    )


def _split(name: str, text: str, folder: Path) -> list[str]:
    if name == "arm":
        return split_arms(text)
    if name == "budget" and ":" in text and len(re.findall("[<>]", text)) == 1:
        return [text]  # the arm that it names may hold a comma
    if _is_one_file(name, str(folder / text)):
        return [text]
    # A comma between digits is a decimal comma, which the link's or budget's parser reports.
    return re.split(r"(?<!\d),|,(?!\d(?!g))" if name in ("link", "budget") else ",", text)


def _is_one_file(name: str, path: str) -> bool:
    file = path
    if name == "media":
        from .._media.entries import file_of  # late, as it brings the readers of captures

        file = file_of(path)
    may_be_file = name in ("media", "curve", "link", "suite", "engine")
    is_file = may_be_file and os.path.isfile(file)  # noqa: PTH113
    return is_file and "," not in path.removeprefix(file)


def _located_curve(entry: str, folder: Path) -> str:
    expanded = os.path.expanduser(entry)  # noqa: PTH111 (never raises)
    is_file = "." in entry or "/" in entry or os.path.lexists(folder / entry.partition("#")[0])
    return str(folder / expanded) if is_file and folder != Path() else expanded


def _located_media(entry: str, folder: Path) -> str:
    if entry.lower() in SAMPLES:
        return entry.lower()
    path = str(folder / os.path.expanduser(entry))  # noqa: PTH111 (never raises)
    return f"./{path}" if path.lower() in SAMPLES else path
