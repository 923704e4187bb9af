"""The CPU quota of our control group and of those above it, in cgroups version 1 or 2."""

import re
from pathlib import Path

from . import kernel

_QUOTA_FILES = ("cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us")
_THROTTLED_PER_MS = {"throttled_usec": 1e3, "throttled_time": 1e6}


def quota_in_cores() -> float | None:
    """The tightest one."""
    return min(_quotas().values(), default=None)


def throttled_ms() -> float:
    """For how long a spent quota has kept work waiting so far, summed over the cores."""
    rows = (
        row.split() for group in _quotas() for row in kernel.read(group / "cpu.stat").splitlines()
    )
    return sum(int(n) / _THROTTLED_PER_MS[name] for name, n in rows if name in _THROTTLED_PER_MS)


def _quotas() -> dict[Path, float]:
    """By the group's folder."""
    mounts = re.findall(
        r"^\S+ \S+ \S+ (\S+) (\S+) .* - (?:cgroup2 |cgroup \S+ \S*\bcpu\b)",
        kernel.read(kernel.PROC / "self/mountinfo"),
        re.MULTILINE,
    )
    memberships = kernel.read(kernel.PROC / "self/cgroup")
    groups = re.findall(r"^\d+:(?:|.*\bcpu\b.*):(/.*)$", memberships, re.MULTILINE)
    quotas = {}
    for root, mount in mounts:
        for group in (Path(each) for each in groups if Path(each).is_relative_to(root)):
            inner = group.relative_to(root)
            for folder in (Path(mount, each) for each in (inner, *inner.parents)):
                words = " ".join(kernel.read(folder / name) for name in _QUOTA_FILES).split()
                if len(words) == 2 and words[0].isdigit():
                    quotas[folder] = int(words[0]) / int(words[1])
    return quotas
