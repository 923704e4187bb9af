"""Chooses the cases to time: an operation on a suite, a curve and an engine."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from pydantic import BaseModel

from ..._common.errors import BadInput, choose
from ..._jvm.catalogue import BEST, Curve, Suite, catalogue
from ..._jvm.launch import run_jar
from ..._jvm.plugins import is_reference, with_paths
from . import openssl


@dataclass(frozen=True)
class Case:
    op: str
    curve: str
    engine: str
    bytes: int | None
    suite: str | None  # None for curve arithmetic
    weak: bool = field(default=False, kw_only=True)  # it runs only because of --allow-weak

    @property
    def operation(self) -> str:
        return f"{self.op} {self.bytes}" if self.bytes else self.op

    @property
    def subject(self) -> str:
        details = (name for name in (self.curve, self.engine) if name != catalogue().unused)
        return marked(", ".join([self.suite, *details] if self.suite else details), self.weak)


class _Available(BaseModel):
    cases: list[Case]
    peers: list[str]
    ops: list[str]


def marked(name: str, weak: bool) -> str:
    return f"{name} (insecure)" if weak else name


def select_cases(
    chosen: Sequence[Curve],
    engines: Sequence[str],
    ops: Sequence[str],
    suites: Sequence[Suite] = (),
    *,
    with_peers: bool,
) -> list[Case]:
    """With no engine named, each curve runs on all its engines. Naming a peer drops the others.

    Naming an engine drops the suites that use no engine, unless they are named too.
    """
    flags = dict.fromkeys(f"--suite={suite.name}" for suite in suites or catalogue().suites)
    flags |= dict.fromkeys(f"--plugin={engine}" for engine in engines if is_reference(engine))
    answer = run_jar("bench", "cases", *flags, *(curve.reference for curve in chosen))
    known = _Available.model_validate_json(answer)
    every = [replace(case, bytes=case.bytes or None) for case in known.cases]
    all_ops = known.ops
    packet_ops = list(dict.fromkeys(case.op for case in every if case.suite))
    wanted_ops = [choose("operation", op, all_ops) for op in ops]
    wanted_ops = wanted_ops or (packet_ops if suites else all_ops)
    if ops and not any(case.op in wanted_ops for case in every):
        raise BadInput(f"{', '.join(c.name for c in chosen)} has no {' or '.join(wanted_ops)}")
    if suites and not set(wanted_ops) & set(packet_ops):
        raise BadInput(f"--suite needs the operation {' or '.join(packet_ops)}")
    if shutil.which("openssl"):
        every += [
            Case(op, c.name, openssl.NAME, None, None)
            for c in chosen
            for op in openssl.operations(c.name)
        ]

    all_peers = [*known.peers, openssl.NAME]
    unused = catalogue().unused
    valid = [*(engine.name for engine in catalogue().engines), BEST, *all_peers]
    named = [each if is_reference(each) else choose("engine", each, valid) for each in engines]
    own = [name for name in named if name not in all_peers]
    named_peers = [name for name in named if name in all_peers]
    pairs = [] if named else [(c.name, e) for c in chosen for e in catalogue().usable_engines(c)]
    if own:
        pairs += [(c.name, engine) for c, engine in catalogue().curve_engine_pairs(chosen, own)]
    if not named or (own and suites):
        pairs.append((unused, unused))
    else:
        every = [c for c in every if c.curve != unused or c.engine in named_peers]
    peers = named_peers or (all_peers if with_peers else [])

    weak_curves = {curve.name for curve in chosen if curve.weak}
    weak_suites = {suite.name for suite in suites if suite.weak}
    cases = [
        replace(c, weak=c.curve in weak_curves or c.suite in weak_suites)
        for c in every
        if c.op in wanted_ops and ((c.curve, c.engine) in pairs or c.engine in peers)
    ]
    for peer in named_peers:
        if not any(case.engine == peer for case in cases):
            raise BadInput(
                f"{peer} is not installed, or has none of these operations, curves and suites"
            )
    for engine in dict.fromkeys(engine for _, engine in pairs if own and engine != unused):
        has = dict.fromkeys(case.op for case in every if case.engine == engine)
        if ops and not suites and not has.keys() & set(wanted_ops):
            raise BadInput(
                f"{with_paths(engine)} has none of these operations; it has: {', '.join(has)}"
            )
    if not cases:
        raise BadInput("none of these engines can run these suites on these curves")
    return sorted(cases, key=lambda case: (all_ops.index(case.op), case.bytes or 0))
