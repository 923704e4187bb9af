"""Groups the arms that share media and link, and gives each arm a short name and a look."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from .._look.arms import Look, look
from .._metrics.arm import ArmResults
from .._metrics.declarations import METRICS, figure_of
from .._metrics.metric import Metric
from .._metrics.outcome import OVERLOADS
from .._metrics.trial import TrialResults
from .._text import slug
from ..format.manifest import Arm, LinkRecord, MediaRecord
from ..format.settings import CallKind
from ..format.sweep import SweepPoint

_PROTECTION_FIELDS = ("curve", "suite", "engine")
_NETEM_JITTER = re.compile(r"delay \S+ [\d.]")


@dataclass(frozen=True)
class Member:
    """An arm as one of a group."""

    results: ArmResults
    name: str  # what sets the arm apart within its group
    look: Look


@dataclass(frozen=True)
class Group:
    media_name: str
    media: MediaRecord
    link_name: str
    link: LinkRecord
    slug: str  # unique, and safe in a file name
    members: list[Member]

    @property
    def point(self) -> SweepPoint | None:
        return self.members[0].results.setup.arm.point

    @property
    def call(self) -> CallKind:
        return self.members[0].results.setup.call

    @property
    def title(self) -> str:
        return f"{self.place}, at {self.point.key}" if self.point else self.place

    @property
    def place(self) -> str:
        """The title, without the point of a sweep."""
        setup = self.members[0].results.setup
        what = f"{self.media_name} ({self.media.codec})"
        if self.call == "setup-only":
            what = "handshakes"
        elif self.call == "two-way":
            what = f"two-way {what}"
        elif self.call == "conference" and not (self.point and self.point.varies == "parties"):
            what += f" among {setup.parties} parties"
        title = f"{what} on {self.link_name}"
        return f"{title}, {setup.processor}" if setup.processor else title

    @property
    def media_in_words(self) -> str:
        """To begin a sentence with. A file's name keeps its case."""
        if self.call == "setup-only":
            return "Handshakes"
        return (
            self.media_name.capitalize() if self.media_name == self.media.kind else self.media_name
        )

    @property
    def seals_frames(self) -> bool:
        return any(s.receiver.unit == "frame" for m in self.members for s in m.results.streams)

    @property
    def measured(self) -> list[Member]:
        """Those with logs."""
        return [member for member in self.members if member.results.trials]

    @property
    def sends_by_the_millisecond(self) -> bool:
        """Then a packet that is a little later leaves either no later, or a whole step later."""
        return bool(self.link.recording and self.link.recording.format == "mahimahi")

    def shows(self, metric: Metric) -> bool:
        """Of a metric and its stand-in, the report has only one."""

        def has(key: str) -> bool:
            return any(figure_of(member.results, key) is not None for member in self.members)

        if metric.stands_in_for:
            return has(metric.key) and not has(metric.stands_in_for)
        return not any(self.shows(each) for each in METRICS if each.stands_in_for == metric.key)

    def blocks_with(self, member: Member) -> list[tuple[TrialResults, TrialResults]]:
        """Its trial and the baseline's, for each block in which both have logs."""
        by_block = {trial.source.block: trial for trial in self.baseline.results.trials}
        own = (trial for trial in member.results.trials if trial.source.block in by_block)
        return [(trial, by_block[trial.source.block]) for trial in own]

    def met_the_same_fates(self, member: Member) -> bool:
        return all(trial.shares_fates_with(other) for trial, other in self.blocks_with(member))

    def network_is_noisy(self, member: Member) -> bool:
        """Whether its calls met random delays of their own, which no pairing can take out."""
        trials = (trial for each in self.members for trial in each.results.trials)
        shapes = self.link.down if self.call == "one-way" else f"{self.link.down} {self.link.up}"
        return (
            member.results.setup.real_path
            or not all(trial.source.shared_clock for trial in trials)
            or self.sends_by_the_millisecond
            or (bool(_NETEM_JITTER.search(shapes)) and not self.met_the_same_fates(member))
        )

    @cached_property
    def baseline(self) -> Member:
        """The first arm that another can be compared with. The figures never affect the choice."""
        timed = [member for member in self.members if _has_times(member.results)]
        for members in (timed, self.members):
            blocks = [{t.source.block for t in m.results.counted} - {None} for m in members]
            for needed in (2, 1):  # shared blocks: two give a verdict, and one a bare difference
                for index, own in enumerate(blocks):
                    if any(len(own & other) >= needed for other in blocks[index + 1 :]):
                        return members[index]
        return (self.measured or self.members)[0]

    @property
    def candidates(self) -> list[Member]:
        return [member for member in self.members if member is not self.baseline]


def _has_times(arm: ArmResults) -> bool:
    return arm.outcome.ruined < arm.outcome.counted and not arm.outcome.count(*OVERLOADS)


def group_arms(arms: Sequence[ArmResults]) -> list[Group]:
    # The records are in the key because merged folders may use one name for different things.
    by_conditions: dict[tuple[object, ...], list[ArmResults]] = {}
    for arm in arms:
        setup = arm.setup
        conditions = (
            setup.arm.conditions,
            setup.media,
            setup.link,
            setup.processor,
            setup.call,
            setup.parties,
        )
        by_conditions.setdefault(conditions, []).append(arm)

    groups = []
    looks: dict[tuple[object, ...], Look] = {}
    slugs: Counter[str] = Counter()
    for peers in by_conditions.values():
        setup, first = peers[0].setup, peers[0].setup.arm
        where = f"{first.link} {first.point.key}" if first.point else first.link
        stem = f"{slug(first.media)}_{slug(where)}"
        slugs[stem] += 1
        unique_stem = stem if slugs[stem] == 1 else f"{stem}_{slugs[stem]}"
        members = _members(peers, looks)
        groups.append(Group(first.media, setup.media, first.link, setup.link, unique_stem, members))
    return groups


def protection_of(arm: Arm) -> tuple[str, ...]:
    return tuple(getattr(arm, field) for field in _PROTECTION_FIELDS)


def _members(peers: Sequence[ArmResults], looks: dict[tuple[object, ...], Look]) -> list[Member]:
    members = []
    protections: Counter[tuple[str, ...]] = Counter()
    for peer, name in zip(peers, _short_names([peer.setup.arm for peer in peers]), strict=True):
        protection = protection_of(peer.setup.arm)
        # The same protection twice in one plot needs a second look.
        protections[protection] += 1
        own_look = looks.setdefault((protection, protections[protection]), look(len(looks)))
        members.append(Member(peer, name, own_look))
    return members


def _short_names(arms: Sequence[Arm]) -> list[str]:
    with_curve = [arm for arm in arms if arm.chosen_curve]
    differing = [f for f in _PROTECTION_FIELDS if len({getattr(arm, f) for arm in with_curve}) > 1]
    names = []
    for arm in arms:
        name = "no encryption" if arm.suite == "none" else arm.suite
        if arm.chosen_curve:  # if no field differs, the curve and the suite name it
            name = " ".join(getattr(arm, field) for field in differing or ["curve", "suite"])
        name = arm.title or name
        names.append(f"{name} (control)" if arm.control else name)
    return names if len(set(names)) == len(names) else [arm.label for arm in arms]
