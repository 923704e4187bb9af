"""A JVM that a signal ends is reported with that signal."""

import os
import signal

import pytest
from product import stand_in

from curvecall._common.errors import Failure
from curvecall._jvm.launch import ONE_CALL_FLAGS, run_jar
from curvecall._jvm.orders import RelayOrder
from curvecall._jvm.process import JavaProcess
from curvecall._jvm.running import running_pids


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "verb"),
    [
        ("SIGTERM", "was killed by"),
        ("SIGUSR1", "was killed by"),
        ("SIGSEGV", "crashed with"),
    ],
)
def test_a_measured_process_names_the_signal(tmp_path, monkeypatch, name, verb):
    monkeypatch.chdir(tmp_path)  # where a crash leaves its log
    number = signal.Signals[name]
    flags = (*ONE_CALL_FLAGS, "-XX:-CreateCoredumpOnCrash")
    others = set(running_pids())
    with JavaProcess("netem", RelayOrder(warmup=False), flags=flags) as process:
        process.await_ready()
        (pid,) = set(running_pids()) - others
        os.kill(pid, number)
        with pytest.raises(Failure) as raised:
            list(process.events())
    assert str(raised.value) == f"the link {verb} signal {number:d} ({name})"


@pytest.fixture
def java_that(tmp_path, monkeypatch):
    def install(script):
        stand_in(tmp_path, "java", f"echo '1 compiler directives added' >&2; {script}")
        monkeypatch.setenv("JAVA_HOME", str(tmp_path))

    return install


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("exit 129", "Java was killed by signal 1 (SIGHUP)"),
        ("exit 130", "Java was killed by signal 2 (SIGINT)"),
        ("kill -KILL $$", "Java was killed by signal 9 (SIGKILL)"),
        ("exit 7", "Java ended with exit status 7"),
    ],
)
def test_a_one_off_command_says_how_it_ended(java_that, script, message):
    java_that(script)
    with pytest.raises(Failure) as raised:
        run_jar("tools", "catalogue")
    assert str(raised.value) == message


def test_what_a_jvm_prints_at_its_start_is_never_given_as_the_cause(java_that):
    java_that("exit 7")
    with (
        JavaProcess("netem", RelayOrder(warmup=False)) as process,
        pytest.raises(Failure, match=r"^link: exit status 7$"),
    ):
        process.await_ready()
