"""An experiment's settings: a flag beats the environment, which beats the file and the default."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, get_args

from pydantic import Field, ValidationError, field_validator

from curvecall_analysis.format.settings import SETTINGS, Settings, Shaper, flag_of, is_list
from curvecall_netem import Profile

from .._common.environment import is_blank, variable
from .._common.errors import BadInput, choose
from .._jvm.catalogue import catalogue
from .entries import located, split_entries
from .experiment_file import read_experiment, read_table
from .own_code.permission import SETTINGS_WITH_CODE, refuse_code

REAL_PATH = "real-path"  # the link to another host, with nothing added
_ARGUMENTS = Path("curvecall.run()")  # stands for a file in the current folder, and so in messages


class Experiment(Settings, frozen=True):
    """The settings, with the checks that need the catalogue or the link profiles."""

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


def load_experiment(
    file: Path | None, flags: Mapping[str, object], arguments: Mapping[str, Any] = {}
) -> Experiment:
    """For a whole run, which has every setting."""
    return load_settings(dict.fromkeys(SETTINGS) | dict(flags), experiment_file(file), arguments)


def read_arguments(arguments: Mapping[str, Any], profiles: Collection[str] = ()) -> dict[str, Any]:
    """Those of `curvecall.run`, which are written as an experiment file's settings are."""
    values = read_table(dict(arguments), _ARGUMENTS, profiles)
    return {name: value for name, value in values.items() if name != "links" or value}


def setting(name: str, flag: object = None) -> Any:
    """One setting, from its flag or its variable, for a command that reads no experiment file."""
    return getattr(load_settings({name: flag}), name)


def experiment_file(given: Path | None = None) -> Path | None:
    return given or (Path(named) if (named := variable("experiment")) else None)


def load_settings(
    flags: Mapping[str, object], file: Path | None = None, arguments: Mapping[str, Any] = {}
) -> Experiment:
    """`flags` has every flag of the command, as None or empty if it was not given.

    The command's other settings keep their defaults, whatever the environment and the file say.
    Python's `arguments` count as flags.
    """
    own = [name for name in SETTINGS if name in flags]
    in_file = read_experiment(file) if file else {}
    values = {name: value for name, value in in_file.items() if name in (*own, "links")}
    origins = {name: f"{name} in {file}" for name in values}
    ranks = dict.fromkeys(values, 0)
    passed = read_arguments(arguments, in_file.get("links", ()))
    if "links" in passed:
        values["links"] = values.get("links", {}) | passed["links"]
        origins["links"] = f"links in {_ARGUMENTS}" + (f" or {file}" if file else "")
    for name in own:
        if name in passed:
            origins[name], ranks[name] = f"{name} in {_ARGUMENTS}", 2
            values[name] = passed[name]
        elif (flag := flags[name]) not in (None, [], ()):
            if SETTINGS[name].only_once and isinstance(flag, list | tuple):
                if len(flag) > 1:
                    raise BadInput(f"{flag_of(name)} comes twice, and a run takes only one")
                flag = flag[0]
            origins[name], ranks[name] = flag_of(name), 2
            values[name] = _from_text(name, flag, origins[name])
        elif variable(name):
            origins[name], ranks[name] = f"{name.upper()} in the environment", 1
            values[name] = _from_text(name, variable(name), origins[name])
        elif name == "budget" and is_blank(name):
            # Other settings fall back on a default that shows, but a gate would pass unseen.
            raise BadInput("BUDGET in the environment is empty: give it a limit, or unset it")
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
        experiment = Experiment(**values)
    except ValidationError as error:
        problem = error.errors()[0]
        name, *inner = map(str, problem["loc"])
        where = origins[name] + (f" ({'.'.join(inner)})" if name == "links" else "")
        reason = problem["msg"].removeprefix("Value error, ").lower().removeprefix("input ")
        raise BadInput(f"{where} {reason}, not {problem['input']!r}") from None
    for name in SETTINGS_WITH_CODE:
        if ranks.get(name, 2) < 2 and not flags.get("allow_code"):
            refuse_code(getattr(experiment, name), origins[name])
    return experiment


def _from_text(name: str, value: object, origin: str) -> object:
    """The value of a flag or a variable. A flag that is repeated gives several texts."""
    if not is_list(name):
        return value
    texts = value if isinstance(value, list | tuple) else [value]
    return [located(name, entry) for entry in split_entries(name, map(str, texts), origin)]
