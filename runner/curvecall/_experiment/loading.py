"""An experiment's settings: a flag beats the environment, which beats the file and the default."""

import os
import re
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, cast, get_args

from pydantic import Field, ValidationError, field_validator

from curvecall_analysis.format.settings import SETTINGS, Settings, Shaper, default_of, flag_of
from curvecall_netem import Profile, built_in_profiles

from .._common.errors import BadInput, choose
from .._common.files import read_text
from .._common.installation import SAMPLES
from .._jvm.catalogue import catalogue
from .._media.entries import file_of
from .named_arms import NamedArm, arm_of_table, parse_arm, split_arms
from .recorded_links import from_folder

REAL_PATH = "real-path"  # the link to another host, with nothing added


class Experiment(Settings, frozen=True):
    """The settings, with the checks that need Java or the link profiles."""

    links: dict[str, Profile] = Field(default={})

    @field_validator("shaper", mode="before")
    @classmethod
    def _however_spelled(cls, spelled: object) -> str:
        return choose("shaper", str(spelled), get_args(Shaper))

    @field_validator("mtu")
    @classmethod
    def _holds_every_control_message(cls, mtu: int) -> int:
        if mtu < (least := catalogue().min_mtu):
            raise ValueError(f"input should be greater than or equal to {least}")
        return mtu

    @field_validator("parties")
    @classmethod
    def _is_a_conference(cls, parties: int | None) -> int | None:
        if parties is not None and parties not in range(3, (most := catalogue().most_parties) + 1):
            raise ValueError(f"input should be from 3 to {most} (two parties are --two-way)")
        return parties

    def if_given(self, name: str) -> Any:
        """None where the setting has only its default."""
        return getattr(self, name) if name in self.model_fields_set else None

    @property
    def share(self) -> tuple[int, int]:
        """Which shard this is, and of how many."""
        index, shards = (self.shard or "1/1").split("/")
        return int(index), int(shards)


def load_experiment(file: Path | None, flags: Mapping[str, object]) -> Experiment:
    """For a whole run, which has every setting."""
    experiment = load_settings(dict.fromkeys(SETTINGS) | dict(flags), experiment_file(file))
    if (experiment.has_conference or experiment.setup_only) and not experiment.if_given("media"):
        return experiment.model_copy(update={"media": ["audio"]})
    return experiment


def setting(name: str, flag: object = None) -> Any:
    """One setting, from its flag or its variable, for a command that reads no experiment file."""
    return getattr(load_settings({name: flag}), name)


def experiment_file(given: Path | None = None) -> Path | None:
    return given or (Path(named) if (named := variable("experiment")) else None)


def variable(name: str) -> str:
    return os.environ.get(name.upper(), "").strip()


def load_settings(flags: Mapping[str, object], file: Path | None = None) -> Experiment:
    """`flags` has every flag of the command, as None or empty if it was not given.

    The command's other settings keep their defaults, whatever the environment and the file say.
    """
    own = [name for name in SETTINGS if name in flags]
    in_file = _read_file(file) if file else {}
    values = {name: value for name, value in in_file.items() if name in (*own, "links")}
    origins = {name: f"{name} in {file}" for name in values}
    ranks = dict.fromkeys(values, 0)
    for name in own:
        if (flag := flags[name]) not in (None, [], ()):
            if SETTINGS[name].only_once and isinstance(flag, list | tuple):
                if len(flag) > 1:
                    raise BadInput(f"{flag_of(name)} comes twice, and a run takes only one")
                flag = flag[0]
            values[name], origins[name] = _listed(name, flag, Path()), flag_of(name)
            ranks[name] = 2
        elif variable(name):
            values[name] = _listed(name, variable(name), Path())
            origins[name] = f"{name.upper()} in the environment"
            ranks[name] = 1
    for name in ("curve", "suite"):
        if values.get("arm") and name in values and ranks[name] >= ranks["arm"]:
            raise BadInput(
                f"{origins['arm']} names each arm's suite and curve, so leave out {origins[name]}"
            )
    if "shard" in values and "seed" not in values:
        raise BadInput("a shard needs a seed, the same for all of them: give --seed")
    if values.get("server"):
        values.setdefault("link", [REAL_PATH])
    try:
        return Experiment(**values)
    except ValidationError as error:
        problem = error.errors()[0]
        name, *inner = map(str, problem["loc"])
        where = origins[name] + (f" ({'.'.join(inner)})" if name == "links" else "")
        reason = problem["msg"].removeprefix("Value error, ").lower().removeprefix("input ")
        raise BadInput(f"{where} {reason}, not {problem['input']!r}") from None


def split_list(name: str, entries: list[str] | None) -> list[str]:
    """A list flag of a command that takes no experiment."""
    return cast(list[str], _listed(name, entries, Path())) if entries else []


def _read_file(file: Path) -> dict[str, Any]:
    try:
        table = tomllib.loads(read_text(file, "experiment file"))
    except tomllib.TOMLDecodeError as error:
        raise BadInput(f"experiment file {file} is not valid TOML: {error}") from None
    values = _with_known_keys(table, Experiment.model_fields, f"in {file}")
    if isinstance(arms := values.get("arm"), list | dict):
        values["arm"] = [
            arm_of_table(_with_known_keys(arm, NamedArm._fields, f"under [[arm]] in {file}"))
            if isinstance(arm, dict)
            else arm
            for arm in (arms if isinstance(arms, list) else [arms])
        ]
    if isinstance(values.get("links"), dict):
        values["links"] = {
            name.strip(): _with_known_keys(
                fields, Profile.model_fields, f"under [links.{name}] in {file}"
            )
            if isinstance(fields, dict)
            else {"netem": fields}
            for name, fields in values["links"].items()
        }
        for fields in values["links"].values():
            if isinstance(fields.get("recording"), str):
                fields["recording"] = from_folder(fields["recording"], file.parent)
    elif "links" in values:
        raise BadInput(f"links in {file} defines profiles, as [links.NAME]; did you mean link?")
    for name, declared in SETTINGS.items():
        if declared.is_path and isinstance(values.get(name), str):
            values[name] = str(file.parent / Path(values[name]).expanduser())
    return {name: _listed(name, value, file.parent) for name, value in values.items()}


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


def _listed(name: str, value: object, folder: Path) -> object:
    """Splits a list setting at its commas. Media and curve files are found from the folder."""
    if name in Settings.model_fields and not isinstance(default_of(name), list):
        return value
    items: list[str] = []
    for entry in value if isinstance(value, list | tuple) else [value]:
        if not isinstance(entry, str):
            return value  # for the model to refuse
        path = file_of(str(folder / entry)) if name == "media" else folder / entry
        whole = name in ("media", "curve", "link") and os.path.isfile(path)  # noqa: PTH113
        whole &= name != "media" or "," not in str(folder / entry).removeprefix(str(path))
        # A comma between digits is a decimal comma, which the link's or budget's parser reports.
        separator = r"(?<!\d),|,(?!\d(?!g))" if name in ("link", "budget") else ","
        parts = [part.strip() for part in re.split(separator, entry) if part.strip()]
        items += [entry] if whole else split_arms(entry) if name == "arm" else parts
    if not items and name not in ("engine", "arm", "budget"):
        raise BadInput(f"the list of {name} is empty")
    locate = {
        "media": _media_entry,
        "curve": _curve_entry,
        "arm": _arm_entry,
        "link": _link_entry,
    }.get(name)
    return [locate(item, folder) for item in items] if locate else items


def _link_entry(item: str, folder: Path) -> str:
    """A profile's name wins over a file of the same name."""
    return item if item.lower() in built_in_profiles() else from_folder(item, folder)


def _arm_entry(item: str, folder: Path) -> str:
    arm = parse_arm(item)
    return str(arm._replace(curve=arm.curve and _curve_entry(arm.curve, folder)))


def _curve_entry(item: str, folder: Path) -> str:
    expanded = os.path.expanduser(item)  # noqa: PTH111 (never raises)
    is_file = "." in item or "/" in item or os.path.lexists(folder / item.partition("#")[0])
    return str(folder / expanded) if is_file and folder != Path() else expanded


def _media_entry(item: str, folder: Path) -> str:
    if item.lower() in SAMPLES:
        return item.lower()
    path = str(folder / os.path.expanduser(item))  # noqa: PTH111 (never raises)
    return f"./{path}" if path.lower() in SAMPLES else path
