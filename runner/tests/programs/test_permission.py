"""Someone else's experiment runs no code unless the command line allows it."""

import json
import shutil

import pytest
from command_arms import experiment
from product import ROOT, in_process, refusal

from curvecall import _compose
from curvecall._common.errors import BadInput
from curvecall._experiment.loading import load_experiment
from curvecall._experiment.own_code.commands import filled, located_command, runnable
from curvecall._experiment.plan import make_plan


@pytest.fixture
def trap(tmp_path):
    """A command that leaves a file, which no test here may find."""
    yield ["touch", str(tmp_path / "ran")]
    assert not (tmp_path / "ran").exists()


def test_a_file_is_refused_with_what_it_would_run(tmp_path, trap):
    file = experiment(tmp_path, {"mine": (trap, ["true", "a b\x1b[2K\rhidden"])})
    for arguments, env in (([file], {}), ([], {"EXPERIMENT": file, "ALLOW_CODE": "true"})):
        said = refusal("run", *arguments, "--out", tmp_path / "out", env=env)
        assert f"`touch {trap[1]}`" in said
        assert r"`true 'a b\x1b[2K\rhidden'`" in said
        assert "--allow-code" in said
    assert not (tmp_path / "out").exists()


def test_a_file_cannot_allow_itself(tmp_path, trap):
    file = experiment(tmp_path, {"mine": (trap, trap)})
    file.write_text("allow_code = true\n" + file.read_text())
    assert "unknown key 'allow_code'" in refusal("run", file)


@pytest.mark.parametrize(
    "env",
    [
        {"SUITE": "srtp,./mine.so"},
        {"SUITE": "mine.so+srtp"},
        {"ENGINE": "lib/mine"},
        {"ARM": "ecies@P-256@./mine.so"},
        {"ARM": "./mine.dylib@P-256"},
    ],
)
def test_a_library_in_a_variable_is_refused(env):
    assert "would run the library" in refusal("run", env=env)


def test_a_results_folder_runs_nothing(tmp_path, trap):
    folder = shutil.copytree(ROOT / "runner/tests/fixtures/v1/results", tmp_path / "results")
    manifest = json.loads((folder / "manifest.json").read_text())
    manifest["arms"][0]["commands"] = {"server": trap, "client": trap, "sha256": ""}
    manifest["trials"][0]["state"] = "pending"
    manifest["experiment"]["allow_code"] = True
    (folder / "manifest.json").write_text(json.dumps(manifest))
    assert f"would run the command `touch {trap[1]}`" in refusal("run", "--resume", folder)
    assert "--allow-code" in in_process("run", env={"RESUME": folder}, status=2).stderr
    in_process("analyze", folder, status=None)
    assert (folder / "report.html").exists()


def test_compose_up_has_no_way_to_allow_it(tmp_path, trap, monkeypatch):
    monkeypatch.setenv("EXPERIMENT", str(experiment(tmp_path, {"mine": (trap, trap)})))
    monkeypatch.setattr(_compose, "_SHARED", tmp_path)
    monkeypatch.setattr(_compose, "_LAST_RESULTS", tmp_path / "last")
    monkeypatch.setattr(_compose, "_become_owner", lambda: None)
    monkeypatch.setattr(_compose, "_reach", lambda *_: object())
    with pytest.raises(BadInput, match="would run the command"):
        _compose.client()


@pytest.mark.parametrize(
    ("table", "said"),
    [
        ('server_command = "sleep 1"\nclient_command = ["true"]', "list of words"),
        ('server_command = ["sleep", 1]\nclient_command = ["true"]', "list of words"),
        ('server_command = []\nclient_command = ["true"]', "list of words"),
        ('server_command = ["true"]', "needs a client_command too"),
        ('server_command = ["true"]\nclient_command = ["true"]\nsuite = "srtp"', "takes no suite"),
        ('server_command = ["no-such"]\nclient_command = ["true"]', "'no-such' .* is not found"),
        ('server_command = ["./experiment.toml"]\nclient_command = ["true"]', "is not executable"),
    ],
)
def test_a_wrong_command_is_refused_with_the_cause(tmp_path, table, said):
    (tmp_path / "experiment.toml").write_text(f"[[arm]]\n{table}\n")
    with pytest.raises(BadInput, match=said):
        make_plan(load_experiment(tmp_path / "experiment.toml", {"allow_code": True}), tmp_path)


@pytest.mark.parametrize(
    "flags",
    ["--parties 3", "--setup-only", "--tamper 1%", "--shaper netem", "--sweep ptime=10,20"],
)
def test_what_cannot_reach_a_program_is_refused(tmp_path, trap, flags):
    file = experiment(tmp_path, {"mine": (trap, trap)})
    assert "commands" in refusal("run", file, "--allow-code", *flags.split())


def test_a_variable_stays_within_its_word_and_others_stay_as_they_are():
    words = ["$A:1", "${A}b", "$Ab", "$HOME", "$$", "; *"]
    assert filled(words, {"A": "x $A y"}) == ["x $A y:1", "x $A yb", *words[2:]]


@pytest.mark.parametrize("is_absolute", [False, True])
def test_paths_start_from_the_experiment_file(tmp_path, monkeypatch, is_absolute):
    monkeypatch.chdir(tmp_path)
    folder = tmp_path / "a b" if is_absolute else (tmp_path / "a b").relative_to(tmp_path)
    words = located_command(["./phone", "$EXPERIMENT_FOLDER/x", "./own"], folder)
    assert runnable(words) == [f"{tmp_path}/a b/phone", f"{tmp_path}/a b/x", "./own"]
