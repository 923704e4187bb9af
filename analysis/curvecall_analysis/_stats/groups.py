"""Groups the arms that share media and link, and finds what sets each apart."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from .._metrics.arm import ArmResults
from .._metrics.outcome import OVERLOADS
from .._metrics.stream import StreamResults
from .._metrics.trial import TrialResults
from .._read.setup import ArmSetup
from .._text import numbered, slug
from ..format.manifest import Arm, LinkRecord, MediaRecord
from ..format.sweep import SweepPoint

_PROTECTION_FIELDS = ("curve", "suite", "engine")


@dataclass(frozen=True)
class Member:
    """An arm as one of a group."""

    results: ArmResults
    name: str  # what sets the arm apart within its group
    number: int  # from 0, and the same in every group for the same protection
    is_renamed: bool = False  # by --label


class Place(NamedTuple):
    """What the groups of one sweep share."""

    media: str
    codec: str
    link: str
    call: str  # the topology's name
    parties: int | None  # None if they are swept
    processor: str | None


@dataclass(frozen=True, eq=False)
class Group:
    slug: str  # unique, and safe in a file name
    members: list[Member]

    @property
    def setup(self) -> ArmSetup:
        """All arms have its medium, link and topology, and all that can be seen of it."""
        setups = [member.results.setup for member in self.members]
        return next((each for each in setups if not each.arm.in_java), setups[0])

    @cached_property
    def in_java(self) -> "Group | None":
        return self._those(lambda arm: arm.in_java)

    @cached_property
    def ours(self) -> "Group | None":
        """Without the arms that have commands."""
        return self._those(lambda arm: not arm.commands)

    def _those(self, is_kept: Callable[[Arm], bool]) -> "Group | None":
        members = [member for member in self.members if is_kept(member.results.setup.arm)]
        if len(members) == len(self.members):
            return self
        return Group(self.slug, members) if members else None

    @property
    def media_name(self) -> str:
        return self.setup.arm.media

    @property
    def media(self) -> MediaRecord:
        return self.setup.media

    @property
    def link_name(self) -> str:
        return self.setup.arm.link

    @property
    def link(self) -> LinkRecord:
        return self.setup.link

    @property
    def point(self) -> SweepPoint | None:
        return self.setup.arm.point

    @cached_property
    def place(self) -> Place:
        setup = self.setup
        parties = None if self.point and self.point.varies == "parties" else setup.parties
        call = setup.topology.name
        codec = "" if setup.arm.commands else self.media.codec  # a program chooses its own
        return Place(self.media_name, codec, self.link_name, call, parties, setup.processor)

    @property
    def trials(self) -> list[TrialResults]:
        return [trial for member in self.members for trial in member.results.trials]

    @property
    def streams(self) -> list[StreamResults]:
        return [stream for trial in self.trials for stream in trial.streams]

    @property
    def is_forwarded(self) -> bool:
        return any(member.results.is_forwarded for member in self.members)

    @property
    def seals_frames(self) -> bool:
        return any(stream.receiver.unit == "frame" for stream in self.streams)

    @property
    def measured(self) -> list[Member]:
        """Those with logs."""
        return [member for member in self.members if member.results.trials]

    @property
    def sends_by_the_millisecond(self) -> bool:
        """Then a packet that is a little later leaves either no later, or a whole step later."""
        return bool(self.link.recording and self.link.recording.format == "mahimahi")

    def blocks_with(self, member: Member) -> list[tuple[TrialResults, TrialResults]]:
        """Its trial and the baseline's, for each block in which both have logs."""
        by_block = {trial.source.block: trial for trial in self.baseline.results.trials}
        own = (trial for trial in member.results.trials if trial.source.block in by_block)
        return [(trial, by_block[trial.source.block]) for trial in own]

    def met_the_same_fates(self, member: Member) -> bool:
        return all(trial.shares_fates_with(other) for trial, other in self.blocks_with(member))

    def network_is_noisy(self, member: Member) -> bool:
        """Whether its calls met random delays of their own, which no pairing can take out."""
        jitters = self.link.down_jitters or (
            self.link.up_jitters and not self.setup.is_downlink_only
        )
        return (
            member.results.setup.real_path
            or not all(trial.source.shared_clock for trial in self.trials)
            or self.sends_by_the_millisecond
            or (jitters and not self.met_the_same_fates(member))
        )

    @cached_property
    def baseline(self) -> Member:
        """The first arm that another can be compared with. The figures never affect the choice."""
        timed = [member for member in self.members if has_times(member.results)]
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


def has_times(arm: ArmResults) -> bool:
    return arm.outcome.ruined < arm.outcome.counted and not arm.outcome.count(*OVERLOADS)


def group_arms(arms: Sequence[ArmResults]) -> list[Group]:
    # The records are in the key because merged folders may use one name for different things.
    by_conditions: dict[tuple[object, ...], list[ArmResults]] = {}
    for arm in arms:
        setup = arm.setup
        call = setup.topology.name, setup.parties
        conditions = setup.arm.conditions, setup.media, setup.link, setup.processor, call
        by_conditions.setdefault(conditions, []).append(arm)

    groups = []
    numbers: dict[object, int] = {}
    slugs: Counter[str] = Counter()
    for peers in by_conditions.values():
        first = peers[0].setup.arm
        where = f"{first.link} {first.point.key}" if first.point else first.link
        stem = numbered(f"{slug(first.media)}_{slug(where)}", slugs)
        groups.append(Group(stem, _members(peers, numbers)))
    return groups


def protection_of(arm: Arm) -> tuple[object, ...]:
    return *(getattr(arm, field) for field in _PROTECTION_FIELDS), arm.commands, arm.endpoint


def _members(peers: Sequence[ArmResults], numbers: dict[object, int]) -> list[Member]:
    members = []
    protections: Counter[tuple[object, ...]] = Counter()
    for peer, name in zip(peers, _short_names([peer.setup.arm for peer in peers]), strict=True):
        protection = protection_of(peer.setup.arm)
        # The same protection twice in one group gets a second number.
        protections[protection] += 1
        number = numbers.setdefault((protection, protections[protection]), len(numbers))
        members.append(Member(peer, name, number))
    return members


def _short_names(arms: Sequence[Arm]) -> list[str]:
    with_curve = [arm for arm in arms if arm.chosen_curve]
    differing = [
        field
        for field in _PROTECTION_FIELDS
        if len({(getattr(arm, field), arm.endpoint) for arm in with_curve})
        > len({arm.endpoint for arm in with_curve})
    ]
    names = []
    for arm in arms:
        name = "no encryption" if arm.suite == "none" else arm.suite
        if arm.chosen_curve:  # if no field differs, the curve and the suite name it
            name = " ".join(getattr(arm, field) for field in differing or ["curve", "suite"])
        name = arm.title or name
        if arm.in_browser and not all(each.in_browser for each in arms):
            name += " in the browser"
        names.append(f"{name} (control)" if arm.control else name)
    return names if len(set(names)) == len(names) else [arm.label for arm in arms]
