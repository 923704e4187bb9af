"""What the results record about a machine."""

import hashlib
import platform
import re
import secrets
import subprocess
from functools import cache
from importlib.metadata import version

from curvecall_analysis.format.manifest import Host

from ..._host import kernel
from ..._host.cores import usable_cores
from ..._jvm.catalogue import NATIVE, java_here
from ..._jvm.launch import check_java
from ..._jvm.options import options_from_environment


@cache
def this_host() -> Host:
    check_java()
    # One kernel and one time namespace mean one clock, in any container. Where we cannot tell,
    # the id matches no other process's, and the offset gets estimated.
    boot = _proc("sys/kernel/random/boot_id") or secrets.token_hex()
    offsets = re.findall(r"monotonic\s+(\S+)\s+(\S+)", _proc("self/timens_offsets")) or [("0", "0")]
    return Host(
        cpu=_cpu_model(),
        cores=usable_cores(),
        system=f"{platform.system()} {platform.release()} {platform.machine()}",
        versions={
            "curvecall": version("curvecall"),
            "python": platform.python_version(),
            **java_here().versions,
        },
        clock_id=hashlib.sha256(f"{boot}{offsets}".encode()).hexdigest()[:16],
        java_options=options_from_environment(),
        native_path=java_here().paths.get(NATIVE),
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


def _proc(name: str) -> str:
    return kernel.read(kernel.PROC / name)
