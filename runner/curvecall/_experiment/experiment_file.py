"""Reads an experiment file into the values of its settings."""

import os
import re
import tomllib
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

from curvecall_analysis.format.named_arm import NamedArm
from curvecall_analysis.format.settings import SETTINGS, Settings, is_list
from curvecall_netem import Profile

from .._common.errors import BadInput, choose
from .._common.files import read_text
from .entries import located, located_arm, split_entries, whole_entries
from .named_arms import arm_of_table
from .recorded_links import from_folder

_STANDARD_INPUT = Path("-")  # its paths start from the current folder, which is its parent
_DEEPEST = 10  # a valid file has at most 3 levels
_LONGEST_QUOTE = 80


def read_experiment(file: Path) -> dict[str, Any]:
    return read_table(_table_in(file), file)


def read_table(table: dict[str, Any], file: Path, known: Collection[str] = ()) -> dict[str, Any]:
    """`known` names the link profiles that are defined elsewhere."""
    values = _with_known_keys(table, Settings.model_fields, f"in {file}")
    profiles = _profiles(values.pop("links", {}), file)
    names = {*known, *profiles}
    settings = {name: _value(name, value, file, names) for name, value in values.items()}
    return settings | {"links": profiles}


def _table_in(file: Path) -> dict[str, Any]:
    text = read_text(Path("/dev/stdin") if file == _STANDARD_INPUT else file, "experiment file")
    if not text.strip():
        raise BadInput(f"experiment file {file} is empty: leave it out to run with the defaults")
    try:
        table = tomllib.loads(text)
        _check_depth(table)
    except RecursionError:
        raise BadInput(
            f"experiment file {file} nests its lists or tables too deeply: "
            "a setting is one value or one list"
        ) from None
    except ValueError as error:  # which a number of thousands of digits raises too
        problem = _with_its_line(str(error), text)
        raise BadInput(f"experiment file {file} is not valid TOML: {problem}") from None
    return table


def _with_its_line(problem: str, text: str) -> str:
    """With escapes, which show what an editor hides, such as a no-break space."""
    if not (found := re.search(r"at line (\d+)", problem)):
        return problem
    line = text.split("\n")[int(found[1]) - 1]
    return f"{problem}: {line[:_LONGEST_QUOTE]!a}"


def _check_depth(value: object, depth: int = 0) -> None:
    """Dotted keys nest to any depth without troubling the parser."""
    if depth > _DEEPEST:
        raise RecursionError
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            _check_depth(each, depth + 1)


def _value(name: str, value: object, file: Path, profiles: Collection[str]) -> object:
    """A value of the wrong type is left as it is, for the model to refuse."""
    origin, folder = f"{name} in {file}", file.parent
    if isinstance(value, str) and not value.strip():
        raise BadInput(f"{origin} is empty: give it a value, or leave it out")
    if SETTINGS[name].is_path and isinstance(value, str):
        return str(folder / os.path.expanduser(value))  # noqa: PTH111 (never raises)
    if not is_list(name):
        return value
    if value == [] and name not in ("engine", "arm", "budget", "score"):
        raise BadInput(f"{origin} is an empty list")
    if isinstance(value, str):
        value = split_entries(name, [value], origin, folder)
    entries = value if isinstance(value, list) else [value]
    return [_entry(name, entry, file, profiles) for entry in entries]


def _entry(name: str, entry: object, file: Path, profiles: Collection[str]) -> object:
    if isinstance(entry, str):
        [whole] = whole_entries([entry], f"an entry of {name} in {file}")
        return located(name, whole, file.parent, profiles)
    if name != "arm":
        return entry
    if not isinstance(entry, dict):
        raise BadInput(f"each arm in {file} is text in quotes or an [[arm]] table, not {entry!r}")
    table = _with_known_keys(entry, NamedArm._fields, f"under [[arm]] in {file}")
    return located_arm(arm_of_table(table), file.parent)


def _profiles(links: object, file: Path) -> dict[str, dict[str, Any]]:
    if not isinstance(links, dict):
        raise BadInput(f"links in {file} defines profiles, as [links.NAME]; did you mean link?")
    return {name.strip(): _profile(name, fields, file) for name, fields in links.items()}


def _profile(name: str, given: object, file: Path) -> dict[str, Any]:
    if not isinstance(given, dict):
        return {"netem": given}
    where = f"under [links.{name}] in {file}"
    fields = _with_known_keys(given, Profile.model_fields, where)
    if isinstance(fields.get("recording"), str):
        [recording] = whole_entries([fields["recording"]], f"recording {where}")
        fields["recording"] = from_folder(recording, file.parent)
    return fields


def _with_known_keys(table: dict[str, Any], keys: Iterable[str], where: str) -> dict[str, Any]:
    values = {}
    for key, value in table.items():
        try:
            name = choose("key", key, keys)
        except BadInput as error:
            raise BadInput(f"{where}: {error}") from None
        if name in values:
            raise BadInput(f"{where}: the key {name!r} comes twice")
        values[name] = value
    return values
