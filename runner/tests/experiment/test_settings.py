"""All that follows from a setting's declaration. The analysis tests the rules for merging."""

import pytest
from product import ROOT

from curvecall._cli import command_line
from curvecall._experiment.loading import Experiment, load_experiment
from curvecall_analysis.format.settings import SETTINGS, default_of, flag_of, settings_of

COMMANDS = command_line().commands
COMMANDS["list_media"] = COMMANDS["media"].commands["list"]
# A switch or a number is changed by rule. A new setting of another kind needs an example here.
EXAMPLES = {"shaper": "relay", "shard": "1/2", "ptime": 10, "seed": 7, "parties": 4}
EXAMPLES |= {"repeats": 3, "time_limit": "90s", "arm": "none", "video_bitrate": "500kbit"}
EXAMPLES |= {"tamper": "2.5%", "repair": "nack", "score": "visqol", "endpoint": "browser"}
EXAMPLES |= {"suite": "other", "engine": "other"}  # a path would be a library


def another_value(name):
    default = default_of(name)
    if isinstance(default, bool):
        return not default
    return default + 1 if isinstance(default, int | float) else EXAMPLES.get(name, "/other")


def loaded(name, file=None, flags=None):
    seed = {} if name == "seed" else {"seed": 1}  # a shard needs one
    value = getattr(load_experiment(file, seed | (flags or {})), name)
    return str(value[0]) if isinstance(value, list) else value


def test_every_field_is_declared_as_a_setting():
    assert Experiment.model_fields.keys() - SETTINGS.keys() == {"links"}


@pytest.mark.parametrize("name", SETTINGS)
def test_a_setting_comes_from_its_flag_its_variable_and_its_key(name, tmp_path, monkeypatch):
    monkeypatch.delenv(name.upper(), raising=False)
    value = another_value(name)
    text = str(value).lower()
    words = [flag_of(name, negated=not value)] if isinstance(value, bool) else [flag_of(name), text]
    flags = COMMANDS["run"].make_context("run", words).params
    assert loaded(name, flags={name: flags[name]}) == value

    file = tmp_path / "experiment.toml"
    file.write_text(f'{name} = "{text}"' if isinstance(value, str) else f"{name} = {text}")
    assert loaded(name, file) == value

    monkeypatch.setenv(name.upper(), text)
    assert loaded(name) == value


@pytest.mark.parametrize("command", sorted({c for s in SETTINGS.values() for c in s.commands}))
def test_a_command_has_the_flags_that_are_declared_for_it(command):
    flags = {flag for each in COMMANDS[command].load().params for flag in each.opts}
    assert flags >= {flag_of(name) for name in settings_of(command)}


@pytest.mark.parametrize("name", [*SETTINGS, "experiment", "resume"])
def test_compose_passes_the_variable_on(name):
    # With no value, Compose leaves an unset variable unset. An empty BUDGET is refused.
    value = "" if name == "budget" else f"${{{name.upper()}:-}}"
    lines = (ROOT / "docker-compose.yml").read_text().splitlines()
    assert f"  {name.upper()}: {value}" in [line.partition("#")[0] for line in lines]
