"""What this host has, what it lacks, and what each lack costs."""

import os
import platform
import re
import shutil
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from curvecall_analysis.format.settings import Settings

from .._common.errors import BadInput, Failure
from .._common.files import scratch_folder
from .._execution.browser.chromium import chromium_path, obstacle_to_browser
from .._execution.browser.webassembly import obstacle_to_webassembly
from .._execution.programs.side import obstacle_to_programs
from .._execution.testbed import local_testbed
from .._host.cores import usable_cores
from .._host.load import load_during
from .._jvm.catalogue import JavaHere, catalogue, java_here
from .._jvm.launch import ask_tool, check_java
from .._media.ffmpeg import ffmpeg_version
from .._media.prepare import prepare_media
from .._scoring import obstacle_to

_WANTED_BUFFER_BYTES = 4 << 20
_QUICK_CLOCKS = ("tsc", "kvm-clock", "arch_sys_counter", "hyperv_clocksource_tsc_page")
_TRIAL_S = 0.2
_LOAD_SAMPLE_S = 0.3

_OPTIONAL_CODECS = {
    "Opus": ("--codec opus", Settings(seed=0, media=["audio"], codec=["opus"])),
    "H.264": ("--video-codec h264", Settings(seed=0, media=["video"], video_codec="h264")),
    "VP8": ("--video-codec vp8", Settings(seed=0, media=["video"], video_codec="vp8")),
}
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
    yield from _ffmpeg(has_java=java.state == "ok")
    lack = obstacle_to("visqol")
    yield _advice("ViSQOL", not lack, "installed", f"no --score visqol: {lack}")
    yield _netem()
    lack = obstacle_to_programs()
    allowed = "user namespaces and TUN devices work"
    yield _advice("own programs", not lack, allowed, f"no arm with commands: {lack}")
    lack = obstacle_to_browser()
    yield _advice("browser", not lack, chromium_path() or "", f"no --endpoint browser: {lack}")
    lack = obstacle_to_webassembly()
    yield _advice("WebAssembly", not lack, "can be built", f"no ECIES in a browser: {lack}")
    for program, (name, cost, packages) in _OPTIONAL_PROGRAMS.items():
        path = shutil.which(program)
        yield _advice(name, bool(path), path or "", f"not found: {cost}. On Debian: {packages}")
    cores = usable_cores()
    yield _advice("cores", cores > 1, str(cores), "one: the two ends of a call delay each other")
    yield _load(cores)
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
        return Finding("Java", "ok", java_here().versions["java"])
    except (BadInput, Failure) as error:
        return Finding("Java", "missing", f"{' '.join(str(error).split())}; no call can run")


def _engines() -> Iterator[Finding]:
    here = JavaHere(**ask_tool("host-with-engines-loaded"))
    for engine in catalogue().engines:
        if engine.use in ("best", "named"):
            path = here.paths.get(engine.name)
            obstacle = here.obstacles.get(engine.name)
            found = f"its {path} path" if path else "loads"
            cost = f"{obstacle}; no --engine {engine.name}"
            yield _advice(f"{engine.name} engine", not obstacle, found, cost)


def _ffmpeg(*, has_java: bool) -> Iterator[Finding]:
    """Builds differ in more than their version shows, so this one is tried on the samples."""
    path = shutil.which("ffmpeg")
    if not path or not shutil.which("ffprobe"):
        yield Finding("FFmpeg", "missing", "ffmpeg or ffprobe not found; no media can be read")
    elif not has_java:
        yield Finding("FFmpeg", "limited", f"{path} cannot be tried without Java")
    elif obstacle := _obstacle_to_preparing(Settings(seed=0)):
        yield Finding("FFmpeg", "missing", f"{path} fails on the samples: {obstacle}")
    else:
        yield Finding("FFmpeg", "ok", f"{ffmpeg_version()}, {path}")
        for name, (flag, settings) in _OPTIONAL_CODECS.items():
            obstacle = _obstacle_to_preparing(settings)
            yield _advice(name, not obstacle, "encodes the sample", f"no {flag}: {obstacle}")


def _obstacle_to_preparing(settings: Settings) -> str | None:
    short = settings.model_copy(update={"duration": _TRIAL_S})
    try:
        with scratch_folder() as scratch:
            prepare_media(short, [catalogue().unprotected], scratch)
    except (BadInput, Failure, OSError) as error:
        return " ".join(str(error).split())
    return None


def _netem() -> Finding:
    with local_testbed("auto", True) as bed:
        choice = bed.choice
    instead = f"{choice.reason} The relay shapes links instead, which takes some CPU."
    return _advice("netem", choice.shaper == "netem", choice.reason, instead)


def _load(cores: int) -> Finding:
    if load := load_during(lambda: time.sleep(_LOAD_SAMPLE_S)):
        busy, is_busy = load.others_cores(0), load.is_busy(0)
    else:  # only Linux tells each core's load
        busy = os.getloadavg()[0]
        is_busy = busy >= cores / 2
    return _advice("load", not is_busy, f"{busy:.1f}", f"{busy:.1f}: other work lengthens times")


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
