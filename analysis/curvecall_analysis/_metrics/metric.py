"""The parts of a metric's declaration."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from statistics import fmean
from typing import Literal, NamedTuple

import numpy as np

from .._arrays import Floats, Series, mean_or_none
from .._read.handshakes import Handshakes
from ..format.settings import CallKind
from .arm import ArmResults
from .stream import StreamResults
from .trial import TrialResults

Cell = str | float | None  # None: the figure does not exist
OfTrial = Callable[[TrialResults], float | None]
OfStream = Callable[[StreamResults], float | None]
TableName = Literal[
    "typical", "summary", "parts", "jitter", "packets", "loss", "speech", "frames", "pictures",
    "cost", "health", "server", "client",
    "streams", "conference", "setup", "handshakes", "exchange", "tampering",
]  # fmt: skip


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


class Unit(NamedTuple):
    symbol: str = ""
    decimals: int = 0  # in the report's tables and the LaTeX
    per_ms: float | None = None  # how many make a millisecond; --margin applies only to such times
    one_way: bool = False  # it depends on both hosts' clocks, so it is shown with the clock bound


class Terminal(NamedTuple):
    """A column of the terminal's table."""

    place: float
    heading: str
    decimals: int = 2
    unless_all_zero: bool = False
    calls: tuple[CallKind, ...] = ("one-way", "two-way", "conference")  # for which it is shown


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
    setup_only: bool = False  # is compared only in such runs, as it needs many handshakes


@dataclass(frozen=True, eq=False)
class Metric:
    key: str
    value: Value
    tables: Mapping[TableName, tuple[float, str]] = field(default_factory=dict)  # place, heading
    unit: Unit = field(default=Unit())
    compared: Compared | None = None
    terminal: Terminal | None = None

    def __post_init__(self) -> None:
        if self.compared and not self.value.of_trial:
            raise ValueError(f"{self.key} cannot be compared, as it has no value for each trial")

    def of_arm(self, arm: ArmResults) -> Cell:
        known = arm.trials or not self.value.needs_trials
        return self.value.of_arm(arm) if known and self.value.of_arm else None

    def of_trial(self, trial: TrialResults) -> float | None:
        return self.value.of_trial(trial) if self.value.of_trial else None

    def of_trials(self, arm: ArmResults) -> list[float]:
        return _known(self.of_trial, arm)

    def difference(self, trial: TrialResults, baseline: TrialResults) -> float | None:
        """Where both met the same fates, subtracting unit by unit takes out the link's noise."""
        if (units := self.value.by_unit) and trial.shares_fates_with(baseline):
            pairs = zip(trial.streams, baseline.streams, strict=True)
            return _mean([_median(_unit_differences(units(a), units(b))) for a, b in pairs])
        ours, theirs = self.of_trial(trial), self.of_trial(baseline)
        return None if ours is None or theirs is None else ours - theirs


def of_setup(
    dtype: Literal["str", "boolean", "Int64", "Float64"], get: Callable[[ArmResults], Cell]
) -> Value:
    """Known even if the arm has no usable trial."""
    return Value(dtype, get, needs_trials=False)


def call_mean(figure: OfTrial) -> Value:
    """Over the trials that have the figure, each with the same weight."""
    return Value("Float64", lambda arm: _mean(map(figure, arm.trials)), figure, is_mean=True)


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
    of_trial = figure if in_trials else None
    return Value("Float64", lambda arm: max(_known(figure, arm), default=None), of_trial)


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


def _known(figure: OfTrial, arm: ArmResults) -> list[float]:
    return [value for trial in arm.trials if (value := figure(trial)) is not None]


def _mean(values: Iterable[float | None]) -> float | None:
    return fmean(known) if (known := [each for each in values if each is not None]) else None


def _median(values: Floats) -> float | None:
    return float(np.median(values)) if len(values) else None


def _unit_differences(ours: Series, theirs: Series) -> Floats:
    _, own, other = np.intersect1d(ours.media_ms, theirs.media_ms, return_indices=True)
    return ours.values_ms[own] - theirs.values_ms[other]
