"""Checks whether the time of a multiplication depends on the scalar."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..._common.console import progress
from ..._jvm.catalogue import catalogue
from ..._jvm.plugins import digests_in, with_paths
from .cases import Case
from .jar import ask_bench

USUAL_OPERATIONS = ["multiply", "multiply-base"]
OPERATIONS = [*USUAL_OPERATIONS, "multiply-batch"]
THRESHOLD = 4.5  # of the t statistic, for fixed against random scalars


class _Figures(NamedTuple):
    t: float
    fixed_mean_us: float
    random_mean_us: float


@dataclass(frozen=True)
class Leakage:
    op: str
    curve: str
    engine: str
    constant_time: bool | None  # what the engine claims
    runs: int
    t: float
    fixed_mean_us: float
    random_mean_us: float
    leaks: bool
    weak: bool
    library_sha256: str | None = None


def check_timing(cases: Sequence[Case], references: Mapping[str, str], runs: int) -> list[Leakage]:
    found = []
    with progress(len(cases)) as begin:
        for case in cases:
            names = (case.op, case.curve, case.engine)
            begin(with_paths(" ".join(names)))
            curve = references[case.curve]
            figures = ask_bench(_Figures, "timing", case.op, curve, case.engine, runs)
            claim = catalogue().constant_time(case.engine)
            leaks = abs(figures.t) >= THRESHOLD
            digest = digests_in(case.engine)
            found.append(Leakage(*names, claim, runs, *figures, leaks, case.weak, digest))
    return found
