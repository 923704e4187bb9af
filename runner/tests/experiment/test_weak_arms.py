"""An insecure arm needs --allow-weak and is marked, however it was made."""

import json
import shutil
import socket

import pytest
from product import ROOT, refusal

from curvecall._experiment.loading import load_experiment
from curvecall._experiment.plan import make_plan

SWEPT = ("--sweep", "tag=4,16")


@pytest.mark.parametrize(
    "command",
    [
        ("run", "--arm", "ecies@P-256", *SWEPT),
        ("run", "--suite", "none,ecies", *SWEPT),
        ("run", "tables.toml"),
        ("run", "--arm", "ecies:tag=4@P-256"),
        ("run", "--suite", "ecies:tag=4"),
        ("serve", "--suite", "ecies:tag=4", "--listen", "127.0.0.1:0"),
        ("capacity", "--suite", "ecies:tag=4"),
    ],
    ids=" ".join,
)
def test_a_weak_arm_is_refused(command, tmp_path):
    tables = 'sweep = "tag=4"\n[[arm]]\nsuite = "ecies"\ncurve = "P-256"'
    (tmp_path / "tables.toml").write_text(tables)
    assert "--allow-weak uses it" in refusal(*command, cwd=tmp_path)
    assert not (tmp_path / "results").exists()


def test_a_weak_call_by_hand_is_refused(tmp_path):
    with socket.socket(type=socket.SOCK_DGRAM) as server:
        server.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{server.getsockname()[1]}"
        assert "--allow-weak" in refusal("call", address, "--suite", "ecies:tag=4", cwd=tmp_path)


def test_only_the_weak_points_of_a_sweep_are_marked(tmp_path, capsys):
    flags = {"arm": ["none", "ecies@P-256"], "media": ["audio"], "sweep": "tag=4,16"}
    arms = make_plan(load_experiment(None, flags | {"allow_weak": True}), tmp_path).arms
    [weak] = [arm for arm in arms if arm.weak]
    assert (weak.suite, weak.point.value) == ("ecies", 4)
    assert [arm for arm in arms if arm.warnings] == [weak]
    assert capsys.readouterr().err.count(weak.warnings[0]) == 1


def test_a_folder_with_an_unmarked_weak_arm_is_not_resumed(tmp_path):
    folder = shutil.copytree(ROOT / "runner/tests/fixtures/0.3.0/results", tmp_path / "old")
    manifest = json.loads((folder / "manifest.json").read_text())
    point = {"name": "tag", "value": 4, "unit": "", "varies": "suite"}
    manifest["arms"][1] |= {"suite": "ecies", "point": point}
    manifest["trials"][-1]["state"] = "pending"
    (folder / "manifest.json").write_text(json.dumps(manifest))
    assert "--allow-weak uses it" in refusal("run", "--resume", folder)
