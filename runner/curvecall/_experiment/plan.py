"""From an experiment to its arms, and to the order of its trials."""

import random
import re
from dataclasses import dataclass
from itertools import groupby, product
from pathlib import Path

from curvecall_analysis.format.manifest import Arm, Trial
from curvecall_analysis.format.settings import FIXED_REPEATS
from curvecall_netem import Link

from .._common.errors import BadInput
from .._jvm.catalogue import Protection
from .._media.prepare import prepare_media, refuse_oversize
from .._media.prepared import Prepared
from .links import resolve_links
from .loading import Experiment
from .protections import arm_on, choose_protections

MAX_ARMS = 500
FIRST_REPEATS = 2  # the fewest that give an interval


@dataclass(frozen=True)
class Plan:
    experiment: Experiment
    media: dict[str, Prepared]
    links: dict[str, Link]
    arms: dict[Arm, Protection]

    @property
    def any_shaped(self) -> bool:
        return any(link.shapes for link in self.links.values())

    @property
    def repeats(self) -> int | None:
        """None if the run goes on until it has an answer."""
        if isinstance(asked := self.experiment.repeats, int):
            return asked
        compared = len(self.arms) > len({(arm.media, arm.link) for arm in self.arms})
        # A shard cannot see the others' results, and so cannot know when to stop.
        return None if compared and not self.experiment.shard else FIXED_REPEATS

    @property
    def trials(self) -> list[Trial]:
        """Those that are known before the run."""
        every = schedule(list(self.arms), self.repeats or FIRST_REPEATS, self.experiment.seed)
        return share_of(every, *self.experiment.share)


def make_plan(experiment: Experiment, scratch: Path) -> Plan:
    """Every check of the user's input happens here, before anything starts."""
    refuse_oversize(experiment.media)
    links = resolve_links(experiment.link, experiment.links, real_path=bool(experiment.server))
    protections = choose_protections(experiment)
    chosen = [(arm, protection) for protection, arm in protections.items()]
    if experiment.control:
        chosen.append((chosen[0][0].model_copy(update={"control": True}), chosen[0][1]))
    count = len(chosen) * len(experiment.media) * len(links)
    if count > MAX_ARMS:
        raise BadInput(f"the lists multiply into {count} arms, and the limit is {MAX_ARMS}")
    media = prepare_media(experiment, list(protections), scratch)
    arms = {
        arm_on(arm, medium, link): protection
        for medium, link, (arm, protection) in product(media, links, chosen)
    }
    plan = Plan(experiment, media, links, arms)
    if (blocks := (plan.repeats or 1) * len(media) * len(links)) < experiment.share[1]:
        raise BadInput(f"the experiment has only {blocks} blocks for shard {experiment.shard}")
    return plan


def schedule(arms: list[Arm], repeats: int, seed: int) -> list[Trial]:
    """Block after block, each in its own seeded order, so that no arm always goes first."""
    groups = [list(group) for _, group in groupby(arms, lambda arm: (arm.media, arm.link))]
    chance = random.Random(seed)
    digits = len(str(repeats * len(arms)))
    trials: list[Trial] = []
    for block, (repeat, group) in enumerate(product(range(1, repeats + 1), groups), start=1):
        link_seed = chance.getrandbits(31)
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
