"""An arm's measured trials, and what qualifies its figures."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from .._arrays import Ints
from .._read.merge import LeftOut
from .._read.setup import ArmSetup
from .formulas.stalls import RUINOUS_MS
from .stream import StreamResults
from .trial import TrialResults


@dataclass(frozen=True)
class ArmResults:
    setup: ArmSetup
    trials: list[TrialResults]
    left_out: list[LeftOut]
    rerun: list[LeftOut]  # earlier tries of its trials

    @property
    def label(self) -> str:
        return self.setup.arm.label

    @property
    def streams(self) -> list[StreamResults]:
        """Of all its trials."""
        return [stream for trial in self.trials for stream in trial.streams]

    @cached_property
    def by_route(self) -> dict[tuple[str, str], "ArmResults"]:
        """The arm as if each trial had only the stream from that sender to that receiver."""
        trials: dict[tuple[str, str], list[TrialResults]] = {}
        for trial in self.trials:
            for stream in trial.streams:
                trials.setdefault(stream.route, []).append(replace(trial, streams=[stream]))
        return {route: replace(self, trials=own) for route, own in trials.items()}

    @property
    def packets_sent(self) -> int:
        return sum(stream.sender.packets_sent for stream in self.streams)

    @property
    def opened_nothing(self) -> bool:
        """As when all its packets were tampered with. It then has a loss, but no times."""
        return bool(self.streams) and not any(len(each.opened.seq) for each in self.streams)

    @property
    def loss_bursts(self) -> Ints:
        return np.concatenate([np.empty(0, np.int64), *(s.loss_bursts for s in self.streams)])

    @property
    def is_host_bound(self) -> bool:
        return any(trial.is_host_bound for trial in self.trials)

    @property
    def saturated(self) -> bool:
        return any(trial.saturated for trial in self.trials)

    @property
    def stalled(self) -> bool:
        return any(trial.stalled for trial in self.trials)

    @property
    def badly_stalled(self) -> bool:
        return any(t.stall_max_ms > RUINOUS_MS or t.ruin for t in self.trials)

    @property
    def marks(self) -> list[str]:
        """The words that go with the arm's name, wherever its figures are shown."""
        marks = {
            "insecure": self.setup.arm.weak,
            "saturated": self.saturated,
            "too much for the host": self.is_host_bound,
            "stalled": self.stalled,
            "modelled slowdown": self.setup.is_slowed,
            "sizes only": bool((capture := self.setup.media.capture) and capture.srtp),
        }
        return [mark for mark, applies in marks.items() if applies]

    def marked(self, name: str) -> str:
        return name + "".join(f" ({mark})" for mark in self.marks)

    @property
    def trials_outside_model(self) -> int:
        """Those whose R and MOS the E-model does not cover."""
        return sum(bool(trial.outside_model) for trial in self.trials)

    @property
    def precomputed(self) -> int:
        return sum(stream.sender.packets_precomputed for stream in self.streams)

    @property
    def clock_bound_ms(self) -> float:
        return max((trial.clock_bound_ms for trial in self.trials), default=0.0)
