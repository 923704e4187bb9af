"""The next command removes the temporary files of a killed one, and nobody else's."""

import os

import pytest
from product import curvecall, in_process, need_root, serving, start, wait_for

pytestmark = pytest.mark.slow

PLAIN = ("--suite", "none")
NOBODY = 65534


@pytest.fixture
def temporary(tmp_path):
    (folder := tmp_path / "temporary").mkdir()
    return folder


def serve(out, temporary):
    return serving(out, *PLAIN, "--media", "audio", env={"TMPDIR": str(temporary)})


def next_command(temporary):
    curvecall("--version", env={"TMPDIR": str(temporary)})
    return set(temporary.iterdir())


def test_a_killed_runs_media_goes_and_a_live_runs_stays(tmp_path, temporary):
    (users := temporary / "curvecall-results").mkdir()
    with serve(tmp_path / "live", temporary) as (live, address):
        kept = set(temporary.iterdir())
        with serve(tmp_path / "killed", temporary):
            pass
        left = set(temporary.iterdir()) - kept
        assert any(file for folder in left for file in folder.rglob("*.packets"))
        assert next_command(temporary) == kept
        in_process("call", address, *PLAIN, "--out", tmp_path / "called")
        live.terminate()
        live.wait(120)
    assert set(temporary.iterdir()) == {users}


def test_javas_files_go_too_but_not_those_of_another_user(tmp_path, temporary):
    need_root("making another user's folder")
    flags = ("--listen", "127.0.0.1:0", "--media", "audio", "--warmup", "--out", tmp_path / "out")
    with start("serve", *flags, env={"TMPDIR": str(temporary)}) as server:
        try:
            wait_for(lambda: any(temporary.glob("*/curvecall-warmup*")))
        finally:
            server.kill()
    [left] = temporary.iterdir()
    os.chown(left, NOBODY, NOBODY)
    assert next_command(temporary) == {left}
    os.chown(left, 0, 0)
    assert next_command(temporary) == set()
