"""Chooses each group's stretch, and gathers its clips with the words that go with them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory

from ..._look.titles import buffer_in_words, pooled_in_words
from ..._stats.groups import Group, Member
from ..._text import counted, listed
from ...format import files
from ...format.playing import Player
from .clip import Clip, LinkedClip
from .cutting import Cutter, can_be_heard_again
from .fates import Fate, Reception, Timeline, Worst, tally, worst_stretch
from .sound import open_wav

LONGEST_S = 3.0
_SHORTEST_S = 0.5
_MARKUP_BYTES = 7000  # around a clip, at the most: its waveform, its marks and its caption
_HEADER_BYTES = 100


@dataclass(frozen=True)
class Played:
    """What one arm got, or several alike."""

    clip: Clip | LinkedClip | str  # or why there is none
    account: str = ""
    marks: tuple[tuple[str, str], ...] = ()  # each fate, and its SVG path in a box of 100 by 100
    members: list[Member] = field(default_factory=list, compare=False)
    trials: list[str] = field(default_factory=list, compare=False)


@dataclass(frozen=True)
class Excerpt:
    sentences: list[str]
    original: Clip | LinkedClip | str | None
    played: list[Played]

    @property
    def is_linked(self) -> bool:
        return any(isinstance(each.clip, LinkedClip) for each in self.played)

    @property
    def page_bytes(self) -> int:
        """At the most."""
        clips = [self.original, *(each.clip for each in self.played)]
        held = sum(len(each.content) + len(each.poster) for each in clips if isinstance(each, Clip))
        return held * 4 // 3 + _MARKUP_BYTES * len(clips)

    @property
    def fates(self) -> list[str]:
        """Those that are marked, for a key."""
        return list(dict.fromkeys(fate for each in self.played for fate, _ in each.marks))


def excerpts_of(
    groups: Sequence[Group], room: int, player: Player | None, longest_s: float = LONGEST_S
) -> dict[str, Excerpt]:
    """By the group's slug. Each clip gets an equal share of the room, which is in bytes."""
    playing = [own for group in groups if (own := group.ours) and own.streams]
    clips = sum(1 + len(group.measured) for group in playing)
    if (share := (room // max(clips, 1) - _MARKUP_BYTES) * 3 // 4) <= 0:
        return {}
    with TemporaryDirectory() as scratch:
        cutter = Cutter(player, Path(scratch), share)
        return {group.slug: _excerpt(group, cutter, longest_s) for group in playing}


def _excerpt(group: Group, cutter: Cutter, longest_s: float) -> Excerpt:
    media = group.media
    if media.capture and media.capture.srtp:
        return Excerpt(["Only the sizes of its packets were sent."], None, [])
    seconds = min(longest_s, _seconds_that_fit(group, cutter.most_bytes))
    worst = worst_stretch(group.measured, seconds)
    alike: dict[Played, Played] = {}
    for member in group.measured:
        reception = worst.receptions.get(member.results.label)
        played = Played("It has no usable call in that repeat.")
        if reception:
            played = _played(cutter.received(media, reception, worst), reception, worst)
        played = alike.setdefault(played, played)
        played.members.append(member)
        played.trials.extend([reception.trial] if reception else [])
    first = group.measured[0].results
    results = first.trials[0].source.client_logs.parents[1]
    packets = files.original_of(results, first.setup.arm.media_key)
    if not any(isinstance(each.clip, Clip) for each in alike):
        return Excerpt([], None, list(alike))
    return Excerpt(_sentences(group, worst), cutter.original(media, packets, worst), list(alike))


def _seconds_that_fit(group: Group, most_bytes: int) -> float:
    """A film is squeezed to fit instead."""
    seconds = float("inf")
    for stream in (member.results.streams[0] for member in group.measured):
        with suppress(OSError, ValueError):  # its own clip says so
            wav = open_wav(stream.source.receiver_logs / files.RECEIVED_AUDIO)
            bytes_per_s = 2 * wav.channels * wav.rate
            seconds = min(seconds, (most_bytes - _HEADER_BYTES) * 10 // bytes_per_s / 10)
    return seconds if seconds >= _SHORTEST_S else 0


def _played(clip: Clip | str, reception: Reception, worst: Worst) -> Played:
    if isinstance(clip, str):
        return Played(clip)
    counts = tally(reception.timeline, worst.start_s, worst.seconds)
    units = counted(counts.total(), "frame" if reception.stream.frames else "packet")
    harmful = [fate for fate in Fate if fate != Fate.PLAYED and counts[fate]]
    if not harmful:
        is_unknown = reception.stream.browser and not reception.stream.frames
        return Played(clip, f"{units}, {'none lost' if is_unknown else 'all played'}.")
    account = f"Of {units}: {listed(f'{counts[fate]} {fate.name.lower()}' for fate in harmful)}."
    if not counts[Fate.PLAYED] + counts[Fate.ALTERED]:
        account += " So nothing is played."
    marks = ((fate.name.lower(), _path(reception.timeline, fate, worst)) for fate in harmful)
    return Played(clip, account, tuple(marks))


def _path(timeline: Timeline, fate: Fate, worst: Worst) -> str:
    """A box for each run of that fate."""
    inside = timeline.within(worst.start_s, worst.seconds).nonzero()[0]
    boxes = []
    for is_so, run in groupby(inside, lambda at: timeline.fates[at] == fate):
        if is_so:
            places = list(run)
            ends_s = timeline.starts_s[places[0]], timeline.ends_s[places[-1]]
            left, right = (100 * (each - worst.start_s) / worst.seconds for each in ends_s)
            boxes.append(f"M{left:.1f} 0H{right:.1f}V100H{left:.1f}")
    return "".join(boxes)


def _sentences(group: Group, worst: Worst) -> list[str]:
    reception = next(iter(worst.receptions.values()))
    stream = reception.stream
    where = f"{round(worst.start_s, 2):g} s to {round(worst.start_s + worst.seconds, 2):g} s"
    if any(len(member.results.trials) > 1 for member in group.measured):
        where += f" of repeat {reception.repeat}"
    if pooled_in_words(group.setup):
        where += f", from {group.setup.topology.name_of_route(stream.route)}"
    played = f"It is played through {buffer_in_words(stream.playout.buffer)}."
    if group.setup.arm.in_browser:
        ours = f", and our own ends use {buffer_in_words(stream.playout.buffer)}"
        played = f"A browser plays it through its own buffer{ours if group.in_java else ''}."
    if worst.harmed_s is None:
        return [f"This is {where}, where nothing went missing.", played]
    if stream.frames:
        missing = "If a frame is not in time, the last one stays on the screen, marked as frozen."
    elif group.setup.arm.in_browser:
        missing = "A packet that is late or lost is concealed, unless FEC brings it."
    elif group.media.fec:
        missing = "A packet that is late or lost comes from the next one's FEC, or is concealed."
    elif can_be_heard_again(stream) and group.media.codec != "l16":
        missing = "A packet that is late or lost is concealed, as a phone would."
    else:
        missing = "A packet that is late or lost is missing."
    return [f"This is {where}, the stretch with the most harm.", played, missing]
