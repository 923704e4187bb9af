"""What the schedule tells its listeners. It knows none of them by name."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from curvecall_analysis.format.manifest import Trial

from ..endpoints.interface import Call


@dataclass(frozen=True)
class TrialsPlanned:
    count: int


@dataclass(frozen=True)
class CallsBegin:
    trials: Sequence[Trial]


@dataclass(frozen=True)
class CallReady:
    call: Call
    server_calls: Path | None  # as in Endpoints


@dataclass(frozen=True)
class CallBroke:
    """It failed, or its link cut it off."""

    trial: Trial


@dataclass(frozen=True)
class StatesChanged:
    """However the calls ended, Ctrl-C included."""


@dataclass(frozen=True)
class CallsEnded:
    trials: Sequence[Trial]


@dataclass(frozen=True)
class TrialsRunAgain:
    trials: Sequence[Trial]


@dataclass(frozen=True)
class RepeatEnded:
    pass


@dataclass(frozen=True)
class AllCalled:
    """A listener may add trials, and the run then goes on."""


Event = (
    TrialsPlanned
    | CallsBegin
    | CallReady
    | CallBroke
    | StatesChanged
    | CallsEnded
    | TrialsRunAgain
    | RepeatEnded
    | AllCalled
)
Listener = Callable[[Event], None]
