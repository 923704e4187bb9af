"""Runs the cases in rounds, so that a slow spell of the host affects all of them alike."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from statistics import fmean
from typing import NamedTuple

from scipy import stats

from ..._common.console import progress
from ..._jvm.catalogue import catalogue
from ..._jvm.launch import MEASURED_FLAGS
from . import openssl
from .cases import Case
from .jar import ask_bench


class JmhOptions(NamedTuple):
    forks: int
    warmups: int
    iterations: int
    iteration_ms: int


QUICK = JmhOptions(forks=1, warmups=6, iterations=5, iteration_ms=250)
FULL = JmhOptions(forks=4, warmups=6, iterations=4, iteration_ms=300)


class _Fork(NamedTuple):
    iterations_us: list[float]
    allocated_bytes: float


@dataclass(frozen=True)
class Result(Case):
    mean_us: float
    error_us: float  # half the 95% interval
    allocated_bytes: float | None
    constant_time: bool | None  # None for a peer, and where more than curve arithmetic runs


def measure(cases: Sequence[Case], references: Mapping[str, str], jmh: JmhOptions) -> list[Result]:
    """`references` maps a curve's name to its `Curve.reference`."""
    forks: dict[Case, list[list[float]]] = {case: [] for case in cases}
    allocated: dict[Case, float | None] = {}
    with progress(jmh.forks * len(cases)) as begin:
        for _ in range(jmh.forks):
            for case in cases:
                begin(f"{case.operation}: {case.subject}")
                curve = references.get(case.curve, case.curve)
                times_us, allocated[case] = _one_fork(case, curve, jmh)
                forks[case].append(times_us)
    return [
        Result(
            **asdict(case),
            mean_us=fmean(map(fmean, forks[case])),
            error_us=error_of(forks[case]),
            allocated_bytes=allocated[case],
            constant_time=None
            if case.op.startswith(("ecdsa", "seal", "open"))
            else catalogue().constant_time(case.engine),
        )
        for case in cases
    ]


def error_of(forks: list[list[float]]) -> float:
    """Iterations share their fork's compiled code, so each of several forks is one sample."""
    samples = forks[0] if len(forks) == 1 else [fmean(fork) for fork in forks]
    return float(stats.t.ppf(0.975, len(samples) - 1) * stats.sem(samples))


def _one_fork(case: Case, curve: str, jmh: JmhOptions) -> tuple[list[float], float | None]:
    if case.engine == openssl.NAME:
        runs = 3 if jmh.forks == 1 else 1
        return [openssl.one_second_us(case.op, case.curve) for _ in range(runs)], None
    numbers = (case.bytes or 0, jmh.warmups, jmh.iterations, jmh.iteration_ms)
    # The fork inherits these flags. JMH's lock file would block a second user of this host.
    flags = (*MEASURED_FLAGS, "-Djmh.ignoreLock=true")
    names = (case.op, case.suite or catalogue().unused, curve, case.engine)
    fork = ask_bench(_Fork, "measure", *names, *numbers, flags=flags)
    return fork.iterations_us, round(fork.allocated_bytes)
