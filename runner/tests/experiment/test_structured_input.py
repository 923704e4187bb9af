"""What a file gives as a list or a table means just that, in the plan and in the repeat command."""

import json
import os
import subprocess

import pytest
from product import SPEECH, curvecall, refusal

from curvecall._execution.manifests import manifest_of_run
from curvecall._execution.resume import experiment_of, plan_of
from curvecall._execution.testbed import local_testbed
from curvecall._experiment.curves import flat, read_curves
from curvecall._experiment.loading import load_experiment
from curvecall._experiment.plan import make_plan
from curvecall_analysis._report.method.repeat_command import repeat_command

LABELS = ["Encryption, none", "a@b, srtp@P-256", "as fast as it gets", 'it\'s "it"']
CURVE = "me@work/as good as new, I hope.json"
EXPERIMENT = f"""
media = ["one, two.wav"]
link = ["slow, far", "car"]
duration = 0.1
repeats = 1

[links]
"slow, far" = "delay 5ms"
car = "delay 2ms"

[[arm]]
suite = "srtp"
curve = "{CURVE}"
label = "{LABELS[0]}"

[[arm]]
suite = "none"
"""


@pytest.fixture
def file(tmp_path):
    folder = tmp_path / "at@home"
    (folder / CURVE).parent.mkdir(parents=True)
    (folder / CURVE).write_text(json.dumps(flat(*read_curves("P-256"))))
    (folder / "one, two.wav").symlink_to(SPEECH)
    (folder / "car").write_text("5\n10\n")  # a recording, which the profile's name wins over
    (folder / "experiment.toml").write_text(EXPERIMENT)
    return folder / "experiment.toml"


def plan(file, scratch, **flags):
    scratch.mkdir(exist_ok=True)
    return make_plan(load_experiment(file, flags), scratch)


def manifest_of(plan):
    with local_testbed("relay", True) as testbed:
        return manifest_of_run(plan, testbed)


@pytest.mark.parametrize("label", LABELS)
@pytest.mark.parametrize(
    "form", ['[[arm]]\nsuite = "srtp"\ncurve = "P-256"\nlabel = {}', "arm = [{spelled}]"]
)
def test_a_label_is_only_a_label(form, label, tmp_path):
    file = tmp_path / "experiment.toml"
    file.write_text(form.format(json.dumps(label), spelled=json.dumps(f"srtp@P-256 as {label}")))
    arms = plan(file, tmp_path, media=["audio"], duration=0.1).arms
    assert [(arm.suite, arm.title) for arm in arms] == [("srtp", label)]


def test_paths_and_names_may_hold_any_separator(file, tmp_path):
    arms = plan(file, tmp_path).arms
    assert [(arm.suite, arm.media, arm.link) for arm in arms] == [
        (suite, "one, two.wav", link) for link in ("slow, far", "car") for suite in ("srtp", "none")
    ]


def test_a_resumed_run_has_the_same_arms(file, tmp_path):
    first = plan(file, tmp_path / "first")
    manifest = manifest_of(first)
    resumed = plan_of(manifest, experiment_of(manifest, None), tmp_path)
    assert list(resumed.arms) == list(first.arms)


def test_the_repeat_command_gives_the_same_arms(file, tmp_path):
    first = plan(file, tmp_path / "first")
    command = repeat_command(manifest_of(first), 0.1, 60)
    stand_in = tmp_path / "curvecall"
    stand_in.write_text("#!/bin/sh\ncat >given.toml\nprintf '%s\\n' \"$@\"\n")
    stand_in.chmod(0o755)
    shell = {"cwd": tmp_path, "env": {"PATH": os.environ["PATH"]}, "stdin": subprocess.DEVNULL}
    words = subprocess.check_output(["sh", "-c", command], text=True, **shell).splitlines()
    assert not {"--arm", "--media", "--link"} & set(words)
    assert plan(tmp_path / "given.toml", tmp_path, duration=0.1).arms == first.arms


@pytest.mark.parametrize("engine", ["", "@generic"])
def test_a_flag_takes_a_path_with_an_at_sign(file, engine, tmp_path):
    curve = (file.parent / CURVE).rename(file.parent / "me@work" / "a@b.json")
    [arm] = plan(None, tmp_path, arm=[f"srtp@{curve}{engine}"], media=["audio"]).arms
    assert arm.curve_parameters


def test_a_flag_that_could_be_a_label_or_two_arms_is_refused(tmp_path):
    said = refusal("run", "--arm", "srtp@P-256 as Encryption, none", cwd=tmp_path)
    assert "could be an arm or the rest of a label" in said


@pytest.mark.parametrize(
    "text",
    [
        "curve = " + "[" * 5000,
        "curve = " + "[" * 5000 + "]" * 5000,
        "curve = " + "{a = " * 5000,
        "curve" + ".a" * 2000 + " = 1",
    ],
    ids=["open", "closed", "tables", "dotted"],
)
def test_a_file_that_nests_without_end_is_refused(text, tmp_path):
    (tmp_path / "deep.toml").write_text(text)
    assert "too deeply" in refusal("run", "deep.toml", cwd=tmp_path)


@pytest.mark.parametrize(
    "command",
    [
        ("run", "--curve", "manifest.json"),
        ("run", "--link", "manifest.json"),
        ("run", "--resume", "."),
        ("analyze", "."),
    ],
)
def test_so_is_json(command, tmp_path):
    (tmp_path / "manifest.json").write_text('{"a":[' * 5000)
    assert "manifest.json" in refusal(*command, cwd=tmp_path)


def test_a_line_that_is_not_toml_is_shown_with_what_cannot_be_seen(tmp_path):
    (tmp_path / "pasted.toml").write_text("seed = 1\nduration =\xa02\n")
    assert "'duration =\\xa02'" in refusal("run", "pasted.toml", cwd=tmp_path)


@pytest.mark.slow
def test_a_file_comes_from_standard_input_and_prints_in_any_locale():
    text = '[links."caf\\u00e9"]\nnetem = "delay 7ms"'
    env = {"PYTHONIOENCODING": "ascii"}
    listed = curvecall("link", "list", "--experiment", "-", "--json", input=text, env=env).stdout
    assert json.loads(listed)[-1]["name"] == "caf\xe9"
    assert "caf\\xe9" in curvecall("link", "list", "--experiment", "-", input=text, env=env).stdout
