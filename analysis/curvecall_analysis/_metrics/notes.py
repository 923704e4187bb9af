"""Notes on trouble in the trials, such as a stall or saturation, a sentence or two each."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from .._text import counted, listed
from ..format import files
from ..format.folder import Folder
from ..format.settings import MOST_ADAPTIVE_MS
from .arm import ArmResults
from .stream import StreamResults
from .trial import TrialResults


def notes_on(arms: Sequence[ArmResults], folders: Sequence[Folder]) -> Iterator[str]:
    """The weightiest come first, as the report opens with only a few."""
    trials = [trial for arm in arms for trial in arm.trials]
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
    if swept := [arm for arm in arms if arm.setup.arm.point and arm.trials_outside_model]:
        yield (
            f"R and MOS are outside the E-model for {counted(len(swept), 'arm')} of the sweep, so "
            f"there they are a rough guide. trials_outside_model in {files.SUMMARY} says which."
        )
    for arm in (arm for arm in arms if not arm.setup.arm.point):
        if reasons := dict.fromkeys(reason for t in arm.trials for reason in t.outside_model):
            yield (
                f"The R and MOS of {arm.label} are outside the E-model in "
                f"{_of(arm.trials_outside_model, arm.trials)} ({'; '.join(reasons)}), so they are "
                "a rough guide."
            )
    in_sweep = Counter(old.reason for arm in arms if arm.setup.arm.point for old in arm.rerun)
    for reason, count in in_sweep.items():
        yield f"{counted(count, 'trial')} of the sweep ran again: {reason.rstrip('.')}."
    for old in (old for arm in arms if not arm.setup.arm.point for old in arm.rerun):
        yield f"Trial {old.name} ({old.arm}) was set aside to run again: {old.reason.rstrip('.')}."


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


def _arms_notes(arms: Sequence[ArmResults]) -> Iterator[str]:
    """A sweep overloads many of its points on purpose, so each arm has one note on that."""
    overloaded: dict[tuple[str, str], list[str]] = {}
    for arm in arms:
        overloads = dict(_overloads(arm))
        if point := arm.setup.arm.point:
            for what in overloads:
                name = arm.label.replace(f"/{point.key}", "")
                overloaded.setdefault((name, what), []).append(point.key)
        else:
            yield from overloads.values()
        yield from _arm_notes(arm)
    for (name, what), keys in overloaded.items():
        where = listed(keys) if len(keys) <= 3 else f"{len(keys)} points, {keys[0]} to {keys[-1]}"
        yield f"{name} {what} at {where}, so its delay there depends on the call's length."


def _overloads(arm: ArmResults) -> Iterator[tuple[str, str]]:
    """Each in a few words, and in a note."""
    label, trials = arm.label, arm.trials
    for side, count in (
        ("sender", sum(any(s.sender_saturated for s in t.streams) for t in trials)),
        ("receiver", sum(any(s.receiver_saturated for s in t.streams) for t in trials)),
        ("server", sum(trial.forwarder_saturated for trial in trials)),
    ):
        if count:
            yield (
                f"saturates its {side}",
                f"{label} is saturated: its {side} could not keep up in {_of(count, trials)}, "
                "so its delay depends on the call's length.",
            )
    if count := sum(trial.is_host_bound for trial in trials):
        yield (
            "overloads the host that all its parties share",
            f"{label} overloads the host in {_of(count, trials)}: all its parties share that "
            "host's cores, so part of its delay may be the testbed's own.",
        )
    overfilled = sorted(each for trial in trials for each in trial.overfilled_links())
    for name, offered, rate in {each[0]: each for each in overfilled}.values():
        yield (
            f"offers more than the {name} carries",
            f"{label} offers {offered / 1000:.1f} kbit/s, headers included, to "
            f"{'an' if name == 'uplink' else 'a'} {name} of {rate / 1000:g} kbit/s. Its delay and "
            "loss depend on the link's queue and on the call's length.",
        )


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
        yield f"--keylog was on: each trial's {files.KEYS} in {path} opens its incoming media."


def _arm_notes(arm: ArmResults) -> Iterator[str]:
    label, trials, setup = arm.label, arm.trials, arm.setup
    if overflowed := sum(stream.overflowed for stream in arm.streams):
        yield (
            f"{label} overflowed the testbed's own buffers: {overflowed} of its lost packets "
            "were not lost by the link. On Linux, a larger net.core.rmem_max helps with bursts."
        )
    if stalled := [trial for trial in trials if trial.stalled]:
        who = (trial.stalled_by_themselves for trial in stalled)
        names = " and the ".join(dict.fromkeys(name for each in who for name in each))
        figures = "mean delay and jitter" if arm.streams else "times"
        if any(trial.has_speech for trial in stalled):
            figures = "mean delay, jitter and MOS"
        yield (
            f"{label} is stalled: in {_of(len(stalled), trials)}, the {names} stood still or ran "
            f"late, by up to {max(trial.stall_max_ms for trial in stalled):.0f} ms. That is in its "
            f"{figures}, but comes from neither the link nor the cipher."
        )
    if any(route in setup.topology.streams for route, _ in arm.other_streams):
        yield (
            f"{label} sent several RTP streams one way. Its figures are of the largest, and "
            f"{files.STREAM_TABLE} has them all."
        )
    if setup.client_engine != setup.arm.engine:
        yield (
            f"{label} sealed on the engine {setup.arm.engine} and opened on "
            f"{setup.client_engine}; the summary names the server's."
        )
    for call in arm.cut_off:
        why = call.source.record.cut_off or "too few parties stayed"
        yield f"Trial {call.source.name} ({label}) was cut off by the link: {why.rstrip('.')}."
    for trial in trials:
        yield from (f"Trial {trial.source.name} ({label}): {note}." for note in trial.notes)
