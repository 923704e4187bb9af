"""All that the calls of one arm need, looked up once."""

from dataclasses import dataclass

from curvecall_analysis.format.manifest import Arm
from curvecall_analysis.format.topology import Topology, topology_of
from curvecall_netem import Link

from .._jvm.catalogue import Protection
from .._media.prepared import Prepared
from .loading import Experiment
from .plan import Plan
from .sweep import settings_at


@dataclass(frozen=True)
class ArmPlan:
    arm: Arm
    settings: Experiment  # at the arm's point of a sweep
    topology: Topology
    protection: Protection
    medium: Prepared
    link: Link


def arm_plans(plan: Plan) -> dict[str, ArmPlan]:
    """By the arms' labels."""
    found = {}
    for arm, protection in plan.arms.items():
        settings = settings_at(plan.experiment, arm.point)
        medium, link = plan.media[arm.media_key], plan.links[arm.link_key]
        topology = topology_of(dict(settings))
        found[arm.label] = ArmPlan(arm, settings, topology, protection, medium, link)
    return found
