"""The answer's sentences on calls with several streams: the worse direction, and conferences."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from ..._grouping import grouped
from ..._metrics.arm import ArmResults
from ..._metrics.declarations import figure_of
from ..._stats.findings import Finding, Kind
from ..._stats.groups import Group
from ..._text import listed, plain

_UNLIMITED_BPS = 100 * 10**9  # a rate that serves only to keep packets in order
_NOTABLE_LOSS_PCT = _NOTABLE_GAP_MS = 1


def direction_sentence(finding: Finding) -> str:
    """Empty for a gap in loss that is not worth a word."""
    gap, metric = finding.cases[0].figure, finding.metric
    assert gap
    assert metric
    arms = [case.member.results for case in finding.cases]
    means = {
        name: fmean(value for arm in arms for value in metric.of_trials(arm.by_direction[name]))
        for name in ("uplink", "downlink")
    }
    better, worse = sorted(means, key=means.__getitem__)
    is_shown = gap.ends is not None and (gap.ends[0] > 0 or gap.ends[1] < 0)
    over = ", over all arms" if len(arms) > 1 else ""
    if finding.kind is Kind.LOSSIER_DIRECTION:
        if abs(gap.value) < _NOTABLE_LOSS_PCT:
            return ""
        figures = f"{means[worse]:.1f}% against {means[better]:.1f}%"
        if is_shown:
            return f"The {worse} loses more: {figures}."
        return f"The {worse} lost {figures}, which may be chance."
    figures = f"{means[worse]:,.2f} ms against {means[better]:,.2f} ms{over}"
    if is_shown:
        return f"The {worse} is the slower direction, with a typical delay of {figures}."
    if not gap.ends:
        return f"In the one repeat, the {worse}'s typical delay was {figures}."
    why = ", as far as the two clocks can tell" * any(arm.clock_bound_ms for arm in arms)
    return (
        f"Neither direction is shown to be slower{why}. The {worse}'s typical delay is {figures}."
    )


def conference_sentences(groups: Sequence[Group]) -> Iterator[tuple[str, str]]:
    """Of conferences with one medium on one link, each with its topic."""
    by_name = grouped((each.name, each.results) for group in groups for each in group.measured)
    largest = {name: arm for pair in by_name.items() for name, arm in _telling(*pair).items()}
    yield "Uplink", " ".join(_uplink(name, arm, groups) for name, arm in largest.items())
    # With one speaker, a listener's downlink does not grow with the call.
    rate = _fixed_rate({group.link.rate_bps for group in groups})
    if rate and groups[0].setup.topology.speakers[1:]:
        sizes = (f"{name} from {_size_beyond(rate, arm)}" for name, arm in largest.items())
        downlink = f"the downlink of {plain(rate / 1000)} kbit/s"
        overfilled = f"{downlink} is overfilled by {listed(sizes)} parties"
        yield "Downlink", f"Each party gets all the streams, so {overfilled}."
    readers = grouped((arms[0].setup.arm.readers or "", name) for name, arms in by_name.items())
    clauses = (f"{who} with {listed(names)}" for who, names in readers.items())
    yield "Who can read the media", f"{'; '.join(clauses)}."
    for name, arm in largest.items() if len(groups) == 1 else ():
        worst_ms, mean_ms = (figure_of(arm, key) for key in ("worst_delay_ms", "typical_delay_ms"))
        if worst_ms and mean_ms and float(worst_ms) - float(mean_ms) > _NOTABLE_GAP_MS:
            route = figure_of(arm, "worst_stream")
            yield "Slowest stream", f"With {name}, it was {route}, at a typical {worst_ms:,.2f} ms."


def _telling(name: str, arms: Sequence[ArmResults]) -> dict[str, ArmResults]:
    """Of a sweep, its largest conference; or if its copies differ, its lightest and heaviest."""
    lightest, heaviest = min(arms, key=_copy_bps), max(arms, key=_copy_bps)
    if round(_copy_bps(lightest) / 1000) == round(_copy_bps(heaviest) / 1000):
        return {name: max(arms, key=lambda arm: arm.setup.parties)}
    points = ((arm.setup.arm.point, arm) for arm in (lightest, heaviest))
    return {f"{name} at {point.amount}" if point else name: arm for point, arm in points}


def _uplink(name: str, arm: ArmResults, groups: Sequence[Group]) -> str:
    for_each = any(len(trial.sent_by_parties) > trial.uplinks for trial in arm.trials)
    sends = (
        f"{name} sends {'each listener a' if for_each else 'one'} copy of "
        f"{_copy_bps(arm) / 1000:,.0f} kbit/s with its headers"
    )
    if not (rate := _fixed_rate({group.link.up_rate_bps for group in groups})):
        return f"{sends}."
    uplink = f"the uplink of {plain(rate / 1000)} kbit/s"
    if for_each:
        return f"{sends}, and overfills {uplink} from {_size_beyond(rate, arm)} parties."
    return f"{sends}, and {'overfills' if _copy_bps(arm) > rate else 'fits'} {uplink} at any size."


def _copy_bps(arm: ArmResults) -> float:
    return fmean(t.offered_bps(up=True) * t.uplinks / len(t.sent_by_parties) for t in arm.trials)


def _size_beyond(rate_bps: int, arm: ArmResults) -> int:
    """The least at which a copy for each other party exceeds the rate. It need not have run."""
    return int(rate_bps / _copy_bps(arm)) + 2


def _fixed_rate(rates: set[int | None]) -> int | None:
    """None if there is no limit, or if it is swept."""
    rate = min(filter(None, rates), default=None) if len(rates) == 1 else None
    return rate if rate and rate < _UNLIMITED_BPS else None
