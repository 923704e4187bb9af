"""A browser or a compiler that is missing or misbehaves gives one line, which names the cause."""

import os
import shutil
import signal
from contextlib import suppress
from pathlib import Path

import pytest
from product import curvecall, in_process, need, refusal, stand_in, start, wait_for

from curvecall._execution.browser import chromium
from curvecall._execution.endpoints import browser

BRIEF = ("run", "--endpoint", "browser", "--repeats", 1, "--media", "audio")
PLAIN = (*BRIEF, "--suite", "dtls-srtp")


def test_without_chromium_a_run_is_refused_and_doctor_says_why(tmp_path, monkeypatch):
    monkeypatch.setattr(chromium, "_NAMES", ("no-such-browser",))
    cause = "neither chromium nor google-chrome is on the PATH"
    assert cause in refusal(*PLAIN, "--out", tmp_path / "out")
    assert not (tmp_path / "out").exists()
    assert cause in in_process("doctor").stdout


def test_an_old_chromium_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", stand_in(tmp_path, "chromium", "echo Chromium 140.0.1.2")["PATH"])
    assert "Chromium 140 is too old" in refusal(*PLAIN, "--out", tmp_path / "out")


def test_without_a_compiler_ecies_is_refused(tmp_path, monkeypatch):
    need("chromium")
    monkeypatch.setenv("PATH", stand_in(tmp_path, "clang", "exit 1")["PATH"])
    assert "install clang and lld" in refusal(*BRIEF, "--out", tmp_path / "out")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("echo 'libnss3.so is missing' >&2; exit 127", "did not start: libnss3.so is missing"),
        ('exec {real} "$@" --disable-blink-features=RTCRtpScriptTransform', "too old"),
    ],
)
def test_a_chromium_that_is_broken_or_old_fails_the_trial(tmp_path, alone, script, cause):
    env = stand_in(tmp_path, "chromium", script.format(real=shutil.which("chromium")))
    done = curvecall(*PLAIN, "--out", tmp_path / "out", status=1, env=env, enter=alone)
    assert cause in done.stderr.splitlines()[-1]
    assert "Traceback" not in done.stderr


@pytest.mark.slow
def test_a_chromium_that_hangs_as_it_starts_fails_the_trial(tmp_path, monkeypatch):
    script = '[ "$1" = --version ] && echo Chromium 156.0.1.2 || exec cat <&3 >/dev/null'
    monkeypatch.setenv("PATH", stand_in(tmp_path, "chromium", script)["PATH"])
    monkeypatch.setattr(browser, "_START_S", 1)
    monkeypatch.setattr(browser, "_STOP_S", 0.1)
    done = in_process(*PLAIN, "--duration", 1, "--out", tmp_path / "out", status=1)
    assert "its pages were not ready in 1 s" in done.stderr.splitlines()[-1]


def renderers_under(temporary):
    """Chromium overwrites its environment, but names its profile."""
    found = []
    for command in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            words = command.read_text(errors="replace")
            profile = words.partition("--user-data-dir=")[2].replace("\0", " ").partition(" ")[0]
            if "--type=renderer" in words and Path(profile).resolve().is_relative_to(temporary):
                found.append(int(command.parent.name))
    return found


@pytest.mark.slow
def test_a_page_that_crashes_fails_the_trial(tmp_path, alone):
    (temporary := tmp_path / "temporary").mkdir()
    flags = ("--duration", 60, "--link", "ideal", "--out", tmp_path / "out")
    with start(*PLAIN, *flags, env={"TMPDIR": str(temporary)}, enter=alone) as run:
        wait_for(lambda: any(each.stat().st_size for each in temporary.rglob("journal")))
        for pid in renderers_under(temporary):
            os.kill(pid, signal.SIGKILL)
        said = run.communicate(timeout=50)[1]
    assert "a page crashed" in said.splitlines()[-1]
    assert not list(temporary.rglob("*"))
