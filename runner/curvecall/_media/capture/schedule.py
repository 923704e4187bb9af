"""When a captured stream's packets are due, by their timestamps."""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import accumulate, pairwise
from statistics import median_low
from typing import NamedTuple

from .rtp import ticks_between
from .streams import Tally

_JUMP_S = 10  # longer than a telephone event can hold the timestamp still
_MOST_EARLY_S = 0.5  # by which a packet can outrun the one before it
_MOST_LATE_S = 2  # by which it can fall behind
_MOST_REORDERING_S = 1  # of video frames
_USUAL_UNIT_S = 0.02


class Timed(NamedTuple):
    timestamp: int
    time_s: float  # in the capture
    is_main: bool  # of the stream's own codec
    event_ticks: int = 0  # for a telephone event, how long it has lasted


class Schedule(NamedTuple):
    """All in ticks from the first packet's due time."""

    timestamps: list[int]
    dues: list[int]
    unit: int  # of a usual packet of audio or frame of video
    length: int
    jumps: int  # that were mended


def is_jump(step: float, elapsed_s: float, rate: int, video: bool, paced: bool = False) -> bool:
    """Whether the sender's clock was set anew or held. A pause shows in the capture's times too.

    Those times say less unless the stream was `paced`: captured as slowly as it plays.
    """
    if step < -rate * _MOST_REORDERING_S * video:
        return True
    lead_s = step / rate - max(elapsed_s, 0)
    return not -_MOST_LATE_S <= lead_s <= _MOST_EARLY_S if paced else lead_s > _JUMP_S


def _in_place_of_jump(elapsed_s: float, rate: int, unit: int) -> int:
    return unit * max(1, round(elapsed_s * rate / unit))


def is_paced(tally: Tally, rate: int) -> bool:
    """By its ordinary steps, or if it has none, by whether most of the others took their time."""
    steps, elapsed = tally.odd_steps[::2], tally.odd_steps[1::2]
    played_s = (tally.ticks - sum(steps)) / rate
    taken_s = tally.time_s - tally.first_time_s - sum(elapsed)
    if played_s:
        return played_s / 2 <= taken_s <= 2 * played_s
    in_time = sum(s / rate / 2 <= e <= 2 * s / rate for s, e in zip(steps, elapsed, strict=True))
    return 2 * in_time > len(steps)


def length_s(tally: Tally, rate: int, video: bool) -> float:
    """Of a whole stream, with its jumps mended."""
    unit, odd = tally.look.step or round(_USUAL_UNIT_S * rate), tally.odd_steps
    paced = is_paced(tally, rate)
    mended = sum(
        _in_place_of_jump(elapsed_s, rate, unit) - step
        for step, elapsed_s in zip(odd[::2], odd[1::2], strict=True)
        if is_jump(step, elapsed_s, rate, video, paced)
    )
    return (max(tally.ticks + mended, 0) + unit) / rate


def whole_length_s(tallies: Collection[Tally], main: Tally, rate: int, video: bool) -> float:
    """With what other payload types add before and after the main one."""

    def beyond(earlier: int, later: int, elapsed_s: float) -> int:
        step = ticks_between(earlier, later)
        return 0 if is_jump(step, elapsed_s, rate, video=False) else step

    before = (
        beyond(t.first_timestamp, main.first_timestamp, main.first_time_s - t.first_time_s)
        for t in tallies
    )
    after = (beyond(main.timestamp, t.timestamp, t.time_s - main.time_s) for t in tallies)
    return length_s(main, rate, video) + (max(before) + max(after)) / rate


def schedule(packets: Sequence[Timed], rate: int, video: bool, paced: bool) -> Schedule:
    """The packets come in the order of their numbers, and keep it."""
    main = [each for each in packets if each.is_main] or [packets[0]]
    steps = Counter(ticks_between(a.timestamp, b.timestamp) for a, b in pairwise(main))
    forward = (step for step, _ in steps.most_common() if 0 < step <= rate * _JUMP_S)
    unit = next(forward, round(_USUAL_UNIT_S * rate))

    ticks, last, last_tick, jumps = [], main[0], 0, 0
    for packet in packets:
        step, elapsed_s = (
            ticks_between(last.timestamp, packet.timestamp),
            packet.time_s - last.time_s,
        )
        if packet.is_main:
            if is_jump(step, elapsed_s, rate, video, paced):
                step, jumps = _in_place_of_jump(elapsed_s, rate, unit), jumps + 1
            last, last_tick, step = packet, last_tick + step, 0
        elif is_jump(abs(step), abs(elapsed_s), rate, video):
            step = 0
        ticks.append(last_tick + step)

    if video:
        shown = sorted({tick for tick, p in zip(ticks, packets, strict=True) if p.is_main}) or [0]
        unit = median_low([later - earlier for earlier, later in pairwise(shown)] or [unit])
        wanted = _frame_dues(packets, ticks, shown)
    else:
        wanted = _sound_dues(packets, ticks, unit)
    dues = list(accumulate(wanted, max))
    start = dues[0]
    length = dues[-1] + unit - start
    return Schedule([t - start for t in ticks], [d - start for d in dues], unit, length, jumps)


def _frame_dues(packets: Sequence[Timed], ticks: list[int], shown: list[int]) -> list[int]:
    """With B-frames, an encoder still gives the nth frame when the nth picture is taken."""
    sent = dict.fromkeys(tick for tick, p in zip(ticks, packets, strict=True) if p.is_main)
    due_of = dict(zip(sent, shown, strict=False))
    return [due_of[t] if p.is_main else shown[0] for t, p in zip(ticks, packets, strict=True)]


def _sound_dues(packets: Sequence[Timed], ticks: list[int], unit: int) -> list[int]:
    """An event keeps the timestamp of its start, and says how long it has lasted (RFC 4733)."""
    dues, updates = [], Counter[int]()
    for tick, packet in zip(ticks, packets, strict=True):
        # SRTP hides that length, so its updates are taken to come as often as sound does.
        updates[tick] += not packet.is_main
        lasted = packet.event_ticks or (0 if packet.is_main else updates[tick] * unit)
        dues.append(tick + max(lasted - unit, 0))
    next_sound = None
    for index in reversed(range(len(dues))):
        if packets[index].is_main and not packets[index].event_ticks:
            next_sound = dues[index]
        elif next_sound is not None:
            dues[index] = min(dues[index], next_sound)
    return dues
