"""Whether one direction of two-way calls is worse than the other."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from ..._metrics.declarations import metric_named
from ..._metrics.metric import Metric
from ..estimates import Estimate
from ..groups import Group
from ..paired import Level, paired_interval
from .record import Case, Finding, Kind

_COMPARED = {Kind.SLOWER_DIRECTION: "typical_delay_ms", Kind.LOSSIER_DIRECTION: "loss_pct"}


def direction_findings(groups: Sequence[Group], sequential: bool) -> Iterator[Finding]:
    """Of one medium on one link, over all its arms. The figure is uplink less downlink."""
    for kind, key in _COMPARED.items():
        metric = metric_named(key)
        if found := _uplink_less_downlink(metric, groups, sequential):
            cases = [Case(group, member, found) for group in groups for member in group.measured]
            yield Finding(kind, cases, metric)


def _uplink_less_downlink(
    metric: Metric, groups: Sequence[Group], sequential: bool
) -> Estimate | None:
    arms = [member.results for group in groups for member in group.measured]
    # Calls with one seed met the same draws, so together they are one sample of the link.
    by_seed: dict[int, list[float]] = {}
    for both in filter(None, (arm.by_direction for arm in arms)):
        for up, down in zip(both["uplink"].trials, both["downlink"].trials, strict=True):
            ours, theirs = metric.of_trial(up), metric.of_trial(down)
            if ours is not None and theirs is not None:
                by_seed.setdefault(up.source.record.link_seed, []).append(ours - theirs)
    differences = [fmean(each) for each in by_seed.values()]
    if len(differences) < 2:
        return Estimate(differences[0], None) if differences else None
    step = max(map(metric.step, arms))
    found = paired_interval(differences, Level(1, sequential), None, step)
    # An error in the clocks' offset lengthens one direction, and shortens the other.
    doubt = 2 * max(arm.clock_bound_ms for arm in arms) if metric.unit.one_way else 0
    return Estimate(found.difference, (found.low - doubt, found.high + doubt))
