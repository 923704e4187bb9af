"""Why each arm of a sweep breaks where it does."""

from collections.abc import Iterator

from ...._grouping import grouped
from ...._metrics.arm import ArmResults
from ...._metrics.declarations import figure_of
from ...._metrics.outcome import RUINS, Trouble
from ...._stats.good_call import LONGEST_DELAY_MS
from ...._stats.sweeps import Rating, Sweep
from ...._text import listed, plain
from ....format.sweep import SweepPoint

_NOTABLE_PCT = 0.5


def causes_of_breaks(sweep: Sweep) -> Iterator[str]:
    """A sentence for each, which arms share if it is the same."""
    causes = []
    for series in sweep.series:
        if point := _first_broken(series.ratings(sweep.limits)):
            cause = _cause(series.members[point].results)
            causes += [((point, cause), series.first.name)] if cause else []
    for (point, cause), names in grouped(causes).items():
        yield f"With {listed(names)} at {point.amount}, {cause}."


def _first_broken(ratings: dict[SweepPoint, Rating]) -> SweepPoint | None:
    """One next to a good point, if there is any. A ruined call has a sentence of its own."""
    points = list(ratings)
    broken = [
        p for p, each in ratings.items() if each.state == "broken" and each.cause not in RUINS
    ]

    def is_beside_a_good_one(point: SweepPoint) -> bool:
        at = points.index(point)
        return any(ratings[other].is_good for other in points[max(at - 1, 0) : at + 2])

    return next(filter(is_beside_a_good_one, broken), broken[0] if broken else None)


def _cause(arm: ArmResults) -> str | None:
    if overfilled := [each for trial in arm.trials for each in trial.overfilled_links()]:
        name, offered_bps, _ = max(overfilled, key=lambda each: each[1])
        return f"the call needs {offered_bps / 1000:,.0f} kbit/s of the {name}, headers included"
    if arm.outcome.count(Trouble.SATURATED):
        seal_ms, open_ms = (_figure(arm, f"{step}_mean_us") / 1000 for step in ("seal", "open"))
        return f"a packet takes {plain(seal_ms, 2)} ms to seal and {plain(open_ms, 2)} ms to open"
    if not arm.streams:
        return None
    faults = []
    if (lost_pct := _figure(arm, "loss_pct")) >= _NOTABLE_PCT:
        faults.append(f"{plain(lost_pct, 1)}% of packets are lost")
    if (late_pct := 100 * _figure(arm, "late") / (arm.packets_sent or 1)) >= _NOTABLE_PCT:
        faults.append(f"{plain(late_pct, 1)}% of packets come too late to play")
    delay_ms = _figure(arm, "typical_delay_ms")
    # The E-model counts a delay that is under the limit, too.
    if delay_ms > LONGEST_DELAY_MS or (not faults and _figure(arm, "mos")):
        faults.append(f"the typical delay is {delay_ms:,.0f} ms")
    return listed(faults) if faults else None


def _figure(arm: ArmResults, key: str) -> float:
    return float(figure_of(arm, key) or 0)
