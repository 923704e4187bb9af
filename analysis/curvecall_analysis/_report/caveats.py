"""The conditions that limit a group's verdicts: security, link, engines and clocks."""

import re
from collections.abc import Iterator, Sequence

from .._grouping import grouped
from .._look.titles import place_in_words, title_of
from .._metrics.experiment import ExperimentResults
from .._metrics.formulas.playout import impairment_of
from .._metrics.notes import Bookkeeping
from .._stats.groups import Group
from .._text import listed_briefly, one_line
from ..format.manifest import Host

MOST_NOTES = 300  # in a page

_MOST_IN_THE_METHOD = 6  # notes, which come with the weightiest first
# A paper's reader has neither the results folder nor the host.
_FOR_THE_USER = re.compile(r"(?<=\.) (?:[\w ]+\.csv says which|On Linux, .* helps with bursts)\.")


def limits(results: ExperimentResults, groups: Sequence[Group]) -> Iterator[str]:
    """The notes and caveats that bear on a run's figures, for the method's last paragraph."""
    notes = [note for note in results.notes if not isinstance(note, Bookkeeping)]
    for note in notes[:_MOST_IN_THE_METHOD]:
        for path in (folder.path for folder in results.folders if folder.path.is_absolute()):
            note = note.replace(str(path), path.name)
        yield _FOR_THE_USER.sub("", one_line(_with_names(note, groups)))
    yield from caveats_of(groups)


def _with_names(note: str, groups: Sequence[Group]) -> str:
    """In place of the arms' labels, which only the tables' files use."""
    several_places = len({group.place for group in groups}) > 1
    names: dict[str, str] = {}
    for group in groups:
        place = f" for {place_in_words(group)}" if several_places else ""
        point = f" at {group.point.amount}" if group.point else ""
        names |= {member.results.label: member.name + place + point for member in group.members}
    labels = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    return re.sub(labels, lambda found: names[found[0]], note)


def caveats_of(groups: Sequence[Group]) -> Iterator[str]:
    """Each once. Those that hold only in some places name them, and come last."""
    measured = [group for group in groups if group.measured]
    holds_for = grouped((caveat, group) for group in measured for caveat in caveats(group))
    yield from (caveat for caveat, own in holds_for.items() if len(own) == len(measured))
    for caveat, own in holds_for.items():
        if len(own) < len(measured):
            yield f"For {_places(own, measured)}: {caveat}"


def _places(some: Sequence[Group], every: Sequence[Group]) -> str:
    """A sweep's points are named only if some of them are left out."""
    partial = {group.place for group in every if group not in some}
    return listed_briefly(title_of(g) if g.place in partial else place_in_words(g) for g in some)


def caveats(group: Group) -> list[str]:
    return list(dict.fromkeys(_caveats(group))) if group.measured else []


def _caveats(group: Group) -> Iterator[str]:
    for arm in (member.results.setup.arm for member in group.measured):
        insecure = "Insecure, and run only by --allow-weak: " if arm.weak else ""
        yield from (f"{insecure}{warning}." for warning in arm.warnings)
    if group.baseline is not (first := group.members[0]) and len(group.measured) > 1:
        yield (
            f"The baseline is {group.baseline.name}, because the first arm, {first.name}, "
            "is ruined or overloaded, or has too few trials that pair with another's."
        )
    if recording := group.link.recording:
        yield f"The relay replayed {recording.in_words}"
    ours = group.in_java if group.in_java and group.in_java.measured else None
    if ours:
        yield from _media_sentences(ours) if ours.streams else _handshake_sentences(ours)
    if group.setup.arm.commands:
        yield (
            "Only the link saw the arms with commands. Their time to seal, to open and to play is "
            "unknown, and so is whether they encrypt. A packet that the link lost counts as lost "
            "even if the program sent it again."
        )
    if group.setup.arm.in_browser:
        yield (
            "A browser encodes as it goes, and chooses its own bit rate, repairs and buffer. Its "
            "delay begins once a frame is encoded, and includes the wait for its pacer. SRTP runs "
            "inside the browser, so its time is in lateness and queue, and not in seal and open."
        )
    if group.is_forwarded:
        yield (
            "All parties share one process and its host's cores. A stream crosses the speaker's "
            "uplink, the server and the listener's downlink, and all of that counts as network."
        )
    yield _shaper_sentence(group)
    yield from _engine_sentences(ours) if ours else ()
    if any(trial.reads_two_clocks for trial in group.trials):
        yield (
            "The two ends read different clocks. Each ± is the most by which the estimate of their "
            "offset can be wrong, not a confidence interval. Added delay and jitter do not use it."
        )


def _handshake_sentences(group: Group) -> Iterator[str]:
    if {member.results.setup.arm.in_band for member in group.measured} == {True, False}:
        yield (
            "DTLS doubles its wait each time that it sends a datagram again, and the testbed's own "
            "handshake does not. So under heavy loss, these arms compare timers as well as sizes."
        )


def _media_sentences(group: Group) -> Iterator[str]:
    media = group.media
    if capture := media.capture:
        flaws = capture.flaws_in_words or "none is missing, repeated or out of order"
        yield f"{group.media_name} is a captured stream of {capture.packets:,} packets; {flaws}."
        if capture.missing:
            yield "Packets that a capture lacks do not count as lost."
        if capture.srtp:
            yield (
                "That stream was already SRTP, so zeros were sent in its sizes, which include its "
                "tags. Nothing can be played."
            )
    if capture and capture.changes_codec:
        yield "There is no MOS, as the stream changes its codec during the call."
    elif media.kind == "audio" and not impairment_of(media):
        yield f"There is no MOS, as we have no published values of the E-model for {media.codec}."
    if media.kind == "audio" and not group.setup.scores:
        yield "There is no STOI, as these results have no copy of what was spoken."
    if media.dtx:
        yield "With DTX, few packets are sent in a pause. Those left out do not count as lost."
    frames = [stream.frames for stream in group.streams]
    if any(each and each.is_key is not None for each in frames):
        lost = "A packet that repair does not bring" if media.repair_ms else "Any lost packet"
        yield (
            f"{lost} freezes the picture until the next key frame. The film was encoded before "
            "the call, so no key frame is asked for, and no congestion control lowers its rate."
        )
    first = frames[0]
    if first and first.pictures < first.sent:
        yield (
            f"Of a call's {first.sent:,} frames, {first.sent - first.pictures:,} could not be "
            "shown on any link: they are hidden, or depend on packets that the capture lacks. "
            "They are sent, but count as neither shown nor frozen."
        )
    elif first and first.shown is None:
        yield "It is not known what these frames depend on, so shown frames and freezes are blank."
    if first and first.key_frames == 1 and group.streams[0].receiver.stream.replay:
        yield (
            "A call has only one key frame, so a loss freezes all the rest. If the stream heals "
            "itself by intra refresh, a real viewer would be better off."
        )
    if group.seals_frames:
        yield (
            "With unit=frame, a packet waits for the rest of its frame, which counts as queueing, "
            "and a frame's cost is spread over its packets. So compare the figures for frames."
        )


def _shaper_sentence(group: Group) -> str:
    if any(member.results.setup.real_path for member in group.measured):
        added = "no shaper" if group.link.shaper == "none" else "the relay's link on top of it"
        return (
            f"The calls crossed a real network, with {added}. That path differs from call to "
            "call, so some of any difference between arms is chance."
        )
    if group.link.shaper == "none":
        return "No shaper ran on this link."
    ran = "The relay shaped this link" if group.link.shaper == "relay" else "netem shaped this link"
    if len(group.measured) == 1:
        return f"{ran}."
    if group.link.shaper == "netem" and not _share_seeds(group):
        return (
            f"{ran}. The arms did not get the same trace: here netem drew each call's delays and "
            "losses afresh, so some of any difference between them is chance."
        )
    if group.trials[0].client.calls > 1 and not group.setup.arm.in_browser:
        each = "party" if group.streams else "handshake"
        return f"{ran}, and gave each {each} a link of its own, with the same draws in every arm."
    if _share_seeds(group) and not group.streams:
        return f"{ran} with one seed for each block."
    if _share_seeds(group) and group.link.recording:
        return "Within a block, every arm met the same stretch of the recording."
    if (
        _share_seeds(group)
        and not group.setup.arm.commands
        and not all(map(group.met_the_same_fates, group.candidates))
    ):
        return (
            f"{ran} with one seed for each block. But the arms cut their frames into different "
            "numbers of packets, so a frame did not meet the same fate in each."
        )
    if _share_seeds(group):
        return (
            f"{ran}, and gave the arms the same trace: within a block, the nth media packet of "
            "each arm met the same fate."
        )
    return (
        f"{ran}, but the trials counted here are not known to have had the same traces in every "
        "arm, so some of any difference between them may be chance."
    )


def _share_seeds(group: Group) -> bool:
    """A failed trial, or shards with different seeds, leave an arm with traces of its own."""
    arms = [member.results.trials for member in group.measured]
    seeds = {tuple(sorted(trial.source.record.link_seed for trial in trials)) for trials in arms}
    seeded = all(trial.shaper and trial.shaper.seeded for trials in arms for trial in trials)
    return seeded and len(seeds) == 1


def _native_path(host: Host | None) -> str:
    return (host and host.native_path) or "unknown"


def _native_sentences(group: Group) -> Iterator[str]:
    arms = [member.results for member in group.measured]
    setups = [arm.setup for arm in arms]
    sealed = {_native_path(s.server) for s in setups if s.arm.engine == "native"}
    opened = {_native_path(s.client) for s in setups if s.client_engine == "native"}
    ends = {"server": " or ".join(sorted(sealed)), "client": " or ".join(sorted(opened))}
    paths = [f"its {path} path at the {end}" for end, path in ends.items() if path]
    if paths:
        taken = f"its {ends['server']} path" if sealed == opened else " and ".join(paths)
        yield f"The native engine took {taken}."
    if batched := [arm.label for arm in arms if any(s.batched for s in arm.streams)]:
        yield (
            f"Some packets of {', '.join(batched)} were sealed or opened in batches. In the parts "
            "of the delay, each packet's time runs from the start of its batch. The cost per "
            "packet counts a batch only once."
        )


def _engine_sentences(group: Group) -> Iterator[str]:
    setups = [member.results.setup for member in group.measured]
    pairs = {(setup.arm.engine, setup.client_engine) for setup in setups} - {("none", "none")}
    engines = sorted({engine for pair in pairs for engine in pair})
    timing = {s.arm.engine: s.arm.constant_time for s in setups if s.arm.constant_time is not None}
    own_code = {s.arm.suite: s.arm.library_in_words for s in setups if s.arm.library}
    if timing:
        named = (
            f"{name} ({'' if steady else 'not '}constant-time)" for name, steady in timing.items()
        )
        others = " of the arms with a chosen curve" if own_code else ""
        yield f"Curve arithmetic{others}: {', '.join(named)}."
    yield from _native_sentences(group)
    for suite, what in own_code.items():
        yield f"{suite} ran {what}, whichever curve and engine were chosen."
    sending = [member.results for member in group.measured if member.results.packets_sent]
    if timing and any(arm.setup.settings["precompute"] for arm in sending):
        shares = ", ".join(
            f"{arm.label} {arm.precomputed / arm.packets_sent:.0%}" for arm in sending
        )
        yield (
            "Seal times and delays leave out the work of a key that was "
            f"prepared while the sender was idle. Packets that had one: {shares}."
        )
    if not all(setup.settings["warmup"] for setup in setups):
        yield (
            "Without a warm-up, the times include loading and compiling the code, and are far "
            "above those of a running system."
        )
    if len(pairs) > 1:
        yield (
            f"These arms ran on different engines ({', '.join(engines)}). Arms on different "
            "engines compare implementations, not curves."
        )
    if "generic" in engines:
        both = {"EW256357", "P-256"} <= {setup.arm.curve for setup in setups}
        favoured = "EW256357 over P-256" if both else "curves on such primes"
        yield (
            "The generic engine is Bouncy Castle's general-purpose code. It has a quicker "
            f"reduction for primes just under a power of two, which favours {favoured}."
        )
