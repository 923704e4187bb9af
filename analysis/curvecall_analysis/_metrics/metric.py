"""The parts of a metric's declaration."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from statistics import fmean
from typing import Literal, NamedTuple

import numpy as np

from .._arrays import Floats, Series, mean_or_none, median
from .._read.handshakes import Handshakes
from .._read.setup import ArmSetup
from .arm import ArmResults
from .outcome import GAPS, OVERLOADS, RUINS, Trouble
from .stream import StreamResults
from .trial import CutOff, TrialResults

Cell = str | float | None  # None: the figure does not exist
OfTrial = Callable[[TrialResults], float | None]
OfStream = Callable[[StreamResults], float | None]
TableName = Literal[
    "typical", "summary", "parts", "jitter", "packets", "loss", "speech", "frames", "pictures",
    "sound", "buffer", "cost", "health", "server", "client",
    "streams", "parties", "setup", "handshakes", "exchange", "tampering", "repair",
    "wire", "commands", "browser",
]  # fmt: skip

# The troubles that keep a figure from describing its arm, by what it is a figure of.
OF_THE_CALL = RUINS | OVERLOADS
OF_THE_ENDS = OF_THE_CALL - {Trouble.OVERFILLED}  # a queue on the link is not in it
OF_ARRIVALS = RUINS - {Trouble.REJECTED}
OF_COSTS = frozenset({Trouble.CUT_OFF})  # the same for a packet however the call goes
OF_HANDSHAKES = frozenset({Trouble.CUT_OFF, Trouble.HANDSHAKE_FAILED})


class Value(NamedTuple):
    """How a metric is computed."""

    dtype: Literal["str", "boolean", "Int64", "Float64"]
    of_arm: Callable[[ArmResults], Cell] | None  # gives it a column in summary.csv
    of_trial: OfTrial | None = None  # gives it a column in trials.csv
    needs_trials: bool = True  # or else the arm's cell is empty
    step: Callable[[TrialResults], float] = lambda _: 0  # if it counts packets, what one adds
    by_unit: Callable[[StreamResults], Series] | None = None  # if it is the median of these
    is_mean: bool = False  # of its trials' values, so their scatter gives it an interval
    in_streams: bool = False  # gives it a column in streams.csv
    over_streams: bool = False
    of_cut_off: Callable[[CutOff], float | None] | None = None  # if such a call has a figure too

    @property
    def needs_media(self) -> bool:
        return self.in_streams or self.over_streams


class Unit(NamedTuple):
    symbol: str = ""
    decimals: int = 0  # in the report's tables and the LaTeX
    per_ms: float | None = None  # how many make a millisecond; --margin applies only to such times
    one_way: bool = False  # it depends on both hosts' clocks, so it is shown with the clock bound
    scale: tuple[float, float] | None = None  # its ends, which no estimate can pass

    @property
    def largest_difference(self) -> float:
        return self.scale[1] - self.scale[0] if self.scale else math.inf

    def margin(self, margin_ms: float) -> float | None:
        return margin_ms * self.per_ms if self.per_ms else None


class Worse(NamedTuple):
    """A metric's bad direction, and its margin: how far it may move between two runs."""

    when: Literal["higher", "lower"]
    by: float = 0  # in the metric's unit; a time has --margin besides
    by_share: float = 0  # of the first run's figure. The largest of the margins counts.


class Terminal(NamedTuple):
    """A column of the terminal's table."""

    place: float
    heading: str
    decimals: int = 2
    only_if: Callable[[ArmResults], object] | None = None  # this holds for some arm


class Compared(NamedTuple):
    """Gives a metric that has a value for each trial its verdicts, and rows in comparisons.csv."""

    place: float
    name: str  # in a sentence
    unit: str | None = None  # of a difference, if it is not the metric's own
    headline: bool = False  # is never folded away in the report, and is plotted
    leads: bool = False  # is in the answer, and --repeats auto waits for it
    adds_to_delay: bool = False  # so a difference is set beside ITU-T G.114's limit
    link_noise: bool = False  # the link's random draws make it scatter
    from_e_model: bool = False


class Role(NamedTuple):
    """How much is made of a metric."""

    compared: Compared | None
    terminal: Terminal | None = None


@dataclass(frozen=True, eq=False)
class Metric:
    key: str
    value: Value
    tables: Mapping[TableName, tuple[float, str]] = field(default_factory=dict)  # place, heading
    unit: Unit = field(default=Unit())
    compared: Compared | None = None
    terminal: Terminal | None = None
    only_for: Callable[[ArmSetup], object] | None = None  # the arms that can have it
    spoiled_by: frozenset[Trouble] = OF_THE_CALL
    without_media: Role | None = None  # in place of `compared` and `terminal`
    has_link_jitter: bool = False  # so it is blank where the link's record cannot show that
    blank_means: float | None = None  # to a budget, if a sound call may lack it
    worse: Worse | None = None  # `compare` and its gate test the metrics that have this
    from_outside: bool | Role = False  # an arm with commands has it, perhaps in another role
    in_browser: bool = True  # False for a figure of our own ends or of our model of a receiver
    times_cipher: bool = False
    meaning: str = ""  # for the manual, in which columns with the same meaning share a row

    def __post_init__(self) -> None:
        outside = self.from_outside.compared if isinstance(self.from_outside, Role) else None
        is_compared = self.compared or self.without_media or outside
        if (is_compared or self.worse) and not self.value.of_trial:
            raise ValueError(f"{self.key} cannot be compared, as it has no value for each trial")
        if is_compared and not self.worse:
            raise ValueError(f"{self.key} is compared, so it must say which direction is worse")

    def margin(self, before: float, margin_ms: float) -> float:
        """For two runs, of which the first had this figure."""
        own = max(self.worse.by, self.worse.by_share * abs(before)) if self.worse else 0
        return max(own, self.unit.margin(margin_ms) or 0)

    def role(self, setup: ArmSetup) -> Role:
        if setup.arm.commands:
            return self._role_beside_commands()
        if setup.has_media or not (self.without_media or self.value.needs_media):
            return Role(self.compared, self.terminal)
        return self.without_media or Role(None)

    def _role_beside_commands(self) -> Role:
        """Our own arms are still compared with each other on all that they have."""
        if isinstance(self.from_outside, Role):
            return self.from_outside
        lesser = self.compared and self.compared._replace(headline=False, leads=False)
        return Role(lesser, self.terminal if self.from_outside else None)

    def applies_to(self, setup: ArmSetup) -> bool:
        if self._is_hidden(setup) or (self.value.needs_media and not setup.has_media):
            return False
        return not self.only_for or bool(self.only_for(setup))

    def _is_hidden(self, setup: ArmSetup) -> bool:
        is_unseen = bool(setup.arm.commands) and not self.from_outside and self.value.needs_trials
        is_unseen |= setup.arm.in_browser and not self.in_browser
        is_unseen |= self.times_cipher and not setup.arm.is_cipher_timed
        return is_unseen or (self.has_link_jitter and setup.hides_jitter)

    def of_arm(self, arm: ArmResults) -> Cell:
        if not self.value.of_arm or self._is_hidden(arm.setup):
            return None
        is_known = arm.trials or not self.value.needs_trials
        of_logs = self.value.of_arm(arm) if is_known else None
        if not self.value.of_cut_off or not arm.outcome.count(Trouble.CUT_OFF):
            return of_logs
        return None if is_known and of_logs is None else _mean(self.of_trials(arm))

    def of_trial(self, trial: TrialResults | CutOff) -> float | None:
        if self._is_hidden(trial.setup):
            return None
        of_cut_off = self.value.of_cut_off if self.applies_to(trial.setup) else None
        if isinstance(trial, CutOff):
            return of_cut_off(trial) if of_cut_off else None
        found = self.value.of_trial(trial) if self.value.of_trial else None
        if found is None or not (of_cut_off and self.value.in_streams and trial.cut_routes):
            return found
        worst = of_cut_off(CutOff(trial.source, trial.setup, list(trial.cut_routes)))
        return _mean([found] * len(trial.streams) + [worst] * len(trial.cut_routes))

    def of_trials(self, arm: ArmResults) -> list[float]:
        return [value for trial in arm.counted if (value := self.of_trial(trial)) is not None]

    def step(self, arm: ArmResults) -> float:
        return max(map(self.value.step, arm.trials), default=0)

    def spoiler(self, arm: ArmResults, among: frozenset[Trouble] | None = None) -> Trouble | None:
        """Why the arm's figure, if it has one, does not tell of all its planned calls."""
        troubles = self.spoiled_by if self.value.needs_trials else frozenset()
        if self.value.of_cut_off:  # a ruined call is in the figure
            troubles -= RUINS
        return arm.outcome.worst_of(troubles & among if among else troubles | GAPS)


def at_worst(figure: float, value: Value) -> Value:
    """For a score, in which a stream that was cut off counts with this figure."""
    return value._replace(of_cut_off=lambda _: figure)


def of_setup(
    dtype: Literal["str", "boolean", "Int64", "Float64"], get: Callable[[ArmResults], Cell]
) -> Value:
    """Known even if the arm has no usable trial."""
    return Value(dtype, get, needs_trials=False)


def call_mean(figure: OfTrial) -> Value:
    """Over the trials that have the figure, each with the same weight."""
    return Value("Float64", lambda arm: _mean(map(figure, arm.trials)), figure, is_mean=True)


def over_streams(value: Value) -> Value:
    """For a figure of the call as a whole, which a call without media lacks."""
    return value._replace(over_streams=True)


def mean(figure: OfStream) -> Value:
    """The mean over each trial's streams, and then over the trials."""
    return call_mean(lambda trial: _mean(map(figure, trial.streams)))._replace(in_streams=True)


def packet_mean(values: Callable[[StreamResults], Floats | None]) -> Value:
    """The same, for the mean of each stream's packets or frames."""
    return mean(lambda stream: None if (v := values(stream)) is None else mean_or_none(v))


def typical(units: Callable[[StreamResults], Series]) -> Value:
    """The same, for the median of each stream's packets or frames."""
    return mean(lambda stream: _median(units(stream).values_ms))._replace(by_unit=units)


def share_of_sent(count: Callable[[StreamResults], int]) -> Value:
    """In percent. An arm's is over the packets of all its trials."""

    def share(streams: list[StreamResults], count: Callable[[StreamResults], int]) -> float | None:
        sent = sum(stream.sender.packets_sent for stream in streams)
        return 100 * sum(map(count, streams)) / sent if sent else None

    return Value(
        "Float64",
        lambda arm: share(arm.streams, count),
        lambda trial: share(trial.streams, count),
        step=lambda trial: share(trial.streams[:1], lambda _: 1) or 0,
        is_mean=True,
        in_streams=True,
    )


def highest(figure: OfTrial, in_trials: bool = False) -> Value:
    def of_arm(arm: ArmResults) -> float | None:
        return max((each for each in map(figure, arm.trials) if each is not None), default=None)

    return Value("Float64", of_arm, figure if in_trials else None)


def call_total(count: OfTrial, in_trials: bool = False) -> Value:
    """Empty if a trial lacks the count, as the sum would then be too low."""
    of_trial = count if in_trials else None
    return Value("Int64", lambda arm: whole_sum(map(count, arm.trials)), of_trial)


def total(count: OfStream, in_trials: bool = False) -> Value:
    """The same, over all streams."""
    value = call_total(lambda trial: whole_sum(map(count, trial.streams)), in_trials)
    return value._replace(in_streams=True)


def percentile(rank: float, values: Callable[[StreamResults], Floats]) -> Value:
    """Of the packets of all streams and trials together."""

    def of_arm(arm: ArmResults) -> float | None:
        pooled = np.concatenate([np.empty(0), *map(values, arm.streams)])
        return float(np.percentile(pooled, rank)) if len(pooled) else None

    return Value("Float64", of_arm, in_streams=True)


def of_handshakes(figure: Callable[[Handshakes], float | None]) -> Value:
    return call_mean(lambda trial: trial.handshakes and figure(trial.handshakes))


def handshake_percentile(rank: float) -> Value:
    """An arm lacks it if any trial does: the mean of the luckier trials would be too low."""
    value = of_handshakes(lambda handshakes: handshakes.percentile_ms(rank))

    def of_arm(arm: ArmResults) -> float | None:
        found = [trial.handshakes and trial.handshakes.percentile_ms(rank) for trial in arm.trials]
        return None if None in found else _mean(found)

    return value._replace(of_arm=of_arm)


def whole_sum(counts: Iterable[float | None]) -> float | None:
    """None if there is no count, or one is missing."""
    every = list(counts)
    return None if not every or None in every else sum(filter(None, every))


def _mean(values: Iterable[float | None]) -> float | None:
    return fmean(known) if (known := [each for each in values if each is not None]) else None


def _median(values: Floats) -> float | None:
    return median(values) if len(values) else None
