"""A finding: its kind, which gives its weight, and its arms with their figures."""

from dataclasses import dataclass
from enum import IntEnum, auto

from ..._metrics.metric import Metric
from ..estimates import Estimate
from ..groups import Group, Member


class Kind(IntEnum):
    """The worst news comes first."""

    RUINED = auto()
    INCOMPLETE = auto()
    SATURATED = auto()
    OVERFILLED = auto()
    HOST_BOUND = auto()
    BREAK = auto()  # how far each arm of a sweep keeps the call good
    TAMPERING = auto()
    POOR = auto()  # the call is not a good one
    DIFFERENCE = auto()  # from the baseline
    SLOWER_DIRECTION = auto()
    LOSSIER_DIRECTION = auto()
    CONFERENCE = auto()


@dataclass(frozen=True)
class Case:
    group: Group
    member: Member
    figure: Estimate | None = None


@dataclass(frozen=True)
class Finding:
    """What is alike in many arms is one finding."""

    kind: Kind
    cases: list[Case]
    metric: Metric | None = None  # of the cases' figures

    @property
    def groups(self) -> list[Group]:
        return list(dict.fromkeys(case.group for case in self.cases))

    def as_json(self) -> dict[str, object]:
        return {
            "kind": self.kind.name.lower(),
            "column": self.metric and self.metric.key,
            "arms": [
                {"arm": case.member.results.label, **Estimate.as_json(case.figure)}
                for case in self.cases
            ],
        }
