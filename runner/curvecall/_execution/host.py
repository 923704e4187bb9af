"""What the results record about a machine."""

import hashlib
import os
import platform
import re
import secrets
import subprocess
import time
from collections.abc import Callable
from functools import cache
from importlib.metadata import version
from pathlib import Path

from curvecall_analysis.format.manifest import Host, HostLoad

from .._jvm.catalogue import NATIVE, catalogue
from .._jvm.launch import check_java
from .._jvm.options import options_from_environment


@cache
def this_host() -> Host:
    check_java()
    # One kernel and one time namespace mean one clock, in any container. Where we cannot tell,
    # the id matches no other process's, and the offset gets estimated.
    boot = _proc("sys/kernel/random/boot_id") or secrets.token_hex()
    offsets = re.findall(r"monotonic\s+(\S+)\s+(\S+)", _proc("self/timens_offsets")) or [("0", "0")]
    return Host(
        cpu=_cpu_model(),
        cores=os.cpu_count() or 1,
        system=f"{platform.system()} {platform.release()} {platform.machine()}",
        versions={
            "curvecall": version("curvecall"),
            "python": platform.python_version(),
            **catalogue().versions,
        },
        clock_id=hashlib.sha256(f"{boot}{offsets}".encode()).hexdigest()[:16],
        java_options=options_from_environment(),
        native_path=catalogue().engine(NATIVE).path,
    )


def _cpu_model() -> str:
    if platform.system() == "Darwin":
        brand = ["/usr/sbin/sysctl", "-n", "machdep.cpu.brand_string"]
        return subprocess.run(brand, capture_output=True, text=True).stdout.strip() or "unknown"
    cpuinfo = _proc("cpuinfo")

    def values(key: str) -> list[str]:
        found = re.findall(rf"^{key}\s*:[ \t]*(\S.*)$", cpuinfo, re.MULTILINE)
        return list(dict.fromkeys(found))

    # x86, POWER and RISC-V name their processors. ARM gives numbers, one set for each kind of core.
    names = values("model name") or values("cpu") or values("uarch") or [platform.machine()]
    numbers = [
        f"{key} {' and '.join(found)}"
        for key in ("implementer", "part")
        if (found := values(f"CPU {key}"))
    ]
    return ", ".join([names[0], *numbers])


def load_during(work: Callable[[], None]) -> HostLoad | None:
    """Does the work. Returns None if this system does not tell its load."""
    started, before = time.monotonic(), _busy_ms()
    work()
    if before is None or (after := _busy_ms()) is None:
        return None
    return HostLoad(wall_ms=1000 * (time.monotonic() - started), cpu_ms=after - before)


def _busy_ms() -> float | None:
    if not (stat := _proc("stat").split(maxsplit=9)):
        return None
    user, nice, system, _idle, _waiting, irq, softirq, stolen = map(int, stat[1:9])
    return 1000 * (user + nice + system + irq + softirq + stolen) / os.sysconf("SC_CLK_TCK")


def _proc(name: str) -> str:
    path = Path("/proc", name)
    return path.read_text() if path.exists() else ""
