"""What a command leaves out so that it starts quickly, and that its answers stay right."""

import json
import os
import signal
import subprocess
from types import SimpleNamespace

import pytest
from product import ROOT, children, curvecall, in_process, need, stand_in

from curvecall._cli import command_line
from curvecall._common.errors import BadInput, Failure
from curvecall._common.installation import JARS
from curvecall._jvm.conversation import Conversation
from curvecall._jvm.launch import ask_tool, java_command, run_jar


def counting_java(folder):
    log = folder / "starts"
    log.touch()
    env = stand_in(folder, "java", f'echo "$@" >>"{log}"; exec "{need("java")}" "$@"')
    return env | {"JAVA_HOME": str(folder)}, log


def answering_jvms():
    own = children(SimpleNamespace(pid=os.getpid()))
    return [pid for pid, command in own.items() if command.endswith("tools.jar answer")]


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("--help", "Run an experiment"),
        ("run --curves P-256", "No such option"),
        ("run --curve P-255", "did you mean P-256"),
        ("run --arm eceis@P-256", "did you mean ecies"),
    ],
)
def test_help_and_a_mistyped_name_start_no_java_and_load_no_large_library(tmp_path, words, said):
    env, starts = counting_java(tmp_path)
    done = curvecall(*words.split(), status=None, env=env | {"PYTHONPROFILEIMPORTTIME": "1"})
    assert said in done.stdout + done.stderr
    assert not starts.read_text()
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"cryptography", "dpkt", "numpy", "PIL", "rich"}


@pytest.mark.slow
def test_one_jvm_answers_all_that_a_run_asks(tmp_path):
    env, starts = counting_java(tmp_path)
    (tmp_path / "own.json").write_text(in_process("curve", "show", "P-256", "--json").stdout)
    arms = ("--arm", f"ecies:point=compressed@{tmp_path}/own.json@generic")
    flags = ("--link", "ideal", "--duration", 0.1, "--repeats", 1)
    curvecall("run", *arms, *flags, env=env, cwd=tmp_path)
    assert starts.read_text().count("tools.jar") == 1


def test_each_command_is_listed_as_it_describes_itself():
    for entry in command_line().commands.values():
        for lazy in getattr(entry, "commands", {"": entry}).values():
            assert lazy.get_short_help_str(200) == lazy.load().get_short_help_str(200) != ""


def test_the_catalogue_does_not_depend_on_the_host(tmp_path):
    elsewhere = (f"-Dcurvecall.native.folder={tmp_path}", "-Dos.name=Other", "-Duser.language=tr")
    described = run_jar("tools", "catalogue", flags=(*elsewhere, "-XX:TieredStopAtLevel=1"))
    assert json.loads(described) == json.loads((JARS / "catalogue.json").read_text())


def test_the_answering_jvm_outlives_a_refusal_but_not_the_start_of_a_measured_one():
    with pytest.raises(BadInput, match="tag"):
        ask_tool("suite", "ecies:tag=é\n")
    [pid] = answering_jvms()
    assert ask_tool("suite", "none")["name"] == "none"
    assert answering_jvms() == [pid]
    java_command("server", ())
    assert answering_jvms() == []


def test_its_death_is_named_and_the_next_question_starts_another():
    ask_tool("suite", "none")
    [pid] = answering_jvms()
    os.kill(pid, signal.SIGKILL)
    with pytest.raises(Failure, match="killed by signal 9"):
        ask_tool("suite", "none")
    assert ask_tool("suite", "srtp")["name"] == "srtp"


def test_an_interrupted_question_leaves_no_answer_for_the_next(monkeypatch):
    def interrupted(conversation, _):
        conversation._process.stdin.write(b'["suite", "none"]\n')
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Conversation, "reply_to", interrupted)
        with pytest.raises(KeyboardInterrupt):
            ask_tool("suite", "none")
    assert ask_tool("suite", "srtp")["name"] == "srtp"


def test_the_launcher_still_looks_for_programs_in_a_clone_that_is_up_to_date(tmp_path):
    curvecall("--version")
    env = os.environ | {"JAVA_HOME": str(tmp_path)}
    done = subprocess.run([ROOT / "scripts/setup", "run"], env=env, capture_output=True, text=True)
    assert (done.returncode, "no bin/java" in done.stdout) == (2, True)
