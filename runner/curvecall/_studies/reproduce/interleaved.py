"""Times cases in interleaved turns, in each of several JVMs, and compares their times."""

import json
import os
from collections.abc import Mapping, Sequence
from statistics import geometric_mean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._common.console import progress, say
from ..._jvm.launch import end_conversation
from ..bench.jar import ask_bench
from .claims import Estimate, mean_ratio
from .sampling import Sampling

_TURN_MS = 6
_LEAST_WARMUP_MS = 1500  # for all cases together: the JIT needs this long, however few they are
_LEAST_CORES = 0.9  # on a quiet host, the JVM keeps more than one core busy
_BUSY = "The host was busy, which can leave code uncompiled: repeat this on a quiet one."

Times = NDArray[np.float64]  # of one operation, in µs, by JVM and round
Primes = Mapping[str, Sequence[str]]  # of RSA keys, in hex, by the key's size


class PaperCase(NamedTuple):
    op: str
    subject: str  # a curve, or the size of a DSA or RSA key
    engine: str
    bytes: int = 0


class Timings(NamedTuple):
    times: Mapping[PaperCase, Times]
    busy: bool

    def of(self, case: PaperCase) -> Times:
        """The times of operations that are joined by + are added."""
        parts = [self.times[case._replace(op=op)] for op in case.op.split("+")]
        return np.asarray(np.sum(parts, axis=0))

    def ratio(self, case: PaperCase, other: PaperCase) -> Estimate:
        found = median_ratio(self.of(case), self.of(other))
        return found._replace(note=f"{found.note}. {_BUSY}") if self.busy else found


def median_ratio(times: Times, other: Times) -> Estimate:
    """Rounds share their JVM's compiled code, so each JVM gives one sample: its median round."""
    # Show the times of those same rounds, since separate medians might not give the ratio.
    middle = np.argsort(times / other, axis=1)[:, [times.shape[1] // 2]]
    shown = (geometric_mean(np.take_along_axis(t, middle, 1).flat) for t in (times, other))
    note = " against ".join(f"{float(f'{each:.3g}'):g} µs" for each in shown)
    return mean_ratio(np.median(times / other, axis=1).tolist(), note)


def time_cases(
    title: str, cases: Sequence[PaperCase], sampling: Sampling, primes: Primes | None = None
) -> Timings:
    warmup_ms = max(sampling.warmup_ms, _LEAST_WARMUP_MS // len(cases))
    arguments = ("interleave", warmup_ms, sampling.rounds, _TURN_MS)
    end_conversation()  # or its CPU time would count as that of these JVMs
    by_jvm, before = [], os.times()
    with progress(sampling.jvms) as begin:
        for _ in range(sampling.jvms):
            begin(title)
            by_jvm.append(ask_bench(list[list[float]], *arguments, stdin=order(cases, primes)))
    after = os.times()
    cpu_s = after.children_user + after.children_system
    cpu_s -= before.children_user + before.children_system
    if busy := cpu_s < _LEAST_CORES * (after.elapsed - before.elapsed):
        say(f"warning: {_BUSY}")
    return Timings(dict(zip(cases, np.swapaxes(by_jvm, 0, 1), strict=True)), busy)


def order(cases: Sequence[PaperCase], primes: Primes | None) -> bytes:
    """What Java's `PaperCases` reads."""
    return json.dumps({"cases": [c._asdict() for c in cases], "primes": primes or {}}).encode()
