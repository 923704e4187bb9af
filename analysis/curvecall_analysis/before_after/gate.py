"""--fail-if-worse. It passes only on what was measured, and measured well enough to have failed."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Literal, NamedTuple, get_args

from .._metrics.arm import ArmResults
from .._metrics.declarations import METRICS
from .._metrics.focus import focus_of
from .._metrics.metric import Metric
from .._metrics.outcome import GAPS, OVERLOADS, RUINS
from .._report.sentences import amount
from .._stats.unpaired import Change
from .._text import counted, listed_briefly, one_line

# With the worst news first.
Kind = Literal[
    "unprotected", "ruined", "overloaded", "worse", "incomplete", "missing", "blank", "undecided"
]

# An arm's steadiest time is the first of these that it has.
_STEADIEST = ("typical_added_delay_ms", "network_mean_ms", "handshake_p50_ms", "handshake_ms")
# A pass rules out that it rose by more than the larger of these two.
_RULED_OUT_MARGINS = 3
_RULED_OUT_SHARE = 0.25
# A move of so many margins is not excused by the correction for testing many metrics.
_LEAP_MARGINS = 10


class Objection(NamedTuple):
    kind: Kind
    arm: str
    reason: str
    metrics: tuple[str, ...] = ()


def worst_first(objections: Iterable[Objection]) -> list[Objection]:
    return sorted(objections, key=lambda each: get_args(Kind).index(each.kind))


def missing(name: str) -> Objection:
    return Objection("missing", one_line(name), "it is missing from the second folder")


def gaps_in(arms: Iterable[ArmResults], run: str) -> Iterator[Objection]:
    for arm in arms:
        if count := arm.outcome.count(*GAPS):
            trials = counted(arm.outcome.planned, "trial")
            reason = f"in the {run} run, {count} of its {trials} failed or did not run to the end"
            yield Objection("incomplete", one_line(arm.label), reason)


def objections_to(
    before: ArmResults, after: ArmResults, changes: Mapping[Metric, Change]
) -> list[Objection]:
    """Both arms have trials that count. The changes are in the order of their weight."""
    name = one_line(after.label)
    found = [
        *_lost_protection(name, before, after),
        *_more_troubles(name, before, after),
        *_worse_figures(name, changes),
        *_blanks(name, before, after),
    ]
    return found or [*_doubts(name, changes)][:1]


def moved(name: str, found: Change, unit: str) -> str:
    """Such as "loss_pct rose by 5.0 %, from 0.0 to 5.0"."""
    gap = abs(found.difference)
    scale = min(found.half or gap, gap)
    size, old, new = (amount(each, scale) for each in (gap, found.before, found.after))
    way = "rose" if found.difference > 0 else "fell"
    return one_line(f"{name} {way} by {size} {unit}") + f", from {old} to {new}"


def doubt_about(name: str, found: Change, ruled_out: float, unit: str) -> str | None:
    """Why a rise of this size cannot be ruled out. Each must be, so none needs a correction."""
    assert found.uncorrected_half is not None
    most = found.difference + found.uncorrected_half
    if most <= ruled_out:
        return None
    rise, allowed = (amount(each, ruled_out or most) for each in (most, ruled_out))
    return (
        f"too noisy to tell: {name} may have risen by {rise} {unit}, and a pass must rule out "
        f"{allowed} {unit}"
    )


def _lost_protection(name: str, before: ArmResults, after: ArmResults) -> Iterator[Objection]:
    """A cipher that skips its work is quicker, and would pass on every figure."""
    for check, verb in (("encrypts", "encrypt"), ("authenticates", "authenticate")):
        failed_before, fails = (
            any(getattr(each, check) is False for each in arm.setup.arm.plugins)
            for arm in (before, after)
        )
        if fails and not failed_before:
            yield Objection("unprotected", name, f"its library does not {verb} any more")


def _more_troubles(name: str, before: ArmResults, after: ArmResults) -> Iterator[Objection]:
    """One such call is too few for an interval to show, and too bad to wait for one."""
    old, new = before.outcome, after.outcome
    kinds: tuple[Kind, Kind] = ("ruined", "overloaded")
    for kind, troubles in zip(kinds, (RUINS, OVERLOADS), strict=True):
        was, now = old.count(*troubles), new.count(*troubles)
        if now * old.counted > was * new.counted:
            share = f"{now} of its {counted(new.counted, 'call')} {'was' if now == 1 else 'were'}"
            yield Objection(kind, name, f"{share} {kind}, against {was} of {old.counted} before")


def _worse_figures(name: str, changes: Mapping[Metric, Change]) -> Iterator[Objection]:
    if worse := [m for m, found in changes.items() if m.worse and found.verdict == m.worse.when]:
        first, *others = worse
        reason = moved(first.key, changes[first], _unit_of(first))
        if others:
            reason += f"; also worse: {listed_briefly(each.key for each in others)}"
        yield Objection("worse", name, reason, tuple(each.key for each in worse))


def _blanks(name: str, before: ArmResults, after: ArmResults) -> Iterator[Objection]:
    leading = focus_of(before.setup).leading

    def share_known(metric: Metric, arm: ArmResults) -> float:
        if not metric.applies_to(arm.setup) or metric.of_arm(arm) is None:
            return 0
        # A lesser figure, such as the delay of key frames, is missing from some calls by chance.
        return len(metric.of_trials(arm)) / len(arm.counted) if metric.key in leading else 1

    tested = sorted((m for m in METRICS if m.worse), key=lambda m: m.key not in leading)
    if keys := tuple(m.key for m in tested if share_known(m, after) < share_known(m, before)):
        reason = f"some or all of its calls now lack {listed_briefly(keys)}"
        yield Objection("blank", name, reason, keys)


def _doubts(name: str, changes: Mapping[Metric, Change]) -> Iterator[Objection]:
    by_key = {metric.key: metric for metric in changes}
    steadiest = next((by_key[key] for key in _STEADIEST if key in by_key), None)
    if not steadiest:
        yield Objection("undecided", name, "no time was measured in both runs")
        return
    found, keys = changes[steadiest], (steadiest.key,)
    if found.half is None:
        few = "too few repeats to tell: each run needs at least 2, and 5 are better"
        overloaded = "it is overloaded, so its times cannot be compared"
        yield Objection("undecided", name, few if min(found.counts) < 2 else overloaded, keys)
        return
    ruled_out = max(_RULED_OUT_MARGINS * found.margin, _RULED_OUT_SHARE * found.before)
    if doubt := doubt_about(steadiest.key, found, ruled_out, steadiest.unit.symbol):
        yield Objection("undecided", name, f"{doubt}. Give both runs more --repeats", keys)
    for metric, found in changes.items():
        if _has_leapt(metric, found):
            leap = moved(metric.key, found, _unit_of(metric))
            reason = f"{leap}, with too few repeats to be sure. Give both runs more --repeats"
            yield Objection("undecided", name, reason, (metric.key,))


def _has_leapt(metric: Metric, found: Change) -> bool:
    """Not of times, which a link's jitter or one stall moves by many margins."""
    if not metric.worse or metric.unit.per_ms or found.uncorrected_half is None:
        return False
    worsening = found.difference if metric.worse.when == "higher" else -found.difference
    return worsening > max(_LEAP_MARGINS * found.margin, found.uncorrected_half)


def _unit_of(metric: Metric) -> str:
    """Of a difference."""
    return "points" if metric.unit.scale else metric.unit.symbol
