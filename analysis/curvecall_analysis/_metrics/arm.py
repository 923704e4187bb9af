"""An arm's measured trials, and what qualifies its figures."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from .._arrays import Ints
from .._read.merge import LeftOut
from .._read.setup import ArmSetup
from ..format.topology import Route
from .formulas.stalls import DISTURBING_MS
from .outcome import Outcome, Trouble
from .stream import StreamResults
from .trial import CutOff, TrialResults


@dataclass(frozen=True)
class ArmResults:
    setup: ArmSetup
    trials: list[TrialResults]  # those with logs
    cut_off: list[CutOff]  # those without, which count as the worst
    left_out: list[LeftOut]
    never_ran: int
    rerun: list[LeftOut]  # earlier tries of its trials

    @property
    def label(self) -> str:
        return self.setup.arm.label

    @property
    def streams(self) -> list[StreamResults]:
        """Of all its trials."""
        return [stream for trial in self.trials for stream in trial.streams]

    @property
    def counted(self) -> list[TrialResults | CutOff]:
        return [*self.trials, *self.cut_off]

    @cached_property
    def outcome(self) -> Outcome:
        trials = Counter(trial.troubles for trial in self.trials)
        interrupted = sum(each.interrupted for each in self.left_out)
        trials[frozenset({Trouble.CUT_OFF})] += len(self.cut_off)
        trials[frozenset({Trouble.FAILED})] += len(self.left_out) - interrupted
        trials[frozenset({Trouble.MISSING})] += self.never_ran + interrupted
        return Outcome(trials)

    @cached_property
    def by_route(self) -> dict[Route, "ArmResults"]:
        """The arm as if each trial had only the stream from that sender to that receiver."""
        routes = self.setup.topology.streams if self.counted else []
        alone = {route: replace(self, trials=[], cut_off=[]) for route in routes}
        for trial in self.trials:
            for stream in trial.streams:
                alone[stream.route].trials.append(replace(trial, streams=[stream], cut_routes=()))
            for route in trial.cut_routes:
                alone[route].cut_off.append(CutOff(trial.source, self.setup, [route]))
        for call in self.cut_off:
            for route in call.routes:
                alone[route].cut_off.append(replace(call, routes=[route]))
        return alone

    @cached_property
    def other_streams(self) -> list[tuple[Route, "ArmResults"]]:
        """The same for those that programs sent besides: the nth largest of each trial's route."""
        alone: dict[tuple[Route, int], ArmResults] = {}
        for trial in self.trials:
            counts: Counter[Route] = Counter()
            for stream in trial.other_streams:
                counts[stream.route] += 1
                empty = replace(self, trials=[], cut_off=[])
                own = alone.setdefault((stream.route, counts[stream.route]), empty)
                own.trials.append(replace(trial, streams=[stream], other_streams=()))
        return [(route, own) for (route, _), own in sorted(alone.items(), key=lambda pair: pair[0])]

    @property
    def by_direction(self) -> dict[str, "ArmResults"]:
        directions = self.setup.directions if self.counted else {}
        return {name: self.by_route[route] for name, route in directions.items()}

    @property
    def has_round_trip(self) -> bool:
        return any(Route(receiver, sender) in self.by_route for sender, receiver in self.by_route)

    @property
    def is_forwarded(self) -> bool:
        return any(trial.forwarder for trial in self.trials)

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
    def saturated(self) -> bool:
        return any(trial.saturated for trial in self.trials)

    @property
    def stalled(self) -> bool:
        return any(trial.stalled for trial in self.trials)

    @property
    def badly_stalled(self) -> bool:
        return any(t.stall_max_ms > DISTURBING_MS or t.disturbance for t in self.trials)

    @property
    def marks(self) -> list[str]:
        """The words that go with the arm's name, wherever its figures are shown."""
        outcome = self.outcome
        marks = {
            "insecure": self.setup.arm.weak,
            "ruined": 0 < outcome.ruined == outcome.counted,
            "partly ruined": 0 < outcome.ruined < outcome.counted,
            "saturated": self.saturated,
            "too much for the link": outcome.count(Trouble.OVERFILLED),
            "too much for the host": outcome.count(Trouble.HOST_BOUND),
            "stalled": self.stalled,
            "modelled slowdown": self.setup.slowdown("client") > 1
            or self.setup.slowdown("server") > 1,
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
