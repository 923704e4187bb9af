"""Does the time of a multiplication depend on the scalar?"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..._common.console import progress
from ..._jvm.catalogue import catalogue
from ..._jvm.process import MEASURED_FLAGS, run_jar
from .cases import Case

OPERATIONS = ["multiply", "multiply-base"]
THRESHOLD = 4.5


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


def check_timing(cases: Sequence[Case], references: Mapping[str, str], runs: int) -> list[Leakage]:
    found = []
    with progress(len(cases)) as begin:
        for case in cases:
            names = (case.op, case.curve, case.engine)
            begin(" ".join(names))
            order = (case.op, references[case.curve], case.engine, str(runs))
            verdict = json.loads(run_jar("bench", "timing", *order, flags=MEASURED_FLAGS))
            claim = catalogue().constant_time(case.engine)
            leaks = abs(verdict["t"]) >= THRESHOLD
            found.append(Leakage(*names, claim, runs, **verdict, leaks=leaks, weak=case.weak))
    return found
