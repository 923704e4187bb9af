"""What a shell hands us unasked: empty values, and variables meant for another program."""

import shutil

import pytest
from product import ROOT, SPEECH, in_process, refusal

from curvecall._experiment.loading import load_experiment
from curvecall_analysis.format.settings import SETTINGS, flag_of

SAVED = ROOT / "runner" / "tests" / "fixtures" / "0.3.0" / "results"
VALUED = [name for name, setting in SETTINGS.items() if setting.metavar]


def refused(*arguments, **options):
    [line] = in_process(*arguments, status=2, **options).stderr.splitlines()
    return line


@pytest.mark.parametrize("flag", [*map(flag_of, VALUED), "--resume"])
def test_an_empty_flag_is_refused(flag, tmp_path):
    for words in ([flag, ""], [flag, " "], [f"{flag}="]):
        assert f"{flag} is empty" in refusal("run", *words, cwd=tmp_path)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "arguments",
    [
        ("analyze", SAVED, "--out", "out", "--budget", ""),
        ("analyze", SAVED, "--out", "out", "--budget", "mos>1", "--budget", ""),
        ("analyze", SAVED, "--out", "out", "--budget", "mos>1,"),
        ("analyze", SAVED, "--out", "out", "--budget", ","),
        ("analyze", ""),
        ("run", ""),
        ("run", "--suite", "none,,srtp"),
        ("run", "--arm", "none,"),
        ("run", "--arm", "srtp@P-256@"),
        ("run", "--arm", "srtp@P-256 as "),
        ("run", "--sweep", "loss=0,,5"),
        ("bench", "--op", "seal,"),
        ("keygen", "--out", ""),
    ],
)
def test_an_empty_entry_is_refused(arguments, tmp_path):
    assert "empty" in refused(*arguments, cwd=tmp_path)


@pytest.mark.parametrize(
    "text",
    [
        *(f'{name} = " "' for name in VALUED),
        "\n",
        'budget = [""]',
        'budget = "mos>1,"',
        '[[arm]]\nsuite = "srtp"\ncurve = "P-256"\nengine = ""',
        '[links.car]\nnetem = "delay 1ms"\nrecording = ""',
    ],
)
def test_an_empty_value_in_a_file_is_refused(text, tmp_path):
    (tmp_path / "a.toml").write_text(text)
    assert "empty" in refusal("run", "a.toml", cwd=tmp_path)


def test_an_empty_variable_is_unset_as_compose_passes_it(monkeypatch):
    for name in SETTINGS.keys() - {"budget"}:
        monkeypatch.setenv(name.upper(), "")
    assert load_experiment(None, {}).model_fields_set == set()


def test_but_an_empty_budget_is_no_gate_to_pass(tmp_path):
    said = refused("analyze", SAVED, "--out", tmp_path / "out", env={"BUDGET": ""})
    assert "BUDGET in the environment is empty" in said


def test_the_first_line_names_the_variables_that_count():
    env = {"CODEC": "pcma", "DURATION": "1", "PTIME": "10", "LINK": "3g", "MTU": ""}
    done = in_process("media", "list", SPEECH, "--ptime", 20, env=env)
    assert done.stderr.splitlines()[0] == "Taken from the environment: CODEC, DURATION."
    assert done.stderr.count("environment") == 1


def test_without_variables_nothing_is_said():
    assert "environment" not in in_process("media", "list", SPEECH).stderr


def test_an_analysis_names_them_at_its_start_and_in_its_failure(tmp_path):
    folder = shutil.copytree(SAVED, tmp_path / "results")
    env = {"BUDGET": "overhead_bytes<1", "MARGIN": "5"}
    first, *_, last = in_process("analyze", folder, env=env, status=1).stderr.splitlines()
    assert "BUDGET, MARGIN" in first
    assert "BUDGET, MARGIN" in last


@pytest.mark.parametrize("command", ["run", "serve", "capacity", "bench"])
def test_an_error_names_them(command, tmp_path):
    said = refused(command, env={"SUITE": "bookworm"}, cwd=tmp_path)
    assert "unknown suite 'bookworm'" in said
    assert "SUITE" in said.partition("Taken from the environment")[2]


def test_the_call_key_is_named_but_never_shown(tmp_path):
    key = "5e" * 32
    said = refused("agent", "--listen", "127.0.0.1:0", env={"CALL_KEY": key + "x"}, cwd=tmp_path)
    assert "environment: CALL_KEY" in said
    assert key not in said
