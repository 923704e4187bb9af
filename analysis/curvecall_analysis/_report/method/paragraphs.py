"""The method, in paragraphs that a paper can take as they are."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..._look.titles import call_words
from ..._metrics.experiment import ExperimentResults
from ..._metrics.formulas.playout import impairment_of
from ..._metrics.formulas.stalls import DISTURBANCE_IN_WORDS
from ..._metrics.notes import slowdown_in_words
from ..._stats.curve_order import curve_orders
from ..._stats.groups import Group
from ..._stats.sequential import CITATION
from ..._text import counted, format_bound, listed
from ...format.files import RECEIVED_FILMS
from ...format.manifest import Arm, Host, LinkRecord, Manifest, Quiet, Trial
from ...format.topology import Topology
from ..caveats import limits
from ..subject import subject_of
from . import browser, commands
from .algorithms import algorithms

_SHAPERS = {"netem": "Linux netem", "relay": "a user-space relay with seeded draws"}
_UNITS = {"audio": "packet of audio", "video": "frame of video"}
_TIMED_SOFTWARE = {"java": "", "bouncycastle": "Bouncy Castle "}

_SCORES = {
    "stoi": "STOI (Taal et al., 2011; pystoi)",
    "visqol": "ViSQOL in its speech mode (visqol-python, with the lattice model)",
}


def method(results: ExperimentResults, groups: Sequence[Group], tested: bool) -> list[str]:
    """`tested` says whether any comparison has an interval."""
    if not any(arm.trials for arm in results.arms):
        return []
    manifests = [folder.manifest for folder in results.folders]
    parts = _design(results, groups), algorithms(manifests), _calls(results, manifests)
    analysis = list(_analysis(results, tested))
    if tested and curve_orders(groups, results.sequential):
        analysis.append(
            "Curves were also put in order of their time, and each was compared with the one "
            "before it by the same kind of interval, corrected for all pairs of curves."
        )
    paragraphs = [" ".join(sentences) for sentences in (*parts, analysis)]
    said = " ".join(paragraphs)
    paragraphs.append(" ".join(each for each in limits(results, groups) if each not in said))
    return list(filter(None, paragraphs))


def units_of(results: ExperimentResults) -> list[str]:
    """What the typical figures are medians over."""
    kinds = {media.kind for _, media in results.media}
    return [unit for kind, unit in _UNITS.items() if kind in kinds]


def _design(results: ExperimentResults, groups: Sequence[Group]) -> Iterator[str]:
    manifests = [folder.manifest for folder in results.folders]
    version = listed(f"curvecall {m.versions.get('curvecall', '')}".strip() for m in manifests)
    arms = [member.results.setup.arm for group in groups for member in group.members]
    calls = listed(call_words(group.place).plural for group in groups)
    yield f"We measured {calls} over UDP with {version}."
    if ours := [arm for arm in arms if not arm.commands]:
        yield f"{subject_of(results).protected} {listed(map(protection_in_words, ours))}."
    if ours and (
        media := [
            f"{arm.media} as {record.codec.upper()} ({record.format})"
            for (_, record), arm in results.media.items()
        ]
    ):
        yield f"The calls carried {listed(media)}."
    yield from commands.design(arms)
    yield from browser.design(manifests)
    for who in dict.fromkeys(_speakers(g.setup.topology) for g in groups if g.is_forwarded):
        yield (
            f"{who} spoke, through a forwarding server and over a link of its own; all "
            "parties ran in one process."
        )
    if any(group.media.capture for group in groups):
        yield (
            "Captured streams were sent in the order of their sequence numbers, without "
            "duplicates, on the schedule of their RTP timestamps."
        )
    points = dict.fromkeys(group.point for group in groups if group.point)
    # One point stands for the others, whose links differ only in the swept value.
    shown = {(g.link_name, g.point.name if g.point else g.link): g for g in reversed(groups)}
    yield from dict.fromkeys(_link(g.link_name, g.link) for g in reversed(shown.values()))
    for quantity in dict.fromkeys(point.quantity for point in points):
        amounts = listed(p.amount if p.unit else p.number for p in points if p.quantity == quantity)
        yield f"We set the {quantity} to {amounts} in turn."
    if slowed := slowdown_in_words([m.results for group in groups for m in group.members]):
        yield slowed
    if any(arm.control for arm in arms):
        yield "As a control, the first configuration also ran a second time."
    if any(manifest.real_path for manifest in manifests):
        yield "The calls crossed a real network, which we did not control."


def _speakers(topology: Topology) -> str:
    if len(topology.speakers) == topology.parties:
        return "Every party"
    return f"Only {listed(map(topology.name_of, topology.speakers))}"


def protection_in_words(arm: Arm, with_engine: bool = True) -> str:
    if arm.commands:
        return arm.title or arm.suite
    if arm.in_browser:
        curve = f" on {arm.curve}" * arm.chosen_curve
        return f"{'no encryption' if arm.suite == 'none' else arm.suite}{curve} in a browser"
    if arm.library:
        return f"{arm.suite} ({arm.library_in_words})"
    if arm.curve == "none":
        return "no encryption" if arm.suite == "none" else arm.suite
    return f"{arm.suite} on {arm.curve}" + (f" ({arm.engine} engine)" if with_engine else "")


def _link(name: str, link: LinkRecord) -> str:
    if link.shaper == "none":
        return f"The link “{name}” was not shaped."
    down, up = (f"“{shape}”" if shape else "no shaping" for shape in (link.down, link.up))
    shapes = f"{down} each way" if down == up else f"{down} towards the client and {up} back"
    if link.recording:
        on_top = f" On top of it, the relay added {shapes}." if link.down or link.up else ""
        return (
            f"For the link “{name}”, a user-space relay replayed {link.recording.in_words} "
            f"The seed chose a stretch of it for each block, the same for all its calls.{on_top}"
        )
    named = "A link" if name == link.down else f"The link “{name}”"
    return f"{named} was emulated by {_SHAPERS[link.shaper]}, with {shapes}."


def _calls(results: ExperimentResults, manifests: list[Manifest]) -> Iterator[str]:
    trials = [trial for arm in results.arms for trial in arm.trials]
    every = {(m.created, t.id): t for m in manifests for t in m.trials}.values()
    counts = [arm.outcome.counted for arm in results.arms]
    seconds = [round(s.receiver.stream.seconds, 2) for trial in trials for s in trial.streams]
    calls = "call" if max(counts) == 1 else "calls"
    if seconds:
        yield f"Each configuration gave {_span(counts)} usable {calls} of {_span(seconds)} s."
    else:
        sizes = _span([trial.handshakes.count for trial in trials if trial.handshakes])
        yield f"Each configuration gave {_span(counts)} usable trials of {sizes} handshakes."
    if ruined := sum(arm.outcome.ruined for arm in results.arms):
        yield (
            f"We counted {counted(ruined, 'ruined call')}, in which a stream brought nothing, with "
            "100% loss and the worst score for that stream."
        )
    if results.left_out:
        yield f"We left out {counted(len(results.left_out), 'failed or damaged call')}."
    attempts = [old.state for trial in every for old in trial.earlier_attempts]
    if unfinished := sum(state not in ("stalled", "overlapped") for state in attempts):
        yield f"We set aside {counted(unfinished, 'unfinished call')} to run again."
    if overlapped := attempts.count("overlapped"):
        yield f"We ran {counted(overlapped, 'call')} again alone, as two calls' packets had met."
    if repeated := attempts.count("stalled"):
        yield (
            "All calls of a block were run again, at most twice and whatever their figures, if in "
            f"one of them {DISTURBANCE_IN_WORDS}. That repeated {counted(repeated, 'call')}."
        )
    if stalled := sum(bool(trial.stalled) for trial in trials):
        yield f"The figures include {counted(stalled, 'call')} with a stall of the host."
    if seeds := [str(m.seed) for m in manifests if m.written_by == "run"]:
        yield from _order([trial.source.record for trial in trials], listed(seeds))
        yield from dict.fromkeys(_quiet(trial.source.record.quiet) for trial in trials)
    yield from _our_ends(results)
    yield from dict.fromkeys(sentence for m in manifests for sentence in _hosts(m))
    if not any(trial.reads_two_clocks for trial in trials):
        yield "Both ends read the same monotonic clock."
    else:
        bound = format_bound(max(trial.clock_bound_ms for trial in trials))
        yield f"The clocks' offset was estimated from probes, to within {bound} ms."


def _our_ends(results: ExperimentResults) -> Iterator[str]:
    settings = [arm.setup.settings for arm in results.arms if arm.setup.arm.in_java]
    if not settings:
        return
    whose = "" if len(settings) == len(results.arms) else " of curvecall's own ends"
    if mtus := [str(each["mtu"]) for each in settings if "mtu" in each]:
        yield f"UDP payloads{whose} were limited to {listed(mtus)} bytes."
    warm = {bool(each["warmup"]) for each in settings}
    yield (
        f"Each process{whose} first warmed up on the measured code."
        if all(warm)
        else f"{'Some' if any(warm) else 'The'} processes did not warm up, so times include "
        "loading and compiling the code."
    )
    if any(each.get("precompute") for each in settings):
        yield "Ephemeral keys were prepared while the sender was idle."


def _order(trials: Sequence[Trial], seeds: str) -> Iterator[str]:
    together = sum(bool(trial.beside) for trial in trials)
    shared = any(trial.processes not in (None, trial.id) for trial in trials)
    yield (
        f"Calls ran {'' if together else 'one at a time '}between freshly started processes, in a "
        f"random order within each block of one repeat, medium and link (seed {seeds})."
    )
    if shared:
        yield (
            "A configuration kept its processes for the media and links of one repeat, but no two "
            "of its repeats shared one."
        )
    if together:
        yield (
            f"Of the calls, {together} ran beside others of their block, where the logs "
            "showed that their packets missed each other; their phases changed with each repeat."
        )


def _quiet(quiet: Quiet | None) -> str:
    if quiet and quiet.obstacle:
        return f"On this host, {quiet.what_was_lost}"
    if quiet and quiet.awake:
        return "Each end was pinned to a core, which a process at idle priority kept from sleeping."
    return "The ends were not pinned to cores, and idle cores were left to sleep."


def _span(values: Sequence[float]) -> str:
    return " to ".join(dict.fromkeys(f"{end:g}" for end in (min(values), max(values))))


def _hosts(manifest: Manifest) -> list[str]:
    ends: dict[str, Host | None] = (
        {"Sender and receiver": manifest.server_host}
        if manifest.server_host == manifest.client_host
        else {"The sender": manifest.server_host, "The receiver": manifest.client_host}
    )
    return [
        f"{end} ran on {host.cpu} with {counted(host.cores, 'core')} ({_software(host)})."
        for end, host in ends.items()
        if host
    ]


def _software(host: Host) -> str:
    """What a call's times depend on. The report's last part has every version."""
    timed = (name for name in _TIMED_SOFTWARE if name in host.versions)
    return "; ".join([host.system, *(_TIMED_SOFTWARE[n] + host.versions[n] for n in timed)])


def _analysis(results: ExperimentResults, tested: bool) -> Iterator[str]:
    ours = [arm for arm in results.arms if not arm.setup.arm.commands]
    yield from commands.figures(results.arms, _SCORES)
    if any(arm.streams for arm in ours):
        yield from _media_figures(replace(results, arms=ours))
        yield from browser.figures(ours)
    elif len(ours) == len(results.arms):
        yield (
            "A handshake's time runs from the first datagram of its key exchange until both ends "
            "have their keys, without the cookie that proves the caller's address. A handshake "
            "failed if it took over 10 s and two round trips."
        )
    if tested:
        yield from _statistics(results)
    else:
        yield "The figures are descriptive: no difference was tested."


def _media_figures(results: ExperimentResults) -> Iterator[str]:
    yield (
        "Delay runs from when the media clock wanted a packet sent until the receiver had checked "
        "and decrypted it; added delay leaves out the time on the network. "
        "A call's typical delay, added delay and jitter are the medians of its delays, added "
        f"delays and changes of delay (|D| of RFC 3550), over every {listed(units_of(results))}. "
        "Mean jitter is the call's mean |D|, which RFC 3550's J estimates."
    )
    results = replace(results, arms=[arm for arm in results.arms if arm.setup.arm.in_java])
    if not results.arms:
        return
    if results.playout_ms == "adaptive":
        yield (
            "A packet was late if it missed a modelled buffer that followed the target delay of "
            "libwebrtc's NetEq, without stretching the sound."
        )
    else:
        yield (
            f"A packet was late if its delay was over {results.playout_ms:g} ms above the least in "
            "its call."
        )
    if any(len(arm.by_route) > 1 for arm in results.arms):
        halved = ", and the E-model was given half the measured round trip as its delay"
        has_round_trip = any(arm.has_round_trip for arm in results.arms)
        yield f"A call's figure is the mean of its streams' figures{halved * has_round_trip}."
    media = [arm.setup.media for arm in results.arms]
    if scored := [codec.name for codec in map(impairment_of, media) if codec]:
        yield (
            f"R and MOS are estimates by the E-model of ITU-T G.107, for {listed(scored)}, with "
            "late packets taken as lost."
        )
    if outside := sum(arm.trials_outside_model for arm in results.arms):
        yield f"That model does not cover {counted(outside, 'call')} that we scored."
    records = [stream.sound for arm in results.arms for stream in arm.streams if stream.sound]
    if heard := [words for key, words in _SCORES.items() if any(key in r.scores for r in records)]:
        yield (
            "The sound was decoded without its late packets, with libopus's concealment and FEC "
            "for Opus and the concealment of Appendix I for G.711, and compared with its source by "
            f"{listed(heard)}."
        )
    if any(each.codec in RECEIVED_FILMS for each in media):
        yield (
            "A frame counted as shown if it and every frame that it depends on were complete by "
            "its turn."
        )
    if repaired := [each.codec for each in media if each.repair_ms]:
        yield (
            f"For {listed(repaired)}, the receiver asked for missing packets by generic NACK (RFC "
            "4585), and the sender sent the same bytes again. A repaired packet's delay ran from "
            "when it was first due."
        )
    if any(stream.ssim is not None for arm in results.arms for stream in arm.streams):
        yield "SSIM is FFmpeg's, between each picture of the source and the last frame shown."


def _statistics(results: ExperimentResults) -> Iterator[str]:
    ours = [arm for arm in results.arms if not arm.setup.arm.commands]
    shapers = (t.shaper for arm in ours for t in arm.trials if not t.forwarder)
    if any(arm.streams for arm in ours) and any(each and each.seeded for each in shapers):
        yield (
            "Where two arms' packets had the same sizes and fates, we also took an interval for "
            "typical delay and jitter from their packet-by-packet differences, widened it by how "
            "unevenly the cost fell, and report the narrower interval."
        )
    subject = subject_of(results)
    interval = "Student's t interval"
    if results.sequential:
        interval = f"confidence sequence ({CITATION}), which is valid whenever a run stops,"
        yield (
            f"We added repeats until the {subject.awaited} had verdicts with narrow intervals, or "
            "until a time limit was reached."
        )
    yield (
        f"{subject.replicated} was the unit of replication: each configuration was compared "
        f"with the first usable one on the same medium and link by a 95% {interval} on "
        "differences paired within blocks, Bonferroni-corrected for the number of comparisons on "
        "that metric, and not across metrics. "
        "We report a difference only if its interval excludes zero, and otherwise call two times "
        f"equivalent if it lies within ± {results.margin_ms:g} ms."
    )
