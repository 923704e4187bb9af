"""What became of each audio packet or video frame, and where a group's calls came off worst."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum, auto
from functools import cached_property

import numpy as np

from ..._arrays import Bools, Floats, Ints
from ..._metrics.formulas.video import freezes_in_browser
from ..._metrics.stream import StreamResults
from ..._stats.groups import Member
from ...format.browser import Viewing
from ...format.records import FrameType, Stream


class Fate(IntEnum):
    PLAYED = auto()
    ALTERED = auto()  # tampered with, and played
    LATE = auto()
    LOST = auto()
    REJECTED = auto()
    FROZEN = auto()  # a frame that is not shown, whatever became of its packets


@dataclass(frozen=True)
class Timeline:
    """A stream's audio packets or video frames, in the order in which they play."""

    ticks: Ints
    fates: Ints
    clock_rate: int
    end_tick: int
    most_ticks: int | None = None  # that a packet lasts, if a pause may follow it

    @cached_property
    def starts_s(self) -> Floats:
        return self.ticks / self.clock_rate

    @cached_property
    def ends_s(self) -> Floats:
        ends = np.append(self.ticks[1:], self.end_tick)
        if self.most_ticks:
            ends = np.minimum(ends, self.ticks + self.most_ticks)
        return ends / self.clock_rate

    @property
    def is_played(self) -> Bools:
        return self.fates <= Fate.ALTERED

    def within(self, start_s: float, seconds: float) -> Bools:
        return (self.ends_s > start_s + 1e-9) & (self.starts_s < start_s + seconds - 1e-9)

    def unharmed(self) -> "Timeline":
        return replace(self, fates=np.full_like(self.fates, Fate.PLAYED))


@dataclass(frozen=True)
class Reception:
    """One stream of one trial."""

    trial: str
    repeat: int
    stream: StreamResults
    timeline: Timeline


@dataclass(frozen=True)
class Worst:
    """The same stretch of the same block's calls, for every arm that has one."""

    receptions: dict[str, Reception]  # by the arm's label
    start_s: float
    seconds: float
    harmed_s: float | None  # the middle one of the moments of harm; None if there is none


def timeline_of(stream: StreamResults) -> Timeline:
    sent, opened, record = stream.sent, stream.opened, stream.receiver.stream
    altered = np.isin(sent.seq, () if (seq := stream.got_through_seq) is None else seq)
    if stream.viewing:
        return _on_a_browsers_screen(stream.viewing, record)
    if frames := stream.frames:
        ticks, kept = frames.ticks, frames.is_picture
        fates = np.where(np.isin(ticks, sent.tick[altered]), Fate.ALTERED, Fate.PLAYED)
        if frames.is_shown is not None:
            fates[~frames.is_shown] = Fate.FROZEN
    else:
        ticks, kept = sent.tick, sent.frame_type != FrameType.SIDE
        fates = np.where(np.isin(sent.seq, stream.rejected_seq), Fate.REJECTED, Fate.LOST)
        is_late = stream.playout.is_late & (not stream.browser)  # which has a buffer of its own
        fates[np.searchsorted(sent.seq, opened.seq)] = np.where(is_late, Fate.LATE, Fate.PLAYED)
        fates[altered & (fates == Fate.PLAYED)] = Fate.ALTERED
    # A timestamp from before the stream's start has wrapped round to beyond its end.
    kept = kept & (ticks < record.ticks)
    order = np.argsort(ticks[kept], kind="stable")
    most_ticks = None if frames or record.replay else math.ceil(record.ticks_per_unit)
    ticks, fates = ticks[kept][order], fates[kept][order]
    return Timeline(ticks, fates, record.clock_rate, record.ticks, most_ticks)


def _on_a_browsers_screen(viewing: Viewing, record: Stream) -> Timeline:
    """It may skip a picture, or freeze and then rush through those that it waited for."""
    ticks = np.rint(np.arange(viewing.pictures) * record.ticks_per_unit).astype(np.int64)
    fates = np.full(viewing.pictures, Fate.FROZEN)
    fates[list(viewing.shown)] = Fate.PLAYED
    for held, ms in freezes_in_browser(viewing, record.unit_ms).items():
        fates[held + 1 : held + round(ms / record.unit_ms)] = Fate.FROZEN
    return Timeline(ticks, fates, record.clock_rate, record.ticks)


def worst_stretch(members: Sequence[Member], seconds: float) -> Worst:
    """Of the blocks that the most arms have. Harm is summed over the arms; ties go to the first."""
    blocks: dict[object, dict[str, Reception]] = {}
    for member in members:
        for block, reception in _receptions(member):
            blocks.setdefault(block, {})[member.results.label] = reception
    candidates = (_worst_in(receptions, seconds) for receptions in blocks.values())
    return max(candidates, key=lambda each: (len(each[1].receptions), each[0]))[1]


def tally(timeline: Timeline, start_s: float, seconds: float) -> Counter[Fate]:
    return Counter(map(Fate, timeline.fates[timeline.within(start_s, seconds)]))


def _receptions(member: Member) -> Iterator[tuple[object, Reception]]:
    for place, trial in enumerate(member.results.trials):
        name, repeat = trial.source.name, trial.source.record.repeat
        for stream in trial.streams:
            if trial.samples(stream):
                reception = Reception(name, repeat, stream, timeline_of(stream))
                yield (trial.source.block or place, stream.route), reception


def _worst_in(receptions: dict[str, Reception], seconds: float) -> tuple[int, Worst]:
    timelines = [each.timeline for each in receptions.values()]
    first = timelines[0]
    seconds = min(seconds, call_s := first.end_tick / first.clock_rate)
    harm_s = np.sort(np.concatenate([t.starts_s[t.fates != Fate.PLAYED] for t in timelines]))
    starts_s = np.union1d([0], first.starts_s[first.starts_s <= call_s - seconds + 1e-9])
    begin, end = np.searchsorted(harm_s, [starts_s - 1e-9, starts_s + seconds - 1e-9])
    if not (most := int((end - begin).max())):
        return 0, Worst(receptions, 0, seconds, None)
    # Several starts may cover the same harm. The middle one has it clear of both ends.
    best = np.flatnonzero(end - begin == most)
    best = best[begin[best] == begin[best[0]]]
    at = best[len(best) // 2]
    return most, Worst(
        receptions, float(starts_s[at]), seconds, float(harm_s[begin[at] + most // 2])
    )
