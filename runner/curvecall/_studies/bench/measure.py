"""Times the cases in short turns, so that a slow spell of the host affects all of them alike."""

import os
import random
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import asdict, dataclass, field
from functools import partial
from itertools import groupby
from math import ceil
from statistics import fmean
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel
from scipy import stats

from ..._common.console import progress, say
from ..._host.load import load_during
from ..._jvm.catalogue import catalogue
from ..._jvm.conversation import Conversation
from ..._jvm.launch import MEASURED_FLAGS, end_conversation, java_command, java_environment
from ..._jvm.plugins import digests_in, plugins_in
from . import openssl
from .cases import Case

_TURN_MS = 50
_WARMUP_TURNS = 30
_OPENSSL_TURNS = 3  # of a second each, the least that it takes
_MOST_AT_ONCE = 16  # JVMs, of about 120 MB each
_STRETCHES = 5  # into which a lone fork's turns are cut
_FORK_FLAGS = (*MEASURED_FLAGS, "-Djmh.ignoreLock=true")  # JMH's lock would shut out the others


class Effort(NamedTuple):
    forks: int
    turns: int


QUICK = Effort(forks=1, turns=25)
FULL = Effort(forks=4, turns=24)


@dataclass(frozen=True)
class Result(Case):
    mean_us: float
    error_us: float  # half the 95% interval
    allocated_bytes: float | None
    constant_time: bool | None  # None for a peer, and where more than curve arithmetic runs
    busy_host: bool
    library_sha256: str | None = None  # of each of the user's libraries in it, with + between
    authenticates: bool | None = None  # None unless the suite is such a library's

    @property
    def host_mark(self) -> str:
        return " (busy host)" if self.busy_host else ""


class _Measurement(BaseModel):
    iterations_us: list[float]
    allocated_bytes: float


@dataclass
class _Samples:
    forks_us: list[list[float]] = field(default_factory=list)
    allocated_bytes: float | None = None
    busy_host: bool = False


def measure(cases: Sequence[Case], references: Mapping[str, str], effort: Effort) -> list[Result]:
    """`references` maps a curve's name to its `Curve.reference`."""
    samples = {case: _Samples() for case in cases}
    heats = heats_of(cases)
    end_conversation()  # or its CPU time would count as the first heat's
    with progress(effort.forks * len(heats)) as begin:
        for heat in heats * effort.forks:
            begin(", ".join(dict.fromkeys(case.operation for case in heat)))
            own = {case: samples[case] for case in heat}
            before_ms = _own_cpu_ms()
            load = load_during(partial(_run_heat, own, references, effort.turns))
            if load and load.is_busy(_own_cpu_ms() - before_ms):
                for each in own.values():
                    each.busy_host = True
    if busy := sum(each.busy_host for each in samples.values()):
        say(
            f"warning: other work kept this host busy during {busy} of {len(cases)} cases, "
            "which can lengthen their times: repeat this on a quiet host"
        )
    return [_result(case, each) for case, each in samples.items()]


def heats_of(cases: Sequence[Case]) -> list[list[Case]]:
    """Cuts the cases into sets that fit in memory, and keeps together those that are compared."""

    def contest(case: Case) -> tuple[str, int, bool]:
        return case.op, case.bytes or 0, case.curve == catalogue().unused

    heats: list[list[Case]] = []
    ordered = sorted(cases, key=lambda case: (contest(case), case.suite or "", case.engine))
    for _, group in groupby(ordered, contest):
        rivals = list(group)
        size = ceil(len(rivals) / ceil(len(rivals) / _MOST_AT_ONCE))
        for first in range(0, len(rivals), size):
            part = rivals[first : first + size]
            if heats and len(heats[-1]) + len(part) <= _MOST_AT_ONCE:
                heats[-1] += part
            else:
                heats.append(part)
    return heats


def error_of(forks: list[list[float]]) -> float:
    """Turns share their fork's compiled code, so each of several forks is one sample."""
    # Turns in a row also share the host's spells, so one fork gives only a few samples.
    parts = forks if len(forks) > 1 else np.array_split(forks[0], min(_STRETCHES, len(forks[0])))
    samples = [fmean(part) for part in parts]
    return float(stats.t.ppf(0.975, len(samples) - 1) * stats.sem(samples))


def _run_heat(heat: Mapping[Case, _Samples], references: Mapping[str, str], turns: int) -> None:
    """Gives each case a fresh JVM, so that no other shapes what the JIT makes of it."""
    by_openssl: dict[Case, list[float]] = {c: [] for c in heat if c.engine == openssl.NAME}
    openssl_rounds = [int((n + 0.5) * turns / _OPENSSL_TURNS) for n in range(_OPENSSL_TURNS)]
    with ExitStack() as running:
        forks = {}
        for case in (case for case in heat if case not in by_openssl):
            forks[case] = running.enter_context(closing(_start_fork(case, references, turns)))
            # No two start at once, as Jitsi then times its ciphers to pick one.
            forks[case].await_reply()
        for number in range(-_WARMUP_TURNS, turns):
            for fork in random.sample(list(forks.values()), len(forks)):
                fork.reply_to("")
            if number in openssl_rounds:
                for case, times_us in by_openssl.items():
                    times_us.append(openssl.one_second_us(case.op, case.curve))
    for case, fork in forks.items():
        [figures] = (line for line in fork.other_output.splitlines() if line.startswith(b'{"'))
        found = _Measurement.model_validate_json(figures)
        heat[case].forks_us.append(found.iterations_us)
        heat[case].allocated_bytes = round(found.allocated_bytes)
    for case, times_us in by_openssl.items():
        heat[case].forks_us.append(times_us)


def _start_fork(case: Case, references: Mapping[str, str], turns: int) -> Conversation:
    """JMH runs one turn for each line that it gets. After the last, it prints and ends."""
    curve = references.get(case.curve, case.curve)
    names = (case.op, case.suite or catalogue().unused, curve, case.engine)
    numbers = (case.bytes or 0, _WARMUP_TURNS, turns, _TURN_MS)
    command = [*java_command("bench", _FORK_FLAGS), "measure", *names, *map(str, numbers)]
    return Conversation(command, java_environment(), reply_start=b"waiting")


def _own_cpu_ms() -> float:
    times = os.times()
    return 1000 * (times.user + times.system + times.children_user + times.children_system)


def _result(case: Case, samples: _Samples) -> Result:
    only_arithmetic = not case.op.startswith(("ecdsa", "seal", "open"))
    ciphers = plugins_in(case.suite or "")
    return Result(
        **asdict(case),
        mean_us=fmean(map(fmean, samples.forks_us)),
        error_us=error_of(samples.forks_us),
        allocated_bytes=samples.allocated_bytes,
        constant_time=catalogue().constant_time(case.engine) if only_arithmetic else None,
        busy_host=samples.busy_host,
        library_sha256=digests_in(case.suite or "", case.engine),
        authenticates=all(each.authenticates for each in ciphers) if ciphers else None,
    )
