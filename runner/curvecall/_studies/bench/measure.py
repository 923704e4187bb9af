"""Runs the cases in rounds, so that a slow minute of the host touches all of them alike."""

import json
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass

from scipy import stats

from ..._common.console import progress
from ..._jvm.catalogue import catalogue
from ..._jvm.process import MEASURED_FLAGS, run_jar
from . import openssl
from .cases import Case


@dataclass(frozen=True)
class Effort:
    forks: int
    warmups: int
    iterations: int
    iteration_ms: int


QUICK = Effort(forks=1, warmups=6, iterations=5, iteration_ms=250)
FULL = Effort(forks=4, warmups=6, iterations=4, iteration_ms=300)


@dataclass(frozen=True)
class Result(Case):
    mean_us: float
    error_us: float  # half the 95% interval
    allocated_bytes: float | None
    constant_time: bool | None  # None for a peer, and where more than curve arithmetic runs


def measure(cases: Sequence[Case], references: Mapping[str, str], effort: Effort) -> list[Result]:
    """The references are those of the cases' curves, by name."""
    forks: dict[Case, list[list[float]]] = {case: [] for case in cases}
    allocated: dict[Case, float | None] = {}
    with progress(effort.forks * len(cases)) as begin:
        for _ in range(effort.forks):
            for case in cases:
                begin(f"{case.operation}: {case.subject}")
                curve = references.get(case.curve, case.curve)
                times_us, allocated[case] = _one_fork(case, curve, effort)
                forks[case].append(times_us)
    return [
        Result(
            **asdict(case),
            mean_us=statistics.fmean(map(statistics.fmean, forks[case])),
            error_us=error_of(forks[case]),
            allocated_bytes=allocated[case],
            constant_time=None
            if case.op.startswith(("ecdsa", "seal", "open"))
            else catalogue().constant_time(case.engine),
        )
        for case in cases
    ]


def error_of(forks: list[list[float]]) -> float:
    """Iterations share their fork's compiled code, so forks are the samples if there are many."""
    samples = forks[0] if len(forks) == 1 else [statistics.fmean(fork) for fork in forks]
    return float(stats.t.ppf(0.975, len(samples) - 1) * stats.sem(samples))


def _one_fork(case: Case, curve: str, effort: Effort) -> tuple[list[float], float | None]:
    if case.engine == openssl.NAME:
        runs = 3 if effort.forks == 1 else 1
        return [openssl.one_second_us(case.op, case.curve) for _ in range(runs)], None
    numbers = (case.bytes or 0, effort.warmups, effort.iterations, effort.iteration_ms)
    # JMH's lock file would stop a second user of the host; the fork inherits a call's JVM flags.
    flags = (*MEASURED_FLAGS, "-Djmh.ignoreLock=true")
    names = (case.op, case.suite or catalogue().unused, curve, case.engine)
    output = run_jar("bench", "measure", *names, *map(str, numbers), flags=flags)
    measured = json.loads(output.splitlines()[-1])
    return measured["iterations_us"], round(measured["allocated_bytes"])
