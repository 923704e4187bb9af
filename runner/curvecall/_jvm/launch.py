"""The command line of each of our jars, and questions to the tools' jar."""

import atexit
import json
import os
import shutil
import subprocess
import sys
import threading
from base64 import b64encode
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .._common.errors import BadInput, Failure
from .._common.installation import JARS
from .conversation import Conversation
from .endings import check_ending
from .options import OLDEST_JAVA, refuse_unusable_options

# A small heap that is touched in advance keeps the collector's pauses short.
MEASURED_FLAGS = (
    "-XX:+UseSerialGC",
    "-Xms64m",
    "-Xmx64m",
    "-XX:+AlwaysPreTouch",
    "-XX:MaxDirectMemorySize=128m",
    "-XX:-UseDynamicNumberOfCompilerThreads",
    "-XX:-UseFPUForSpilling",  # wide arithmetic spills often, and the stack is the quicker place
    "-XX:+ExitOnOutOfMemoryError",
    # With small pages, a process's speed depends more on which memory it happens to get.
    *(["-XX:+UseTransparentHugePages"] if sys.platform == "linux" else []),
)
# One call needs the optimising compiler only for its cipher. Left to itself, that compiler works on
# sockets and logs all through the call, and Linux now and then runs it ahead of a packet.
COMPILER_DIRECTIVES = Path(__file__).with_name("compiler-directives.json")
ONE_CALL_FLAGS = (
    *MEASURED_FLAGS,
    "-XX:+UnlockDiagnosticVMOptions",
    f"-XX:CompilerDirectivesFile={COMPILER_DIRECTIVES}",
)
MORE_MEMORY_FLAGS = ("-Xmx4g", "-XX:MaxDirectMemorySize=1g")  # used only as calls need it
MANY_CALLS_FLAGS = (*MEASURED_FLAGS, *MORE_MEMORY_FLAGS)
_QUICK_START_FLAGS = ("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1")
# The JVM's own warnings would otherwise go to stdout, among our JSON.
_COMMON_FLAGS = ("-XX:-UsePerfData", "-Xlog:disable", "-XX:+DisplayVMOutputToStderr")

_PLUGINS: dict[str, dict[str, object]] = {}  # see Plugins.Given in Java

_conversation: Conversation | None = None
_one_at_a_time = threading.RLock()


def java_command(jar: str, flags: Sequence[str], main_class: str | None = None) -> list[str]:
    if jar != "tools":  # it may be timed, and then no other JVM of ours should be running
        end_conversation()
    home = os.environ.get("JAVA_HOME")
    java = shutil.which(Path(home, "bin", "java") if home else "java")
    if not java:
        raise BadInput(
            f"JAVA_HOME is {home}, which has no bin/java: correct it or unset it"
            if home
            else f"no java found on the PATH: install Java {OLDEST_JAVA} or later"
        )
    if not (path := JARS / f"{jar}.jar").exists():
        raise BadInput(f"{jar}.jar is not built: start with ./curvecall, which builds it")
    command = (java, *_COMMON_FLAGS, *flags)
    refuse_unusable_options(command)
    if (shared_classes := path.with_suffix(".jsa")).exists():  # Java ignores one that is stale
        command += (f"-XX:SharedArchiveFile={shared_classes}",)
    return [*command, *(["-cp", str(path), main_class] if main_class else ["-jar", str(path)])]


def check_java() -> None:
    """Refuses now what would make every measured process fail."""
    java_command("tools", MEASURED_FLAGS)


def java_environment() -> dict[str, str]:
    """The JVM encodes file names by the locale. It can load only the libraries given here."""
    plugins = json.dumps([{"sha256": sha256, **given} for sha256, given in _PLUGINS.items()])
    return os.environ | {"LC_ALL": "C.UTF-8", "CURVECALL_PLUGINS": plugins}


def give_plugin(sha256: str, path: str, *, authenticates: bool) -> None:
    """To every JVM that starts from now on."""
    whole = str(Path(path).absolute())
    _PLUGINS[sha256] = {"path": whole, "shown": path, "authenticates": authenticates}
    end_conversation()


def run_jar(
    jar: str,
    *arguments: str,
    stdin: bytes = b"",
    flags: Sequence[str] = _QUICK_START_FLAGS,
) -> bytes:
    command = java_command(jar, flags)
    done = subprocess.run(
        [*command, *arguments], input=stdin, capture_output=True, env=java_environment()
    )
    check_ending(command[0], done.returncode, done.stdout, done.stderr)
    return done.stdout


def ask_tool(*question: object) -> Any:
    """One JVM answers all the questions, until we start another jar. See Questions in Java."""
    global _conversation
    text = json.dumps(question, default=lambda data: b64encode(data).decode())
    with _one_at_a_time:
        if not _conversation:
            command = [*java_command("tools", _QUICK_START_FLAGS), "answer"]
            _conversation = Conversation(command, java_environment(), reply_start=b'{"')
        try:
            if not (line := _conversation.reply_to(text)):
                raise Failure("Java ended without an answer")
        except BaseException:
            end_conversation()  # or a late answer would be taken for the next question's
            raise
    reply = json.loads(line)
    if "refusal" in reply:
        raise BadInput(reply["refusal"])
    return reply["answer"]


@atexit.register
def end_conversation() -> None:
    global _conversation
    with _one_at_a_time:
        if _conversation:
            _conversation.close()
        _conversation = None
