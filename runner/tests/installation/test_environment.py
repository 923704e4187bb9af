"""The user's variables, Java and processor."""

import platform
import shutil
import subprocess
import sys

import pytest
from product import (
    CLIP,
    PLAIN,
    ROOT,
    Results,
    quickest,
    refusal,
    rows,
    run,
    serving,
    stand_in,
)

from curvecall._execution.agents.host import this_host
from curvecall._host import kernel

BRIEF = (*PLAIN, "--media", "audio", "--duration", 0.1)
NONSENSE = dict.fromkeys(("REPEATS", "LINK", "SHARD", "SEED", "SHAPER", "CONTROL"), "x")


@pytest.mark.slow
def test_serve_and_call_read_the_variables_of_their_own_flags_and_no_others(tmp_path):
    (tmp_path / "key").write_text("5a" * 32)
    env = NONSENSE | {"SUITE": "none", "MEDIA": str(CLIP), "KEY_FILE": str(tmp_path / "key")}
    with serving(tmp_path / "served", env=env | {"DURATION": "0.2"}) as (_, address):
        only_key_file = {"KEY_FILE": "", "CALL_KEY": "5a" * 32, "DURATION": "x"}
        quickest("call", address, env=env | only_key_file | {"OUT": str(tmp_path / "called")})
    assert list(Results(tmp_path / "called").manifest["media"]) == ["clip.mjpeg"]


@pytest.mark.slow
def test_analyze_reads_the_variables_of_its_own_flags_and_no_others(tmp_path):
    old = shutil.copytree(ROOT / "runner/tests/fixtures/v1/results", tmp_path / "old")
    env = NONSENSE | {"OUT": str(tmp_path / "new"), "PLAYOUT": "0", "MARGIN": "1234"}
    quickest("analyze", old, env=env)
    assert all(int(row["late"]) for row in rows(tmp_path / "new" / "summary.csv"))
    assert "± 1234 ms" in (tmp_path / "new" / "report.html").read_text()
    assert "PLAYOUT in the environment" in refusal("analyze", old, env={"PLAYOUT": "x"})


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "own", "said"),
    [
        (("bench",), {"CURVE": "P-255"}, "unknown curve 'P-255'"),
        (("bench",), {"SUITE": "srtq"}, "unknown suite 'srtq'"),
        (("capacity",), {"MTU": "x"}, "MTU in the environment"),
        (("agent", "--listen", "127.0.0.1:0"), {"KEY_FILE": "absent"}, "key file absent"),
        (("reproduce", "cm1318"), {"OUT": "taken"}, "taken already holds results"),
    ],
)
def test_the_other_commands_do_so_too(tmp_path, command, own, said):
    (tmp_path / "taken" / "plots").mkdir(parents=True)
    assert said in refusal(*command, env=NONSENSE | own, cwd=tmp_path)


@pytest.mark.slow
def test_a_command_without_settings_reads_none():
    assert "satellite" in quickest("link", "list", env=NONSENSE).stdout


@pytest.mark.slow
def test_the_manifest_has_the_processor_and_the_options_that_each_jvm_ran_with(tmp_path):
    options = "-Xint -Dhttps.proxyPassword='hunter 2' -Ddb.pwd=hunter -Dvia=http://u:hunter@h"
    shaped = ("--suite", "none", "--media", "audio", "--link", "delay 1ms", "--shaper", "relay")
    flags = (*shaped, "--repeats", 1, "--duration", 0.1)
    results = run(tmp_path, *flags, env={"JAVA_TOOL_OPTIONS": options})
    assert results.manifest["cpu"] == this_host().cpu
    ran_with = results.manifest["java_options"]
    assert ran_with.keys() == {"client", "server", "relay"}
    assert all({"-Xint", "-Xmx64m"} <= set(each) for each in ran_with.values())
    assert "options from the environment, which can change its times: -Xint" in results.stderr
    assert not any(b"hunter" in file.read_bytes() for file in results.folder.rglob("*.*"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("JAVA_TOOL_OPTIONS", "-XX:+UseG1GC"),
        ("JDK_JAVA_OPTIONS", "-XX:+NoSuchOption"),
        ("_JAVA_OPTIONS", "-Xms512m"),
        ("_JAVA_OPTIONS", "-verbose:gc"),
    ],
)
def test_options_that_cannot_work_are_refused_by_their_variable(tmp_path, name, options):
    said = refusal("run", *BRIEF, env={name: options}, cwd=tmp_path)
    assert f"options in {name}:" in said
    assert not list(tmp_path.iterdir())


def installed(*arguments, env):
    """As after `pip install`, with no launcher to look at Java first."""
    command = [sys.executable, "-m", "curvecall", *arguments]
    return subprocess.run(command, env=env, capture_output=True, text=True)


@pytest.mark.slow
def test_java_8_is_told_from_a_broken_option(tmp_path):
    script = """[ "$*" = -version ] && echo 'openjdk version "1.8.0_402"' >&2 && exit
        echo "Unrecognized option: -Xlog:disable" >&2; exit 1"""
    done = installed("curve", "list", env=stand_in(tmp_path, "java", script))
    assert done.returncode == 2
    assert "needs Java 17 or later" in done.stderr


@pytest.mark.slow
def test_a_java_home_without_java_is_named(tmp_path):
    done = installed("curve", "list", env={"JAVA_HOME": str(tmp_path / "absent")})
    assert (done.returncode, f"JAVA_HOME is {tmp_path / 'absent'}" in done.stderr) == (2, True)


def test_two_kinds_of_arm_processor_are_told_apart(tmp_path, monkeypatch):
    monkeypatch.setattr(kernel, "PROC", tmp_path)
    monkeypatch.setattr(platform, "system", lambda: "Linux")
    names = []
    for part in ("0xd0c", "0xd40"):
        core = f"processor\t: 0\nCPU implementer\t: 0x41\nCPU part\t: {part}\n\n"
        (tmp_path / "cpuinfo").write_text(core * 2)
        names.append(this_host.__wrapped__().cpu)
    assert [name.partition(", ")[2] for name in names] == [
        "implementer 0x41, part 0xd0c",
        "implementer 0x41, part 0xd40",
    ]
