"""From an experiment to its arms, and to the order of its trials."""

import random
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, product
from pathlib import Path

from curvecall_analysis.format.manifest import Arm, Readers, Trial
from curvecall_analysis.format.settings import FIXED_REPEATS, HANDSHAKES_PER_S, default_of, flag_of
from curvecall_analysis.format.sweep import SweepPoint, key_at
from curvecall_analysis.format.topology import topology_of
from curvecall_netem import Link

from .._common.console import say
from .._common.errors import BadInput
from .._jvm.catalogue import Protection, catalogue
from .._jvm.orders import MOST_HANDSHAKES
from .._media.formats import split_label
from .._media.prepare import Opened, open_media, prepare_opened
from .._media.prepared import MtuTooSmall, Prepared
from .browser.arms import on_endpoints
from .browser.settings import for_a_browser, refuse_what_a_browser_lacks
from .links import resolve_links
from .loading import Experiment
from .protections import admitted, arm_on, arms_asked_for
from .sweep import (
    bitrate_at,
    check_swept_bitrate,
    link_at,
    protection_at,
    settings_at,
    sweep_points,
)

MAX_ARMS = 500
FIRST_REPEATS = 2  # the fewest that give an interval


@dataclass(frozen=True)
class Plan:
    experiment: Experiment
    media: dict[str, Prepared]  # by Arm.media_key
    links: dict[str, Link]  # by Arm.link_key
    arms: dict[Arm, Protection]

    @property
    def repeats(self) -> int | None:
        """None if the run goes on until it has an answer."""
        if isinstance(asked := self.experiment.repeats, int):
            return asked
        compared = len(self.arms) > len({arm.conditions for arm in self.arms})
        # A shard cannot see the others' results, and so cannot know when to stop. The rule waits
        # for the added delay, which a program's arm lacks.
        can_stop = not self.experiment.shard and not self.has_commands
        return None if compared and can_stop else FIXED_REPEATS

    @property
    def has_browsers(self) -> bool:
        return any(arm.in_browser for arm in self.arms)

    @property
    def is_all_in_java(self) -> bool:
        return all(arm.in_java for arm in self.arms)

    @property
    def has_commands(self) -> bool:
        return any(arm.commands for arm in self.arms)

    @cached_property
    def most_parties(self) -> int:
        points = {arm.point for arm in self.arms}
        return max(topology_of(dict(settings_at(self.experiment, p))).parties for p in points)

    @property
    def trials(self) -> list[Trial]:
        """Those that are known before the run."""
        every = schedule(list(self.arms), self.repeats or FIRST_REPEATS, self.experiment.seed)
        return share_of(every, *self.experiment.share)


def make_plan(experiment: Experiment, scratch: Path) -> Plan:
    """Every check of the user's input happens here, before anything starts."""
    experiment = for_a_browser(experiment)
    names = resolve_links(experiment.link, experiment.links, real_path=bool(experiment.server))
    chosen = on_endpoints(arms_asked_for(experiment).items(), experiment.endpoint)
    asked = [protection for _, protection in chosen]
    points = _points_of(experiment, asked)
    topologies = [topology_of(dict(settings_at(experiment, point))) for point in points]
    is_forwarded = any(topology.has_forwarder for topology in topologies)
    _refuse_contradictions(experiment, is_forwarded=is_forwarded)
    if any(arm.commands for arm, _ in chosen):
        _refuse_what_programs_lack(experiment, points[0])
    if is_forwarded:
        _refuse_curves_of_their_own(asked)
        chosen = [(arm.model_copy(update={"readers": _readers(p)}), p) for arm, p in chosen]
    if (is_forwarded or not topologies[0].plays) and not experiment.if_given("media"):
        experiment = experiment.model_copy(update={"media": ["audio"]})
    if experiment.control:
        chosen.append((chosen[0][0].model_copy(update={"control": True}), chosen[0][1]))
    arms_of_a_medium = len(chosen) * len(names) * len(points)
    _refuse_too_many(arms_of_a_medium * len(experiment.media), experiment)
    links = links_at(names, points)
    swept_arms = {
        arm.model_copy(update={"point": point}): protection_at(protection, point)
        for point, (arm, protection) in product(points, chosen)
    }
    protections = admitted(swept_arms, allow_weak=experiment.allow_weak)
    opened = _open_media(experiment, points, scratch)
    try:
        labels, media = _prepare_at(opened, experiment, protections.values(), points, scratch)
    except MtuTooSmall as refusal:
        is_set = "mtu" in experiment.model_fields_set or any(p and p.name == "mtu" for p in points)
        if is_set or not refusal.is_captured:
            raise
        say(
            f"The MTU is {refusal.needed}, so that the capture's payloads fit once they are sealed."
        )
        experiment = experiment.model_copy(update={"mtu": refusal.needed})
        labels, media = _prepare_at(opened, experiment, protections.values(), points, scratch)
    if "browser" in experiment.endpoint:
        swept = next((p.name for p in points if p and p.varies != "link"), None)
        refuse_what_a_browser_lacks(media, swept)
    _refuse_too_many(arms_of_a_medium * len(labels), experiment)  # a file may give several
    arms = {
        arm_on(arm, medium, link): protection
        for point, medium, link in product(points, labels, names)
        for arm, protection in protections.items()
        if arm.point == point
    }
    plan = Plan(experiment, media, links, arms)
    blocks = (plan.repeats or 1) * len({arm.conditions for arm in arms})
    if blocks < experiment.share[1]:
        raise BadInput(f"the experiment has only {blocks} blocks for shard {experiment.shard}")
    return plan


def _points_of(
    experiment: Experiment, protections: Iterable[Protection]
) -> Sequence[SweepPoint | None]:
    if experiment.sweep is None:
        return [None]
    suites = (catalogue().suite(protection.suite) for protection in protections)
    points = sweep_points(experiment.sweep, suites, MAX_ARMS)
    if bitrate_at(points[0]):
        check_swept_bitrate(experiment)
    for name in points[0].settings:
        if getattr(experiment, name) != default_of(name):
            raise BadInput(f"the sweep sets {name}, so leave out {flag_of(name)}")
    return points


def _refuse_contradictions(experiment: Experiment, *, is_forwarded: bool) -> None:
    if experiment.tamper and experiment.server:
        raise BadInput(
            "--tamper alters packets only inside the testbed, and not on a real path, "
            "so leave out --server or --tamper"
        )
    if experiment.setup_only:
        if experiment.tamper:
            raise BadInput("--setup-only sends no media for --tamper to alter")
        if is_forwarded:
            raise BadInput("--setup-only measures calls between two ends, so leave out the parties")
        if experiment.keylog:
            raise BadInput("--setup-only sends no media for --keylog to open; --pcap captures it")
        if experiment.duration > (most_s := MOST_HANDSHAKES / HANDSHAKES_PER_S):
            raise BadInput(
                f"a trial of --setup-only makes at most {MOST_HANDSHAKES} handshakes, which is "
                f"--duration {most_s:g}; add repeats for more"
            )


def _refuse_what_programs_lack(experiment: Experiment, point: SweepPoint | None) -> None:
    only_ours = ("server", "parties", "setup_only", "tamper", "client_slowdown", "server_slowdown")
    for name in only_ours:
        if getattr(experiment, name) != default_of(name):
            raise BadInput(f"{flag_of(name)} works only with our own ends, and an arm has commands")
    if point and point.varies not in ("link", "suite"):
        raise BadInput(f"a sweep of {point.name} would not reach an arm's commands; sweep the link")


def _refuse_curves_of_their_own(protections: Iterable[Protection]) -> None:
    for each in protections:
        is_end_to_end = catalogue().suite(each.suite).forwarding != "HOP_BY_HOP"
        if is_end_to_end and any(each.curve == c.name for c in catalogue().ephemeral_curves):
            raise BadInput(
                f"with {each.suite}, the parties of a conference need one fixed curve, but "
                f"{each.curve} gives each call its own"
            )


def _readers(protection: Protection) -> Readers:
    suite = catalogue().suite(protection.suite)
    if not suite.encrypts:
        return "anyone"
    return "the parties and the server" if suite.forwarding == "HOP_BY_HOP" else "the parties"


def _refuse_too_many(arms: int, experiment: Experiment) -> None:
    if arms > MAX_ARMS:
        what = "the lists and the sweep" if experiment.sweep else "the lists"
        raise BadInput(f"{what} multiply into {arms} arms, and the limit is {MAX_ARMS}")


def links_at(links: Mapping[str, Link], points: Iterable[SweepPoint | None]) -> dict[str, Link]:
    return {
        key_at(name, point, "link"): link_at(name, link, point)
        for point in points
        for name, link in links.items()
    }


def media_at(
    experiment: Experiment,
    protections: Iterable[Protection],
    points: Collection[SweepPoint | None],
    scratch: Path,
) -> tuple[list[str], dict[str, Prepared]]:
    """The media's labels, and each medium by its key. Only a sweep of packets needs several."""
    opened = _open_media(experiment, points, scratch)
    return _prepare_at(opened, experiment, protections, points, scratch)


def _packet_variants(
    experiment: Experiment, points: Iterable[SweepPoint | None]
) -> dict[SweepPoint | None, Experiment]:
    return {p: settings_at(experiment, p) for p in points if p and p.varies == "packets"}


def _open_media(
    experiment: Experiment, points: Iterable[SweepPoint | None], scratch: Path
) -> dict[str, Opened]:
    first, *others = list(_packet_variants(experiment, points).values()) or [experiment]
    return open_media(first, scratch, keep_conversions=bool(others))


def _prepare_at(
    opened: Mapping[str, Opened],
    experiment: Experiment,
    protections: Iterable[Protection],
    points: Iterable[SweepPoint | None],
    scratch: Path,
) -> tuple[list[str], dict[str, Prepared]]:
    variants = _packet_variants(experiment, points)
    distinct = list(dict.fromkeys(protections))
    found = [
        prepare_opened(opened, settings, distinct, scratch, swept_bitrate=bitrate_at(point))
        for point, settings in (variants or {None: experiment}).items()
    ]
    kinds = {medium.record.kind for medium in found[0].values() if not medium.record.capture}
    for name in {point.name for point in variants if point} - {"mtu"}:
        if (kind := "audio" if name in ("ptime", "bitrate") else "video") not in kinds:
            unchanged = any(medium.record.capture for medium in found[0].values())
            but = ", and a capture goes as it is" if unchanged else ", and these media have none"
            raise BadInput(f"the sweep of {name} changes only {kind}{but}")
    return list(found[0]), {
        key_at(label, point, "packets"): medium
        for point, media in zip(variants or [None], found, strict=True)
        for label, medium in media.items()
    }


def schedule(arms: list[Arm], repeats: int, seed: int) -> list[Trial]:
    """Block after block, each in its own seeded order, so that no arm always goes first."""
    groups = [list(group) for _, group in groupby(arms, lambda arm: arm.conditions)]
    chance = random.Random(seed)
    digits = len(str(repeats * len(arms)))
    trials: list[Trial] = []
    link_seeds: dict[object, int] = {}
    for block, (repeat, group) in enumerate(product(range(1, repeats + 1), groups), start=1):
        # A sweep's points share it, so that the link's chance does not bend their line. So do a
        # medium's codecs.
        place = repeat, split_label(group[0].media)[0], group[0].link
        link_seed = link_seeds.setdefault(place, chance.getrandbits(31))
        for arm in chance.sample(group, len(group)):
            name = trial_id(len(trials) + 1, arm.label, digits)
            trials.append(
                Trial(id=name, arm=arm.label, block=block, repeat=repeat, link_seed=link_seed)
            )
    return trials


def trial_id(number: int, label: str, digits: int = 3) -> str:
    slug = re.sub(r"[^a-z0-9]+", "-", label.lower())[:60].strip("-")
    return f"{number:0{max(digits, 3)}}-{slug}"


def share_of(trials: list[Trial], index: int, shards: int) -> list[Trial]:
    """One shard's trials. It gets whole blocks, since trials are compared within a block.

    The blocks are dealt out one medium and link at a time. Dealing them in the order of running
    could give one host all the audio and another all the video.
    """
    per_repeat = trials[-1].block // trials[-1].repeat
    blocks = sorted(range(trials[-1].block), key=lambda block: block % per_repeat)
    mine = set(blocks[index - 1 :: shards])
    return [trial for trial in trials if trial.block - 1 in mine]
