"""Has Java time competitors in turns, in several JVMs, and compares their times."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import geometric_mean
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._common.console import progress, say
from ..._jvm.process import MEASURED_FLAGS, run_jar
from .claims import Estimate, mean_ratio
from .effort import Effort

_TURN_MS = 6
_LEAST_WARMUP_MS = 1500  # of a whole race: the JIT needs it, however few the entrants
_LEAST_CORES = 0.9  # on a quiet host, a race keeps over one core busy
_BUSY = "The host was busy, which can leave code uncompiled: repeat this on a quiet one."

Times = NDArray[np.float64]  # of one run, in µs, by JVM and round
Primes = Mapping[str, Sequence[str]]  # of RSA keys, in hex, by their size


class Entrant(NamedTuple):
    op: str
    subject: str  # a curve, or the size of a DSA or RSA key
    engine: str
    bytes: int = 0


@dataclass(frozen=True)
class Race:
    times: Mapping[Entrant, Times]
    busy: bool = False

    def of(self, ops: str, subject: str, engine: str, length: int = 0) -> Times:
        """Operations joined by + add up."""
        parts = [self.times[Entrant(op, subject, engine, length)] for op in ops.split("+")]
        return np.asarray(np.sum(parts, axis=0))

    def ratio(self, times: Times, rival: Times) -> Estimate:
        """Rounds share their JVM's compiled code, so a JVM gives one sample: its median round."""
        # The times shown are of those same rounds. Medians of their own need not give the ratio.
        middle = np.argsort(times / rival, axis=1)[:, [times.shape[1] // 2]]
        shown = (geometric_mean(np.take_along_axis(t, middle, 1).flat) for t in (times, rival))
        ours, theirs = (f"{float(f'{each:.3g}'):g} µs" for each in shown)
        note = f"{ours} against {theirs}" + (f". {_BUSY}" if self.busy else "")
        return mean_ratio(np.median(times / rival, axis=1).tolist(), note)


def race(
    title: str, entrants: Sequence[Entrant], effort: Effort, primes: Primes | None = None
) -> Race:
    warmup_ms = max(effort.warmup_ms, _LEAST_WARMUP_MS // len(entrants))
    arguments = ("race", *map(str, (warmup_ms, effort.rounds, _TURN_MS)))
    by_jvm, before = [], os.times()
    with progress(effort.jvms) as begin:
        for _ in range(effort.jvms):
            begin(title)
            by_jvm.append(ask_bench(arguments, entrants, primes or {}))
    after = os.times()
    cpu_s = after.children_user + after.children_system
    cpu_s -= before.children_user + before.children_system
    if busy := cpu_s < _LEAST_CORES * (after.elapsed - before.elapsed):
        say(f"warning: {_BUSY}")
    return Race(dict(zip(entrants, np.swapaxes(by_jvm, 0, 1), strict=True)), busy)


def ask_bench(arguments: Sequence[str], entrants: Sequence[Entrant], primes: Primes) -> Any:
    order = json.dumps({"entrants": [each._asdict() for each in entrants], "primes": primes})
    return json.loads(run_jar("bench", *arguments, stdin=order.encode(), flags=MEASURED_FLAGS))
