"""The wheel, installed away from the clone, and the scripts that set a clone up."""

import json
import os
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import browser
import pytest
from product import ROOT, Results, need

from curvecall._studies.doctor import wsl_findings


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """Runs the installed command, with only Java and FFmpeg on the PATH."""
    home = tmp_path_factory.mktemp("install")
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", home, ROOT], check=True)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", home / "env"], check=True)
    python = home / "env" / "bin" / "python"
    (wheel,) = home.glob("*.whl")
    subprocess.run([*pip, "--python", python, "install", "--no-deps", wheel], check=True)
    # The libraries are borrowed, to save their download. That does not bring in the clone.
    (packages,) = (home / "env").glob("lib/*/site-packages")
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    programs = home / "programs"
    programs.mkdir()
    for name in ("java", "ffmpeg", "ffprobe"):
        (programs / name).symlink_to(need(name))

    def command(*arguments, **variables):
        return subprocess.run(
            [python.with_name("curvecall"), *map(str, arguments)],
            cwd=home,
            env={"HOME": str(home), "PATH": str(programs)} | variables,
            capture_output=True,
            text=True,
        )

    return command, home


@pytest.fixture(scope="module")
def results(installed):
    command, home = installed
    brief = ("--repeats", 1, "--duration", 0.2, "--no-warmup", "--no-plots", "--no-rerun")
    done = command("run", "--engine", "native", *brief)
    assert done.returncode == 0, done.stderr
    (folder,) = (home / "results").iterdir()
    return Results(folder)


@pytest.mark.slow
def test_the_wheel_runs_the_default_experiment_from_any_folder(results):
    assert "./curvecall" not in (results.folder / "report.html").read_text()
    assert [(row["curve"], row["media"], row["link"]) for row in results.summary] == [
        (curve, media, "wifi") for media in ("audio", "video") for curve in ("EW256357", "P-256")
    ]


@pytest.mark.slow
def test_the_wheel_carries_the_native_engine_under_a_platform_tag(installed, results):
    (wheel,) = installed[1].glob("*.whl")
    assert wheel.stem.endswith(platform.machine())
    for audio in results.summary[:2]:
        assert (audio["engine"], audio["packets_sent"], audio["rejected"]) == ("native", "10", "0")
        assert int(audio["packets_received"]) >= 8  # the link loses one in 500


@pytest.mark.slow
def test_the_version_and_shell_completion(installed):
    command, _ = installed
    cited = re.search(r"^version: (.+)$", (ROOT / "CITATION.cff").read_text(), re.MULTILINE)[1]
    assert command("--version").stdout == f"curvecall {cited}\n"
    asked = {
        "_CURVECALL_COMPLETE": "complete_bash",
        "COMP_WORDS": "curvecall cap",
        "COMP_CWORD": "1",
    }
    assert command(**asked).stdout.split() == ["capacity"]


@pytest.mark.slow
def test_doctor_tells_what_is_missing_from_what_only_limits(installed):
    command, _ = installed

    def states(done):
        return {each["check"]: each["state"] for each in json.loads(done.stdout)}

    done = command("doctor", "--json")
    assert done.returncode == 0
    assert states(done).items() >= {"Java": "ok", "FFmpeg": "ok", "PARI/GP": "limited"}.items()
    done = command("doctor", "--json", PATH="")
    assert (done.returncode, states(done)["Java"], states(done)["FFmpeg"]) == (
        1,
        "missing",
        "missing",
    )


def test_doctor_knows_wsl():
    def found(kernel, folder):
        return [(each.check, each.state) for each in wsl_findings(kernel, Path(folder))]

    wsl2 = "5.15.167.4-microsoft-standard-WSL2"
    assert found("6.1.0-amd64", "/mnt/c") == []
    assert found("4.4.0-19041-Microsoft", "/home") == [("WSL", "limited")]
    assert found(wsl2, "/mnt/c/Users") == [("WSL 2", "limited"), ("WSL 2 folder", "limited")]
    assert found(wsl2, "/mnt/data")[1] == ("WSL 2 folder", "ok")


def script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


class Clone:
    """The scripts of a new clone, for a root user whose apt and Maven only record their calls."""

    def __init__(self, folder):
        self.folder, self.programs, self._calls = folder, folder / "programs", folder / "calls"
        shutil.copytree(ROOT / "scripts", folder / "scripts")
        shutil.copy(ROOT / "curvecall", folder)
        for module in ("tools", "tools/bench"):
            (folder / module / "src" / "main").mkdir(parents=True)
        (folder / "shared-crypto/src/main/c").mkdir(parents=True)
        (folder / "pyproject.toml").touch()
        for module in (".", "tools", "tools/bench"):
            (folder / module / "pom.xml").touch()
        self._calls.touch()
        script(self.programs / "id", "echo 0")
        for name in ("apt-get", "mvn"):
            script(self.programs / name, f"echo {name} >>'{self._calls}'; exit 1")
        (self.programs / "python3").symlink_to(sys.executable)
        for name in ("java", "javac", "ffmpeg", "ffprobe"):
            need(name)

    def mark_as_built(self):
        script(self.folder / "build" / "jars" / "stamp", "")

    def start(self, **variables):
        return subprocess.run(
            [self.folder / "curvecall", "--version"],
            env={"PATH": f"{self.programs}:{os.environ['PATH']}"} | variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )

    def refusal(self, **variables):
        done = self.start(**variables)
        assert (done.returncode, self.calls) == (2, [])
        (line,) = done.stderr.splitlines()
        return line

    @property
    def calls(self):
        return self._calls.read_text().split()


@pytest.fixture
def clone(tmp_path):
    return Clone(tmp_path)


@pytest.mark.parametrize("built", [False, True])
@pytest.mark.parametrize(("home", "cause"), [("gone", "not a folder"), ("tools", "no bin/java")])
def test_a_wrong_java_home_gets_one_line_and_installs_nothing(clone, built, home, cause):
    if built:
        clone.mark_as_built()
    line = clone.refusal(JAVA_HOME=str(clone.folder / home))
    assert f"JAVA_HOME is {clone.folder / home}" in line
    assert cause in line


def test_a_java_home_without_a_compiler_gets_one_line_and_installs_nothing(clone):
    script(clone.folder / "a jre" / "bin" / "java", f'exec "{need("java")}" "$@"')
    assert "bin/javac" in clone.refusal(JAVA_HOME=str(clone.folder / "a jre"))


@pytest.mark.parametrize("built", [False, True])
@pytest.mark.parametrize(("version", "name"), [("1.8.0_452", "Java 8"), ("16", "Java 16")])
def test_an_old_java_gets_one_line_and_installs_nothing(clone, built, version, name):
    if built:
        clone.mark_as_built()
    java = script(clone.folder / "bin" / "java", f"echo 'openjdk version \"{version}\"' >&2")
    script(clone.programs / "javac", "exit 2")
    expected = f"needs Java 17 or later, but {java} is {name}"
    assert expected in clone.refusal(JAVA_HOME=str(clone.folder))
    java.rename(clone.programs / "java")
    assert "needs Java 17 or later" in clone.refusal()


@pytest.mark.slow
@pytest.mark.parametrize(
    "variables",
    [{"JAVA_TOOL_OPTIONS": "-XX:+UseG1GC -Xint -Xms512m"}, {"_JAVA_OPTIONS": "-verbose:gc"}],
)
def test_sound_java_options_let_the_build_start(clone, variables):
    clone.start(**variables)
    assert clone.calls == ["mvn"]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"])
def test_a_bad_java_option_is_not_taken_for_a_missing_java(clone, name):
    line = clone.refusal(**{name: "-Dhttps.proxyPassword=hunter2 -XX:+Nonsense"})
    assert f"options in {name}" in line
    assert "hunter2" not in line


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (None, "there was no C compiler (our-cc) to build it with"),
        ("echo 'a.c:1: error: odd CPU' >&2; exit 1", "our-cc could not build it: error: odd CPU"),
    ],
)
def test_the_set_up_goes_on_without_the_native_engine_and_leaves_the_reason(clone, body, reason):
    jars = "tools/target/tools-all.jar tools/bench/target/bench-all.jar"
    script(clone.programs / "mvn", f"mkdir tools/target tools/bench/target && touch {jars}")
    script(clone.programs / "java", "")  # which writes the catalogue
    script(clone.programs / "javac", "")
    stale = script(clone.folder / "build/jars/native.so", "")
    if body:
        script(clone.programs / "our-cc", body)
    variables = {"PATH": f"{clone.programs}:{os.environ['PATH']}", "CC": "our-cc"}
    subprocess.run([clone.folder / "scripts/setup", "jars"], env=variables, check=True)
    assert stale.with_name("native.txt").read_text() == f"{reason}\n"
    assert not stale.exists()


def test_only_the_doctor_repeats_a_failed_native_build(clone):
    script(clone.folder / "scripts/setup", "exit 3")
    script(clone.folder / "build/jars/native.txt", "")
    stamp = script(clone.folder / "build/jars/native.stamp", "")
    for command in ("run", "doctor"):
        subprocess.run([clone.folder / "curvecall", command])
        assert stamp.exists() == (command == "run")


def test_on_a_mac_the_tests_get_a_browser_that_homebrew_offers(clone, monkeypatch):
    if Path("/Applications/Google Chrome.app").exists():
        pytest.skip("this Mac's own Chrome would be found")
    mac = clone.folder / "mac"
    script(mac / "uname", "echo Darwin")
    script(mac / "id", "echo 501")
    script(mac / "brew", "exit 1")
    for name in ("bash", "dirname"):
        (mac / name).symlink_to(need(name))
    monkeypatch.setenv("PATH", str(mac))
    monkeypatch.setenv("HOME", str(clone.folder))
    monkeypatch.delenv("JAVA_HOME", raising=False)

    def advice():
        setup = [clone.folder / "scripts" / "setup", "test"]
        done = subprocess.run(setup, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        assert "to install, run: brew install" in done.stdout
        return done.stdout

    assert "brew install --cask google-chrome" in advice()
    assert "chromium" not in advice()
    chrome = clone.folder / "Applications/Google Chrome.app/Contents/MacOS/Google Chrome"
    script(chrome, "")
    assert "chrome" not in advice()
    assert browser.find_browser() == str(chrome)
