"""Notes on trouble in the trials, such as a stall or saturation, a sentence or two each."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from .._grouping import grouped
from .._read.merge import LeftOut
from .._text import counted, listed, listed_briefly, plain
from ..format import files
from ..format.folder import Folder
from ..format.manifest import FOR_ANOTHERS_STALL
from ..format.settings import MOST_ADAPTIVE_MS
from .arm import ArmResults
from .stream import StreamResults
from .trial import TrialResults


class Bookkeeping(str):
    """A note on single trials, files or columns, which the method for a paper leaves out."""


def notes_on(arms: Sequence[ArmResults], folders: Sequence[Folder]) -> Iterator[str]:
    """The weightiest come first, as the report opens with only a few."""
    trials = _trials(arms)
    if busy := [trial.others_cores or 0 for trial in trials if trial.on_a_busy_host]:
        yield (
            f"{_of(len(busy), trials)} ran on a busy host: other work took up to {max(busy):.1f} "
            f"cores, which can lengthen times. {files.TRIAL_TABLE} says which."
        )
    if throttled := sum(trial.spent_its_quota for trial in trials):
        yield f"{_of(throttled, trials)} used up the CPU quota, and the waits are in the figures."
    if slowed := slowdown_in_words(arms):
        yield slowed
    figures = "loss and MOS" if any(t.has_speech for t in trials) else "the figures for loss"
    for share in dict.fromkeys(arm.setup.tamper for arm in arms):
        if share:
            yield (
                f"Each media packet had a chance of {share} that the relay flipped a bit of its "
                "payload. A packet that was rejected counts as lost by the link. One "
                f"that got through counts as good, so {figures} do not show its damage."
            )
    if hopeless := [arm.setup.arm.link for arm in arms if _never_asked(arm)]:
        yield (
            f"On {listed(dict.fromkeys(hopeless))}, no lost packet was asked for, as no answer "
            "could have come in time. Repair needs a --playout above the link's round trip."
        )
    if short := [arm.setup.arm.media for arm in arms if any(map(_gave_up_early, arm.streams))]:
        yield (
            f"The calls of {listed(dict.fromkeys(short))} stopped asking for a packet sooner than "
            "this playout buffer allows. A run with this --playout could repair more."
        )
    yield from _arms_notes(arms)
    hindered = (quiet for t in trials if (quiet := t.source.record.quiet) and quiet.obstacle)
    yield from dict.fromkeys(f"In this run, {quiet.what_was_lost}" for quiet in hindered)
    yield from dict.fromkeys(_folder_notes(folders))
    yield from _outside_the_model(arms)
    yield from on_trials("{} set aside to run again", [old for arm in arms for old in arm.rerun])


def on_trials(verb: str, trials: Iterable[LeftOut]) -> Iterator[Bookkeeping]:
    """One for each reason, whatever its numbers. The verb has a place for "was" or "were"."""
    own_first = sorted(trials, key=lambda trial: trial.reason.startswith(FOR_ANOTHERS_STALL))
    alike = grouped(
        (re.sub(r"\d[\d.,]*", "0", trial.reason.removeprefix(FOR_ANOTHERS_STALL)), trial)
        for trial in own_first
    )
    for first, *others in alike.values():
        reason = first.reason.rstrip(".")
        if not others:
            yield Bookkeeping(f"Trial {first.name} ({first.arm}){_after(verb, 'was')}: {reason}.")
            continue
        arms = listed_briefly(trial.arm for trial in (first, *others))
        example = (
            "" if all(each.reason == first.reason for each in others) else f"in {first.name}, "
        )
        subject = f"{len(others) + 1} trials ({arms})"
        yield Bookkeeping(f"{subject}{_after(verb, 'were')}: {example}{reason}.")


def _after(verb: str, auxiliary: str) -> str:
    return f" {verb.format(auxiliary)}".rstrip()


def _outside_the_model(arms: Sequence[ArmResults]) -> Iterator[str]:
    if not (outside := [arm for arm in arms if arm.trials_outside_model]):
        return
    count = sum(arm.trials_outside_model for arm in outside)
    reasons = (reason for trial in _trials(outside) for reason in trial.outside_model)
    yield (
        f"The R and MOS of {_named(outside)} are outside the E-model in "
        f"{_of(count, _trials(outside))} ({'; '.join(dict.fromkeys(reasons))}), so they are a "
        "rough guide."
    )


def _never_asked(arm: ArmResults) -> bool:
    own = [stream for stream in arm.streams if stream.receiver.stream.repair_ms and not stream.ruin]
    if any(stream.receiver.requests_sent or stream.receiver.packets_withheld for stream in own):
        return False
    return any(map(_missed_a_packet, own))


def _missed_a_packet(stream: StreamResults) -> bool:
    """A loss at the very end is never noticed."""
    came = np.concatenate([stream.opened.seq, stream.incomplete_seq, stream.rejected_seq])
    return bool((np.setdiff1d(stream.sent.seq, came) < stream.opened.seq.max()).any())


def _gave_up_early(stream: StreamResults) -> bool:
    buffer = stream.playout.buffer
    longest_ms = MOST_ADAPTIVE_MS if buffer == "adaptive" else buffer
    return 0 < stream.receiver.stream.repair_ms < longest_ms and stream.lost > 0


def slowdown_in_words(arms: Sequence[ArmResults]) -> str | None:
    ends = []
    for end in ("client", "server"):
        factors = sorted({arm.setup.slowdown(end) for arm in arms})
        if factors and factors[-1] > 1:
            span = " to ".join(dict.fromkeys(f"{each:g}" for each in (factors[0], factors[-1])))
            ends.append(f"{span} times as long at the {end}")
    if not ends:
        return None
    return (
        f"A slow device was modelled: sealing, opening and key agreement took {' and '.join(ends)} "
        "as they do on this host. Its other work was not slowed."
    )


def _overloads(arms: Sequence[ArmResults]) -> Iterator[str]:
    sides: dict[str, Callable[[TrialResults], bool]] = {
        "sender": lambda trial: any(stream.sender_saturated for stream in trial.streams),
        "receiver": lambda trial: any(stream.receiver_saturated for stream in trial.streams),
        "server": lambda trial: trial.forwarder_saturated,
    }
    for side, is_saturated in sides.items():
        if some := [arm for arm in arms if any(map(is_saturated, arm.trials))]:
            count = sum(map(is_saturated, _trials(some)))
            yield (
                f"{_named(some)} {_are(some)} saturated: the {side} could not keep up in "
                f"{_of(count, _trials(some))}, so the delay depends on the call's length."
            )
    if some := [arm for arm in arms if any(trial.is_host_bound for trial in arm.trials)]:
        count = sum(trial.is_host_bound for trial in _trials(some))
        yield (
            f"{_named(some)} overloaded the host in {_of(count, _trials(some))}: all parties share "
            "that host's cores, so part of the delay may be the testbed's own."
        )
    overfilled = grouped(
        (name, (arm, offered, rate))
        for arm in arms
        for trial in arm.trials
        for name, offered, rate in trial.overfilled_links()
    )
    for name, cases in overfilled.items():
        most = {arm.label: offered for arm, offered, _ in sorted(cases, key=lambda case: case[1])}
        yield (
            f"{_named([arm for arm, _, _ in cases])} offered {_kbps(most.values())}, headers "
            f"included, to {'an' if name == 'uplink' else 'a'} {name} of "
            f"{_kbps(rate for _, _, rate in cases)}. Delay and loss there depend on the link's "
            "queue and on the call's length."
        )


def _kbps(rates_bps: Iterable[float]) -> str:
    rates = sorted(rates_bps)
    ends = dict.fromkeys(plain(rate / 1000, decimals=1) for rate in (rates[0], rates[-1]))
    return f"{' to '.join(ends)} kbit/s"


def _named(arms: Sequence[ArmResults]) -> str:
    return listed_briefly(arm.label for arm in arms)


def _are(arms: Sequence[ArmResults]) -> str:
    return "are" if arms[1:] else "is"


def _trials(arms: Sequence[ArmResults]) -> list[TrialResults]:
    return [trial for arm in arms for trial in arm.trials]


def _of(count: int, trials: Sequence[TrialResults]) -> str:
    return f"{count} of {counted(len(trials), 'trial')}"


def _folder_notes(folders: Sequence[Folder]) -> Iterator[str]:
    for host in (h for f in folders for h in (f.manifest.server_host, f.manifest.client_host)):
        if host and (options := " ".join(host.java_options or ())):
            yield (
                "The JVM ran with options from the environment, which can change its times: "
                + options
            )
    if watched := [str(f.path) for f in folders if f.manifest.experiment.get("watch")]:
        where = f" in {listed(watched)}" if len(watched) < len(folders) else ""
        yield (
            f"--watch was on for some or all of the calls{where}. Its live page and the browser "
            "share the client's host, which can lengthen times."
        )
    for path in (folder.path for folder in folders if folder.manifest.experiment.get("keylog")):
        yield Bookkeeping(
            f"--keylog was on: each trial's {files.KEYS} in {path} opens its incoming media."
        )


def _stalls(arms: Sequence[ArmResults]) -> Iterator[str]:
    if not (some := [arm for arm in arms if arm.stalled]):
        return
    stalled = [trial for trial in _trials(some) if trial.stalled]
    who = dict.fromkeys(name for trial in stalled for name in trial.stalled_by_themselves)
    figures = "mean delay and jitter" if any(arm.streams for arm in some) else "times"
    if any(trial.has_speech for trial in stalled):
        figures = "mean delay, jitter and MOS"
    yield (
        f"{_named(some)} {_are(some)} stalled: in {_of(len(stalled), _trials(some))}, the "
        f"{' and the '.join(who)} stood still or ran late, by up to "
        f"{max(trial.stall_max_ms for trial in stalled):.0f} ms. That is in the {figures}, but "
        "comes from neither the link nor the cipher."
    )


def _arms_notes(arms: Sequence[ArmResults]) -> Iterator[str]:
    """Each kind once, for all the arms that it holds for."""
    yield from _overloads(arms)
    if some := [arm for arm in arms if any(stream.overflowed for stream in arm.streams)]:
        count = sum(stream.overflowed for arm in some for stream in arm.streams)
        yield (
            f"{_named(some)} overflowed the testbed's own buffers: {count:,} lost packets were not "
            "lost by the link. On Linux, a larger net.core.rmem_max helps with bursts."
        )
    yield from _stalls(arms)
    if some := [arm for arm in arms if _has_several_streams_one_way(arm)]:
        yield (
            f"{_named(some)} sent several RTP streams one way. The figures are of the largest, and "
            f"{files.STREAM_TABLE} has them all."
        )
    engines = grouped(((arm.setup.arm.engine, arm.setup.client_engine), arm) for arm in arms)
    for (server, client), some in engines.items():
        if server != client:
            yield (
                f"{_named(some)} sealed on the engine {server} and opened on {client}; the summary "
                "names the server's."
            )
    cut_off = (
        LeftOut(call.source.name, arm.label, call.source.record.cut_off or "too few parties stayed")
        for arm in arms
        for call in arm.cut_off
    )
    yield from on_trials("{} cut off by the link", cut_off)
    noted = (
        LeftOut(trial.source.name, arm.label, note)
        for arm in arms
        for trial in arm.trials
        for note in trial.notes
    )
    yield from on_trials("", noted)


def _has_several_streams_one_way(arm: ArmResults) -> bool:
    return any(route in arm.setup.topology.streams for route, _ in arm.other_streams)
