"""What became of an arm's planned trials. Answers, budgets, sweeps and comparisons all read it."""

from collections import Counter
from dataclasses import dataclass
from enum import StrEnum, auto


class Trouble(StrEnum):
    """What can go wrong with a trial."""

    # The call is ruined. That is a result, and the worst one.
    CUT_OFF = auto()  # the link fell silent, so that a stream has no whole logs
    DEAD = auto()  # nothing of a stream arrived, or no handshake ended
    REJECTED = auto()  # a stream arrived, but nothing of it could be opened
    # A queue grew, so the figures depend on the call's length.
    SATURATED = auto()
    OVERFILLED = auto()  # the link was too slow for it
    HOST_BOUND = auto()  # a conference's parties needed all of the host that they share
    # Its means are of the handshakes that ended.
    HANDSHAKE_FAILED = auto()
    # It is in no figure.
    FAILED = auto()  # by the testbed's own fault
    MISSING = auto()  # it never ran, was interrupted, or is in a shard that was not given


RUINS = frozenset({Trouble.CUT_OFF, Trouble.DEAD, Trouble.REJECTED})
OVERLOADS = frozenset({Trouble.SATURATED, Trouble.OVERFILLED, Trouble.HOST_BOUND})
GAPS = frozenset({Trouble.FAILED, Trouble.MISSING})


@dataclass(frozen=True)
class Outcome:
    trials: Counter[frozenset[Trouble]]  # every planned one, by its troubles

    @property
    def planned(self) -> int:
        return self.trials.total()

    @property
    def counted(self) -> int:
        """The trials that the figures rest on."""
        return self.planned - self.count(*GAPS)

    @property
    def ruined(self) -> int:
        return self.count(*RUINS)

    def count(self, *troubles: Trouble) -> int:
        """The trials with any of these."""
        return sum(count for own, count in self.trials.items() if not own.isdisjoint(troubles))

    def worst_of(self, troubles: frozenset[Trouble]) -> Trouble | None:
        return next((each for each in Trouble if each in troubles and self.count(each)), None)
