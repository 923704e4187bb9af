"""Reads the files in which Linux describes the host."""

from pathlib import Path

PROC = Path("/proc")
CPUS = Path("/sys/devices/system/cpu")


def read(file: Path) -> str:
    """Empty if this system has no such file, or hides it."""
    try:
        return file.read_text()
    except OSError:
        return ""
