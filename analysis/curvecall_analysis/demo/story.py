"""Puts the demo's four parts into words, and writes its page. Every figure is from its calls."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from .._errors import ResultsError
from .._look.pages import page_environment
from .._metrics.declarations import figure_of
from .._metrics.experiment import ExperimentResults, measure_experiment
from .._report.answer.tampering import tampering_sentences
from .._report.excerpts.gathering import Excerpt, excerpts_of
from .._report.sentences import G114_MS
from .._stats.groups import Group, Member, group_arms
from .._text import listed
from ..format import files
from ..format.playing import Player
from .eavesdropper import Eavesdropper, Heard, Seen, heard, seen, trial_of
from .packets import PART_NAMES, Delay, Layout, Sizes, layout_of, typical_delay

SPEECH, VIDEO, TAMPERED = "speech", "video", "tampered"  # the folders of its runs

_CLIP_BYTES = 500_000
_NOTABLE_PCT = 3
_CAUTION = (
    "These are single calls, so they name no winner. "
    "This repeats them until it can say how far their delays differ:"
)


@dataclass(frozen=True)
class Story:
    report: Path
    findings: dict[str, str]  # by topic
    caution: str
    command: str  # that would settle which arm is the fastest
    notes: list[str]


@dataclass(frozen=True)
class OnNarrowLink:
    member: Member
    offered_kbps: float
    missing_pct: float
    mos: float
    is_spoiled: bool  # by the host, and not by the link


def tell_story(folder: Path, eavesdropper: Eavesdropper, sizes: Sizes, player: Player) -> Story:
    runs = {name: _measured(folder / name) for name in (SPEECH, VIDEO, TAMPERED)}
    (speech, narrow), [video], tampered = (group_arms(run.arms) for run in runs.values())
    manifest, first = runs[SPEECH].folders[0].manifest, speech.members[0].results
    stream = first.streams[0].receiver.stream
    with TemporaryDirectory() as scratch:
        packets = files.original_of(folder / SPEECH, first.setup.arm.media_key)
        player.receive(packets, stream, Path(scratch))
        original = Path(scratch, files.RECEIVED_AUDIO)
        sounds = [heard(member, eavesdropper, original) for member in speech.members]
    films = [seen(member, eavesdropper, player, _CLIP_BYTES) for member in video.members]
    layouts = [layout_of(m, eavesdropper.packets(trial_of(m)), sizes) for m in speech.members]
    delays = [typical_delay(member) for member in speech.members]
    squeezed = [_on_narrow_link(member, narrow) for member in narrow.members]
    story = Story(
        folder / files.REPORT,
        {
            "Eavesdropping": _eavesdropping(sounds, films),
            "Tampering": _tampering(tampered),
            "Cost": _cost(layouts, delays),
            "A narrow link": _narrow(narrow, squeezed),
        },
        _CAUTION,
        _command(manifest.command, speech),
        _notes(runs[SPEECH]),
    )

    def excerpts(groups: Sequence[Group]) -> list[Excerpt]:
        room = _CLIP_BYTES * sum(1 + len(group.members) for group in groups)
        return list(excerpts_of(groups, room, player, stream.seconds).values())

    page = (
        page_environment()
        .get_template("demo.html")
        .render(
            story=story,
            manifest=manifest,
            srtp_overhead=sizes.srtp_overhead,
            calls=sum(len(run.arms) for run in runs.values()),
            sounds=sounds,
            films=films,
            share=tampered[0].members[0].results.setup.tamper,
            tampered=excerpts(tampered),
            layouts=layouts,
            delays=delays,
            part_names=PART_NAMES,
            clean_link=speech.link_name,
            narrow=narrow,
            squeezed=squeezed,
            spoiled=_spoiled(squeezed),
            narrow_excerpt=excerpts([narrow])[0],
            runs=list(runs),
            g114_ms=G114_MS,
        )
    )
    story.report.write_bytes(page.encode(errors="replace"))
    return story


def _measured(folder: Path) -> ExperimentResults:
    results = measure_experiment([folder])
    if results.left_out or any(arm.cut_off for arm in results.arms):
        raise ResultsError(f"the demo needs all its calls, but in {folder}: {results.all_notes[0]}")
    return results


def _on_narrow_link(member: Member, group: Group) -> OnNarrowLink:
    played_pct, mos = (float(figure_of(member.results, key) or 0) for key in ("played_pct", "mos"))
    offered_kbps = member.results.trials[0].offered_bps(up=False) / 1000
    fits, missing_pct = 1000 * offered_kbps < (group.link.rate_bps or 0), 100 - played_pct
    is_spoiled = member.results.badly_stalled or (fits and missing_pct > _NOTABLE_PCT)
    return OnNarrowLink(member, offered_kbps, missing_pct, mos, is_spoiled)


def _eavesdropping(sounds: Sequence[Heard], films: Sequence[Seen]) -> str:
    return " ".join(
        f"With {sound.member.name}, the captured sound has a correlation of "
        f"{abs(sound.correlation):.2f} with the speech, and {film.decoded} of {film.sent} frames "
        "can be seen."
        for sound, film in zip(sounds, films, strict=True)
    )


def _tampering(groups: Sequence[Group]) -> str:
    text = tampering_sentences(groups)
    counts = {figure_of(member.results, "tampered") for member in groups[-1].members}
    return text + " The counts differ as encrypted video takes more packets." * (len(counts) > 1)


def _cost(layouts: Sequence[Layout], delays: Sequence[Delay]) -> str:
    sizes = listed(f"{each.size} bytes with {each.member.name}" for each in layouts)
    sealed = delays[-1]
    return (
        f"A packet of speech takes {sizes}. {sealed.member.name} took {sealed.work_ms:.2f} ms to "
        "seal and open a typical one."
    )


def _narrow(group: Group, squeezed: Sequence[OnNarrowLink]) -> str:
    if spoiled := _spoiled(squeezed):
        return spoiled
    shares = listed(f"{each.missing_pct:.0f}% with {each.member.name}" for each in squeezed)
    rate_kbps = (group.link.rate_bps or 0) / 1000
    return f"At {rate_kbps:g} kbit/s, the share of the speech that went missing was {shares}."


def _spoiled(squeezed: Sequence[OnNarrowLink]) -> str | None:
    if not (names := [each.member.name for each in squeezed if each.is_spoiled]):
        return None
    return (
        f"This computer fell behind in the call with {listed(names)}, so what went missing says "
        "nothing about the link. Close other programs, and run the demo again."
    )


def _command(program: str, clean: Group) -> str:
    arms = [member.results.setup.arm for member in clean.members]
    flags = ["--suite", ",".join(arm.suite for arm in arms), "--curve", arms[-1].curve]
    return f"{program} run {shlex.join([*flags, '--media', 'audio', '--link', clean.link_name])}"


def _notes(timed: ExperimentResults) -> list[str]:
    """Only those that the story does not tell itself. Each run's own report has the rest."""
    notes, calls = [], f"of the {len(timed.arms)} timed calls"
    if busy := sum(trial.on_a_busy_host for arm in timed.arms for trial in arm.trials):
        notes.append(f"The host was busy in {busy} {calls}, which can lengthen times.")
    if stalled := sum(arm.stalled for arm in timed.arms):
        notes.append(f"The host stood still in {stalled} {calls}, which can cost packets.")
    if not all(arm.setup.settings["warmup"] for arm in timed.arms):
        notes.append("Without a warm-up, the times include compiling the code.")
    return notes
