"""A disk that is full or read-only gets one line, with the place and the way out."""

import shutil
import subprocess

import pytest
from product import PLAIN, ROOT, SPEECH, curvecall, private_mounts, refusal

SAVED = ROOT / "runner" / "tests" / "fixtures" / "0.3.0" / "results"


def after(mounting, folder):
    """The command prefix under which the folder is mounted so."""
    return [*private_mounts(), "sh", "-c", f'{mounting} "$0" && exec "$@"', str(folder)]


def read_only(folder):
    return after('mount --rbind "$0" "$0" && mount -o remount,ro,bind', folder)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("size", "command"),
    [
        ("4k", ("media", "list", SPEECH)),
        ("4k", ("run", *PLAIN, "--media", "video", "--video-codec", "vp8")),  # FFmpeg meets it
        ("400k", ("run", *PLAIN, "--duration", 3)),  # Java meets it
    ],
)
def test_a_full_temporary_folder_is_named(size, command, tmp_path):
    (small := tmp_path / "small").mkdir()
    enter = after(f"mount -t tmpfs -o size={size} none", small)
    done = curvecall(*command, status=None, env={"TMPDIR": str(small)}, enter=enter, cwd=tmp_path)
    [line] = done.stderr.splitlines()
    assert done.returncode
    assert f"the disk is full. The temporary folder {small} has only" in line
    assert "set TMPDIR" in line


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "way_out"),
    [
        (("analyze", "results"), "give --out"),
        (("run", "--resume", "results"), "resume the copy"),
        (("run", *PLAIN, "--media", "audio", "--out", "results/new"), "another with --out"),
    ],
)
def test_a_read_only_results_folder_has_a_way_out(command, way_out, tmp_path):
    folder = shutil.copytree(SAVED, tmp_path / "results")
    said = refusal(*command, enter=read_only(folder), cwd=tmp_path)
    assert "read-only" in said.lower()
    assert way_out in said


@pytest.mark.slow
def test_a_read_only_folder_is_analysed_into_another(tmp_path):
    folder = shutil.copytree(SAVED, tmp_path / "results")
    curvecall("analyze", folder, "--out", tmp_path / "report", enter=read_only(folder))
    assert (tmp_path / "report" / "report.html").exists()


@pytest.mark.slow
def test_a_built_clone_runs_for_a_user_who_cannot_write_to_it(tmp_path):
    curvecall("--version")
    assert "P-256" in curvecall("curve", "list", enter=read_only(ROOT), cwd=tmp_path).stdout


def test_a_clone_that_such_a_user_would_have_to_build_says_who_can(tmp_path):
    for name in ("scripts", "tools/bench/src/main", "shared-crypto/src/main"):
        shutil.copytree(ROOT / name, tmp_path / name)
    for name in ("curvecall", "pyproject.toml", "pom.xml", "tools/pom.xml", "tools/bench/pom.xml"):
        shutil.copy(ROOT / name, tmp_path / name)
    command = [*read_only(tmp_path), tmp_path / "curvecall", "--version"]
    done = subprocess.run(command, capture_output=True, text=True)
    [line] = done.stderr.splitlines()
    assert "have its owner run ./curvecall once" in line
