"""Gathers a sweep's points into a series for each arm, and finds where the call breaks."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from .._metrics.arm import ArmResults
from .._metrics.declarations import metric_named
from .._metrics.formulas.playout import is_speech
from .._metrics.metric import Metric
from .._metrics.notes import overfilled_links
from .._text import slug
from ..format.sweep import SweepPoint
from .estimates import Estimate, Limit, deciding_estimate, estimate
from .groups import Group, Member, protection_of

GOOD_MOS = 4
LEAST_FRAMES_PCT, LEAST_PACKETS_PCT = 95, 99
MOST_FAILED_PCT = 1
LONGEST_DELAY_MS = 150  # what ITU-T G.114 allows one way


@dataclass(frozen=True)
class Series:
    """One arm, at each point in ascending order."""

    members: dict[SweepPoint, Member]
    sequential: bool

    @property
    def first(self) -> Member:
        return next(iter(self.members.values()))

    def estimates(self, metric: Metric) -> dict[SweepPoint, Estimate]:
        found = {p: estimate(metric, m.results, self.sequential) for p, m in self.members.items()}
        return {point: each for point, each in found.items() if each}

    def deciding(self, limit: Limit) -> dict[SweepPoint, Estimate]:
        found = {
            p: deciding_estimate(limit, m.results, self.sequential) for p, m in self.members.items()
        }
        return {point: each for point, each in found.items() if each}

    def outcomes(self, limits: Sequence[Limit]) -> dict[SweepPoint, "Outcome"]:
        """Leaves out the points that were not tried."""
        found = [(limit, self.deciding(limit)) for limit in limits]
        outcomes = {}
        for point, member in self.members.items():
            if not member.results.trials:
                if any(trial.failed for trial in member.results.left_out):
                    outcomes[point] = Outcome(is_good=False, is_close=False, has_failed=True)
                continue
            failed = [(x, at.get(point)) for x, at in found if not _keeps(x, at.get(point))]
            if failed:
                is_close = all(each and limit.is_straddled(each) for limit, each in failed)
            else:
                is_close = any(limit.is_straddled(at[point]) for limit, at in found)
            is_stalled = _is_bad_only_when_stalled(member.results, limits)
            outcomes[point] = Outcome(not failed, is_close, is_stalled=is_stalled)
        return outcomes


@dataclass(frozen=True)
class Outcome:
    is_good: bool
    is_close: bool  # an interval reaches the other side
    has_failed: bool = False  # no call was completed
    is_stalled: bool = False  # and nothing else explains the harm


@dataclass(frozen=True)
class Sweep:
    """Of one medium on one link."""

    groups: list[Group]  # in ascending order
    series: list[Series]
    slug: str

    @property
    def points(self) -> list[SweepPoint]:
        return [group.point for group in self.groups if group.point]

    @property
    def limits(self) -> list[Limit]:
        """What a good call keeps. MOS already counts delay."""
        media = self.groups[0].media
        if self.groups[0].call == "setup-only":
            return [Limit(metric_named("handshake_failed_pct"), "<=", MOST_FAILED_PCT)]
        if is_speech(media):
            return [Limit(metric_named("mos"), ">", GOOD_MOS)]
        least = LEAST_FRAMES_PCT if media.kind == "video" else LEAST_PACKETS_PCT
        whole = Limit(metric_named("played_pct"), ">=", least)
        streams = (s for group in self.groups for m in group.members for s in m.results.streams)
        if any(stream.frames and stream.frames.shown is None for stream in streams):
            whole = Limit(metric_named("loss_pct"), "<=", 100 - LEAST_PACKETS_PCT)
        return [whole, Limit(metric_named("typical_delay_ms"), "<=", LONGEST_DELAY_MS)]


def sweeps_of(groups: Sequence[Group], sequential: bool) -> list[Sweep]:
    alike: dict[tuple[str, str], dict[SweepPoint, Group]] = {}
    for group in groups:
        if point := group.point:
            alike.setdefault((group.place, point.name), {}).setdefault(point, group)
    sweeps = []
    slugs: Counter[str] = Counter()
    for by_point in alike.values():
        ordered = dict(sorted(by_point.items(), key=lambda pair: pair[0].value))
        members: dict[object, dict[SweepPoint, Member]] = {}
        for point, group in ordered.items():
            for member in group.members:
                arm = member.results.setup.arm
                members.setdefault((protection_of(arm), arm.control), {})[point] = member
        stem = f"{slug(group.media_name)}_{slug(group.link_name)}"
        slugs[stem] += 1
        series = [Series(each, sequential) for each in members.values()]
        unique = stem if slugs[stem] == 1 else f"{stem}_{slugs[stem]}"
        sweeps.append(Sweep(list(ordered.values()), series, unique))
    return sweeps


def _is_bad_only_when_stalled(arm: ArmResults, limits: Sequence[Limit]) -> bool:
    if not arm.stalled or arm.saturated or any(overfilled_links(arm)):
        return False
    rest = replace(arm, trials=[trial for trial in arm.trials if not trial.stalled])
    return not rest.trials or all(_keeps(x, deciding_estimate(x, rest, False)) for x in limits)


def _keeps(limit: Limit, found: Estimate | None) -> bool:
    return found is not None and limit.is_kept(found)
