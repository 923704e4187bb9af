"""What the schedule asks of any kind of endpoint."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from curvecall_analysis.format.manifest import Trial

from ..._experiment.arm_plan import ArmPlan


@dataclass(frozen=True)
class Call:
    """One try of a trial."""

    trial: Trial
    plan: ArmPlan
    folder: Path


@dataclass(frozen=True)
class Collected:
    call_id: str
    client_cpu_ms: float
    server_cpu_ms: float
    warnings: Sequence[str] = ()
    java_options: Mapping[str, list[str]] = field(default_factory=dict)  # by process


class Endpoints(Protocol):
    """All the ends of a call. They make several calls in turn, each by these steps in order.

    A step that fails raises Failure, after which only `stop` is called.
    """

    def prepare(self, call: Call) -> None:
        """Returns while they and the call's link warm up."""

    def await_ready(self) -> None: ...

    @property
    def server_calls(self) -> Path | None:
        """Where the server logs a call as it goes on. None if that is out of our reach."""

    def dial(self) -> None:
        """If other calls run beside this one, returns once it has its keys, and holds it there."""

    def play(self) -> None: ...

    def wait(self) -> None: ...

    def collect(self) -> Collected:
        """Leaves the logs of every stream, and their index, in the call's folder."""

    def stop(self) -> None:
        """Raises if one of them had failed. It may be called again."""


# Starts endpoints that can make the calls of all those arms, and returns at once.
Launcher = Callable[[Sequence[ArmPlan]], Endpoints]
