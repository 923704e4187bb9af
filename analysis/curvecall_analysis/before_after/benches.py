"""The like cases of two folders that `bench` wrote."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from .._errors import ResultsError
from .._grouping import grouped
from .._read.likeness import Difference
from .._stats.paired import ALPHA, Level
from .._stats.sequential import students_radius
from .._stats.unpaired import Change, welch_half_width
from .._text import counted, first_problem, one_line
from ..format import files
from ..format.manifest import Host
from .changes import BeforeAndAfter, Table, record_of, row_of
from .gate import Objection, doubt_about, missing, moved

_FIGURES, _HOST = "bench.json", "host.json"
_METRIC = "mean_us"
_NAMES = ("engine", "curve", "suite")
_FORKS = 4  # that an interval rests on. That of --quick has five stretches, which is near enough.
_MARGIN_SHARE = 0.1  # cases take from under 1 µs to milliseconds, so no one time would suit


class _Case(BaseModel, frozen=True):
    op: str
    bytes: int | None
    suite: str | None
    curve: str
    engine: str
    mean_us: Annotated[float, Field(gt=0, allow_inf_nan=False)]
    error_us: Annotated[float, Field(ge=0, allow_inf_nan=False)]
    busy_host: bool = False

    @property
    def label(self) -> str:
        parts = (self.op, self.bytes, self.suite, self.curve, self.engine)
        return one_line(" ".join(str(part) for part in parts if part and part != "none"))

    def key_without(self, name: str) -> object:
        return tuple(self.model_dump(include={"op", "bytes", *_NAMES} - {name}).values())


def is_bench(folder: Path) -> bool:
    return (folder / _FIGURES).is_file() and not (folder / files.MANIFEST).exists()


def compare_benches(
    before: Path, after: Path, margin_ms: float | None = None, *, for_gate: bool = False
) -> BeforeAndAfter:
    """For a gate, having nothing to compare is a failure and not a mistake."""
    old, new = _cases_in(before), _cases_in(after)
    pairs = _like_cases(old, new)
    if not pairs and not for_gate:
        firsts = f"{old[0].label} and {new[0].label}"
        raise ResultsError(f"{before} and {after} have no like cases; their first are {firsts}")
    changes = {pair: _change(*pair, Level(len(pairs)), margin_ms or 0) for pair in pairs}
    only_old = [case.label for case in old if all(case is not own for own, _ in pairs)]
    only_new = [case.label for case in new if all(case is not own for _, own in pairs)]
    objections = [o for (_, case), found in changes.items() for o in _objections(case, found)]
    besides = f", and by more than {margin_ms:g} ms" if margin_ms else ""
    return BeforeAndAfter(
        folders=(before, after),
        differences=list(_host_differences(before, after)),
        tables=[_table(changes)] if changes else [],
        comparisons=[
            {"metric": _METRIC, "baseline": first.label, "candidate": second.label}
            | second.model_dump(include={"op", "bytes", *_NAMES})
            | record_of(found, "higher")
            for (first, second), found in changes.items()
        ],
        outcomes=[],
        unmatched=(only_old, only_new),
        objections=[*objections, *map(missing, only_old)],
        margin_ms=margin_ms or 0,
        margin_in_words=f"{_MARGIN_SHARE:.0%}{besides}",
        notes=[
            f"{folder}: Other work kept the host busy during {counted(busy, 'case')}."
            for folder, cases in ((before, old), (after, new))
            if (busy := sum(case.busy_host for case in cases))
        ],
    )


def _cases_in(folder: Path) -> list[_Case]:
    file = folder / _FIGURES
    if not is_bench(folder):
        raise ResultsError(f"{folder} has no {_FIGURES}, and a bench is compared only with a bench")
    try:
        cases = TypeAdapter(list[_Case]).validate_json(file.read_bytes())
    except ValidationError as error:
        raise ResultsError(f"{file} is damaged: {first_problem(error)}") from None
    if not cases:
        raise ResultsError(f"{file} has no cases")
    return cases


def _like_cases(before: Sequence[_Case], after: Sequence[_Case]) -> list[tuple[_Case, _Case]]:
    """As with arms, cases without an equal pair up if one thing changed."""
    pairs: dict[_Case, _Case] = {}
    for changed in ("", *_NAMES):
        old = grouped((c.key_without(changed), c) for c in before if c not in pairs)
        new = grouped((c.key_without(changed), c) for c in after if c not in pairs.values())
        alone = (key for key in old if len(old[key]) == len(new.get(key, ())) == 1)
        pairs |= {old[key][0]: new[key][0] for key in alone}
    return [(case, pairs[case]) for case in before if case in pairs]


def _change(before: _Case, after: _Case, level: Level, margin_ms: float) -> Change:
    radius, counts = students_radius(_FORKS - 1, ALPHA), (_FORKS, _FORKS)
    variances = [(case.error_us / radius) ** 2 for case in (before, after)]
    return Change(
        before.mean_us,
        after.mean_us,
        counts,
        half=welch_half_width(variances, counts, level),
        uncorrected_half=welch_half_width(variances, counts, Level(1)),
        margin=max(_MARGIN_SHARE * before.mean_us, 1000 * margin_ms),
    )


def _objections(case: _Case, found: Change) -> Iterator[Objection]:
    doubling = max(found.before, found.margin)
    if found.verdict == "higher":
        yield Objection("worse", case.label, moved("its time", found, "µs"), (_METRIC,))
    elif doubt := doubt_about("its time", found, doubling, "µs"):
        reason = f"{doubt}. Time both on a quiet host, and without --quick"
        yield Objection("undecided", case.label, reason, (_METRIC,))


def _table(changes: dict[tuple[_Case, _Case], Change]) -> Table:
    rows = []
    for pair, found in changes.items():
        name = ", and then ".join(dict.fromkeys(case.label for case in pair))
        rows.append(row_of(name, found, decimals=2 if found.before < 10 else 1))
    verdicts = [found.verdict for found in changes.values()]
    slower, faster = verdicts.count("higher"), verdicts.count("lower")
    sentence = f"Of {counted(len(rows), 'case')}, {slower} became slower and {faster} faster."
    return Table("Microseconds for one operation", "case", rows, sentence)


def _host_differences(before: Path, after: Path) -> Iterator[Difference]:
    old, new = _conditions(before / _HOST), _conditions(after / _HOST)
    for name in old | new:
        if old.get(name) != new.get(name):
            yield Difference("host", name, old.get(name), new.get(name))


def _conditions(file: Path) -> dict[str, str]:
    try:
        return Host.model_validate_json(file.read_bytes()).conditions() if file.exists() else {}
    except ValidationError as error:
        raise ResultsError(f"{file} is damaged: {first_problem(error)}") from None
