"""A run is not resumed on files that have changed, and the refusal names the file."""

import shutil

import pytest
from product import SPEECH, refusal

from curvecall._execution.manifests import manifest_of_run
from curvecall._execution.testbed import local_testbed
from curvecall._experiment.loading import load_experiment
from curvecall._experiment.plan import make_plan
from curvecall_analysis.format.folder import save_manifest


@pytest.mark.parametrize(
    ("name", "kind"), [("drive.down", "the recording"), ("talk.wav", "the media file")]
)
def test_a_changed_file_is_named(name, kind, tmp_path):
    (tmp_path / "drive.down").write_text("5\n10\n")
    shutil.copy(SPEECH, tmp_path / "talk.wav")
    flags = {"media": [str(tmp_path / "talk.wav")], "link": [str(tmp_path / "drive.down")]}
    plan = make_plan(load_experiment(None, flags | {"arm": ["none"], "duration": 0.1}), tmp_path)
    (folder := tmp_path / "results").mkdir()
    with local_testbed("relay", True) as testbed:
        save_manifest(folder, manifest_of_run(plan, testbed))

    with (tmp_path / name).open("a") as file:
        file.write("20\n")
    said = refusal("run", "--resume", folder)
    assert f"cannot resume: {kind} " in said
    assert f"{name} has changed. Put it back, or start a new run" in said
