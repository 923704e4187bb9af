"""What this host has, what it lacks, and what each lack costs."""

import os
import platform
import re
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import curvecall_curves

from .._common.errors import BadInput, Failure
from .._execution.testbed import local_testbed
from .._jvm.catalogue import Engine, catalogue
from .._jvm.launch import ask_tool, check_java

_WANTED_BUFFER_BYTES = 4 << 20
_QUICK_CLOCKS = ("tsc", "kvm-clock", "arch_sys_counter", "hyperv_clocksource_tsc_page")

_OPTIONAL_PROGRAMS = {
    "gp": ("PARI/GP", "no `curve audit` or `curve derive`", "pari-gp pari-seadata"),
    "gst-launch-1.0": (
        "GStreamer",
        "no `call --play` or `serve --source`",
        "gstreamer1.0-tools gstreamer1.0-plugins-base gstreamer1.0-plugins-good",
    ),
    "openssl": ("OpenSSL", "`bench` has one peer less", "openssl"),
}


@dataclass(frozen=True)
class Finding:
    check: str
    state: Literal["ok", "limited", "missing"]  # nothing runs while something is missing
    detail: str


def examine() -> Iterator[Finding]:
    yield Finding("Python", "ok", platform.python_version())
    yield (java := _java())
    if java.state == "ok":
        yield from _engines()
    yield from _ffmpeg()
    yield _netem()
    for program, (name, cost, packages) in _OPTIONAL_PROGRAMS.items():
        path = shutil.which(program)
        yield _advice(name, bool(path), path or "", f"not found: {cost}. On Debian: {packages}")
    cores = curvecall_curves.cores()
    yield _advice("cores", cores > 1, str(cores), "one: the two ends of a call delay each other")
    load = os.getloadavg()[0]
    yield _advice(
        "load", load < cores / 2, f"{load:.1f}", f"{load:.1f}: other work lengthens times"
    )
    yield from _kernel()
    yield from wsl_findings(platform.release(), Path.cwd())


def wsl_findings(kernel: str, folder: Path) -> Iterator[Finding]:
    if "microsoft" not in kernel.lower():
        return
    if "standard" not in kernel:
        yield Finding("WSL", "limited", "WSL 1 has no real Linux kernel or timers: use WSL 2")
        return
    yield Finding(
        "WSL 2",
        "limited",
        "its stock kernel may lack sch_netem, Windows can pause it in mid-call, and its NAT hides "
        "an agent from other hosts unless .wslconfig has networkingMode=mirrored",
    )
    yield _advice(
        "WSL 2 folder",
        not re.match(r"/mnt/[a-z](/|$)", str(folder)),
        "on Linux's own disk",
        "on a Windows drive, where logs are slow to write and keys cannot be private: work under ~",
    )


def _advice(check: str, fine: bool, found: str, cost: str) -> Finding:
    return Finding(check, "ok", found) if fine else Finding(check, "limited", cost)


def _java() -> Finding:
    try:
        check_java()
        return Finding("Java", "ok", catalogue().versions["java"])
    except (BadInput, Failure) as error:
        return Finding("Java", "missing", f"{' '.join(str(error).split())}; no call can run")


def _engines() -> Iterator[Finding]:
    for engine in (Engine(**entry) for entry in ask_tool("engines")):
        if engine.use in ("best", "named"):
            found = f"its {engine.path} path" if engine.path else "loads"
            cost = f"{engine.obstacle}; no --engine {engine.name}"
            yield _advice(f"{engine.name} engine", not engine.obstacle, found, cost)


def _ffmpeg() -> Iterator[Finding]:
    path = shutil.which("ffmpeg")
    if not path or not shutil.which("ffprobe"):
        yield Finding("FFmpeg", "missing", "ffmpeg or ffprobe not found; no media can be read")
        return
    yield Finding("FFmpeg", "ok", path)
    encoders = subprocess.run([path, "-v", "error", "-encoders"], capture_output=True).stdout
    yield _advice(
        "Opus", b"libopus" in encoders, "libopus", "FFmpeg lacks libopus: no --codec opus"
    )


def _netem() -> Finding:
    with local_testbed("auto", True) as bed:
        choice = bed.choice
    instead = f"{choice.reason} The relay shapes links instead, which takes some CPU."
    return _advice("netem", choice.shaper == "netem", choice.reason, instead)


def _kernel() -> Iterator[Finding]:
    if (file := Path("/proc/sys/net/core/rmem_max")).exists():
        size = int(file.read_text())
        yield _advice(
            "socket buffers",
            size >= _WANTED_BUFFER_BYTES,
            f"{size} bytes",
            f"{size} bytes: bursts can overflow. sysctl net.core.rmem_max={_WANTED_BUFFER_BYTES}",
        )
    if (file := Path("/sys/devices/system/clocksource/clocksource0/current_clocksource")).exists():
        source = file.read_text().strip()
        slow = f"{source}: each time stamp may cost microseconds"
        yield _advice("clock", source in _QUICK_CLOCKS, source, slow)
