"""Every metric, declared once. Its columns, verdicts and places in the tables follow from here.

Users' scripts rely on the names and order of the CSV columns: add a metric at the end of METRICS,
give it a meaning, and never rename it. A place is any number, so 2.5 goes between 2 and 3.
In the lambdas, `s` is a stream's results, `t` is a trial's and `a` is an arm's.
"""

import math
from collections.abc import Callable
from functools import cache

import numpy as np

from .._arrays import Floats, Ints, mean_or_none
from .._read.setup import ArmSetup
from ..format.files import RECEIVED_FILMS
from ..format.listening import WORST_SCORES
from ..format.observed import ObservedStream
from .arm import ArmResults
from .focus import focus_of
from .formulas.playout import NOTABLE_MOS, impairment_of
from .metric import (
    OF_ARRIVALS,
    OF_COSTS,
    OF_HANDSHAKES,
    OF_THE_ENDS,
    Cell,
    Compared,
    Metric,
    OfStream,
    Role,
    TableName,
    Terminal,
    Unit,
    Value,
    Worse,
    at_worst,
    call_mean,
    call_total,
    handshake_percentile,
    highest,
    mean,
    of_handshakes,
    of_setup,
    over_streams,
    packet_mean,
    percentile,
    share_of_sent,
    total,
    typical,
    whole_sum,
)
from .outcome import Trouble
from .stream import StreamResults
from .trial import TrialResults

PERCENT = Unit("%", 2, scale=(0, 100))
MS = Unit("ms", 3, per_ms=1)
COARSE_MS = Unit("ms", 1, per_ms=1)
ONE_WAY_MS = Unit("ms", 3, per_ms=1, one_way=True)
US = Unit("µs", 1, per_ms=1000)
KBPS = Unit("kbit/s", 1)
OF_A_CORE = Unit("% of a core", 1)

SLOWER = Worse("higher")
MORE_FAILURES = Worse("higher", by=0.5)  # in percentage points
MORE_BITS = Worse("higher", by_share=0.01)  # an encoder's output differs a little between runs
MORE_CPU = Worse("higher", by=1, by_share=0.25)  # it drifts with the host's speed
MORE_MEMORY = Worse("higher", by=1, by_share=0.1)
ONE_MORE = Worse("higher", by=0.5)  # of a mean of whole numbers
LOWER_MOS = Worse("lower", by=NOTABLE_MOS)
LOWER_LIKENESS = Worse("lower", by=0.01)  # on a scale from 0 to 1


def _is_video(setup: ArmSetup) -> bool:
    return setup.media.kind == "video"


def _has_key_frames(setup: ArmSetup) -> bool:
    return setup.media.codec in RECEIVED_FILMS


def _is_speech(setup: ArmSetup) -> bool:
    return impairment_of(setup.media) is not None


def _is_shaped(setup: ArmSetup) -> bool:
    return setup.link.shaper != "none"


def _is_repaired(setup: ArmSetup) -> bool:
    return _repair_of(setup) == "nack"


def _repair_of(setup: ArmSetup) -> str | None:
    if setup.arm.commands:
        return None
    if setup.arm.in_browser:
        return "nack" if _is_video(setup) else "none"
    return "nack" if setup.media.repair_ms else "none"


def _endpoint_of(setup: ArmSetup) -> str:
    return "command" if setup.arm.commands else setup.arm.endpoint


def _has_commands(setup: ArmSetup) -> bool:
    return bool(setup.arm.commands)


def _payload_type(arm: ArmResults) -> int | None:
    types = {stream.observed.payload_type for stream in arm.streams if stream.observed}
    return types.pop() if len(types) == 1 else None


def _first_media(figure: Callable[[ObservedStream], float]) -> Value:
    """A two-way call is up once its later stream has begun."""

    def of_trial(trial: TrialResults) -> float | None:
        return max((figure(each.observed) for each in trial.streams if each.observed), default=None)

    return call_mean(of_trial)._replace(in_streams=True)


def _usage(end: str, place: int, key: str, name: str, unit: Unit, worse: Worse) -> Metric:
    def figure(trial: TrialResults) -> float | None:
        health = trial.server_health if end == "server" else trial.client.health
        return getattr(health, key, None) if _has_commands(trial.setup) else None

    return Metric(
        f"{end}_command_{key}",
        call_mean(figure),
        {"commands": (place, f"{end.capitalize()}'s {name}")},
        unit,
        only_for=_has_commands,
        spoiled_by=OF_COSTS,
        worse=worse,
        from_outside=Role(Compared(0.8 + place / 100, f"{end}'s {name}")),
        meaning="The CPU time and peak memory of a command and all that it started.",
    )


def _is_tampered(setup: ArmSetup) -> bool:
    return bool(setup.tamper)


def _tail_delay_ms(stream: StreamResults) -> float | None:
    delays_ms = stream.unit_delay.values_ms
    return float(np.percentile(delays_ms, 99)) if len(delays_ms) else None


def _frames_shown(stream: StreamResults) -> int | None:
    return stream.shown_and_pictures[0] if stream.shown_and_pictures else None


def _frames_frozen(stream: StreamResults) -> int | None:
    counts = stream.shown_and_pictures
    return counts[1] - counts[0] if counts else None


def _of_freezes(figure: Callable[[Floats], float]) -> OfStream:
    return lambda stream: None if (ms := stream.freezes_ms) is None else figure(ms)


def _of_browser(field: str) -> OfStream:
    return lambda stream: getattr(stream.browser, field, None)


def _in_browser(kind: str | None = None) -> Callable[[ArmSetup], bool]:
    return lambda setup: setup.arm.in_browser and kind in (None, setup.media.kind)


def _count(packets: Ints | None) -> int | None:
    return None if packets is None else len(packets)


def _longest_burst(arm: ArmResults) -> int | None:
    return int(arm.loss_bursts.max(initial=0)) if arm.streams else None


def _gc_ms(trial: TrialResults) -> float:
    return sum(each.gc_ms for each in (trial.server_health, trial.client.health) if each)


def _is_outside_model(trial: TrialResults) -> bool | None:
    return bool(trial.outside_model) if trial.has_speech else None


def _worst_stream(arm: ArmResults) -> tuple[str | None, Cell]:
    """The name and typical delay of the slowest. One that never arrived is worse still."""
    streams = [
        (arm.setup.topology.name_of_route(route), figure_of(alone, "typical_delay_ms"))
        for route, alone in arm.by_route.items()
    ]
    return max(streams, key=lambda s: math.inf if s[1] is None else s[1], default=(None, None))


def _one_handshake_pct(trial: TrialResults) -> float:
    return 100 / trial.handshakes.count if trial.handshakes else 0


def _misrouted(trial: TrialResults) -> int | None:
    forwarder = trial.forwarder
    return forwarder.packets_rejected + trial.client.misrouted if forwarder else None


def _adapted(stream: StreamResults) -> bool:
    return stream.playout.buffer == "adaptive" and not stream.ruin


def _sound_score(key: str, name: str, unit: Unit, place: int, worse: Worse) -> Metric:
    def score(stream: StreamResults) -> float | None:
        return stream.sound.scores.get(key) if stream.sound else None

    return Metric(
        key,
        at_worst(WORST_SCORES[key], mean(score)),
        {"sound": (place, name), "streams": (6 + place / 10, name)},
        unit,
        Compared(13 + place / 10, name, "points", link_noise=True),
        Terminal(6 + place / 100, name, unit.decimals, lambda a: figure_of(a, key) is not None),
        only_for=lambda setup: key in setup.scores,
        worse=worse,
        from_outside=True,
        meaning="Scores of the sound that was played, from 0 to 1 and from 1 to 5.",
    )


class _Shared:
    """The meanings that several columns have in common."""

    ARM = "The arm's settings, or `none` where its suite has no such thing."
    NOT_COUNTED = "Trials that were left out, and attempts that were set aside to run again."
    PLANNED = "Trials that were planned, and those of them that the link ruined."
    PACKETS = "Media packets sent, and distinct ones opened."
    DELAY = (
        "The mean, median and 99th percentile of the time from when a packet was due until it was "
        "open."
    )
    JITTER = "Mean jitter, from the moments at which packets had been opened. The two are equal."
    CIPHER = "Mean time to seal and to open a packet."
    RATES = (
        "One stream's packets and UDP payload for each second of media. The bit rate includes "
        "repair."
    )
    OTHER_JITTER = "Jitter at arrival, and of the network delay alone."
    FRAME_TIMES = "Mean delay and jitter of complete video frames."
    FRAMES = "Video frames that were sent, wholly opened, shown, and not shown."
    DISORDER = "Further copies of opened packets, and packets opened after a later one."
    DROPS = "The shaper's drops, control packets included, and those that a full queue caused."
    WAITS = "A packet's mean wait to be sealed, and to be opened."
    VARIATION = "The 99th percentiles of PDV and of absolute IPDV."
    BURSTS = "The number of runs of lost packets, and their mean and longest length."
    E_MODEL = "The E-model's estimates of quality, for G.711 and G.729."
    FREEZES = "The number of freezes, and a trial's mean time frozen."
    CPU = "Each end's CPU time for a packet."
    STALL = "Whether the host stopped one of our processes, and the longest stop."
    MODEL = "Trials outside the E-model's ranges."
    TYPICAL = (
        "Each trial's median over its audio packets or video frames, averaged over the trials."
    )
    STALLS = "A trial's mean time stalled, and all the packets that stalls touched."
    SWEEP = "What a sweep varies, and its value here."
    SLOWDOWN = "Each end's modelled slowdown."
    KEY_FRAMES = "Mean delay of complete key frames, and of the others."
    CALL = "`one-way`, `two-way`, `conference` or `setup-only`, and the number of parties."
    WORST = "The stream with the longest typical delay, and that delay."
    LINKS = "The bit rate that one party sends, and that is sent to it."
    CORE = "The share of a core that one party took, and the server."
    HANDSHAKES = "Handshakes begun, and the share that failed."
    HANDSHAKE_TIME = "Each trial's mean, median and 95th percentile of handshake time, averaged."
    EXCHANGE = "What one handshake takes, from both ends."
    OWN_STEPS = "The testbed's own steps before and after the handshake."
    TAMPERED = "Packets altered and delivered, and those of them that opened."
    REPAIRS = "Packets sent again, and lost ones that arrived that way."
    FIRST_MEDIA = (
        "With commands, the time and the payload from the first datagram until the first media."
    )


METRICS = [
    Metric("arm", of_setup("str", lambda a: a.label), meaning="The arm's unique name."),
    Metric("curve", of_setup("str", lambda a: a.setup.arm.curve), meaning=_Shared.ARM),
    Metric("suite", of_setup("str", lambda a: a.setup.arm.suite), meaning=_Shared.ARM),
    Metric("engine", of_setup("str", lambda a: a.setup.arm.engine), meaning=_Shared.ARM),
    Metric("media", of_setup("str", lambda a: a.setup.arm.media), meaning=_Shared.ARM),
    Metric("link", of_setup("str", lambda a: a.setup.arm.link), meaning=_Shared.ARM),
    Metric("trials", of_setup("Int64", lambda a: a.outcome.counted),
        {"summary": (1, "Trials"), "handshakes": (0, "Trials")},
        terminal=Terminal(1, "trials", 0), meaning="Trials that count, ruined ones included."),
    Metric("packets_sent", total(lambda s: len(s.sent.seq)),
        {"packets": (1, "Sent"), "wire": (4, "Packets")}, spoiled_by=OF_COSTS, from_outside=True,
        meaning=_Shared.PACKETS),
    Metric("packets_received", total(lambda s: len(s.opened.seq)), {"packets": (5, "Opened")},
        from_outside=True, meaning=_Shared.PACKETS),
    Metric("loss_pct", at_worst(100, share_of_sent(lambda s: s.lost)),
        {"summary": (7, "Loss"), "streams": (5, "Loss"), "speech": (1, "Lost"),
            "repair": (2, "Still lost"), "wire": (3, "Loss")}, PERCENT,
        Compared(10, "loss", "percentage points", link_noise=True), Terminal(6, "loss"),
        worse=MORE_FAILURES,
        from_outside=Role(
            Compared(0.3, "loss", "percentage points", link_noise=True),
            Terminal(6, "loss")), meaning="Packets lost and not repaired."),
    Metric("rejected", total(lambda s: len(s.rejected_seq)),
        {"packets": (8, "Rejected"), "tampering": (2, "Rejected")}, spoiled_by=OF_ARRIVALS,
        meaning="Datagrams that failed their check."),
    Metric("delay_mean_ms", packet_mean(lambda s: s.opened.delay_ms),
        {"summary": (2, "Mean delay"), "streams": (2, "Mean delay"), "parts": (6, "= Mean delay")},
        ONE_WAY_MS,
        Compared(1, "mean delay", headline=True, adds_to_delay=True, link_noise=True),
        Terminal(2, "mean delay"), worse=SLOWER, meaning=_Shared.DELAY),
    Metric("delay_p50_ms", percentile(50, lambda s: s.opened.delay_ms),
        {"summary": (3, "Median delay")}, ONE_WAY_MS, meaning=_Shared.DELAY),
    Metric("delay_p99_ms", percentile(99, lambda s: s.opened.delay_ms),
        {"summary": (4, "99th percentile")}, ONE_WAY_MS, meaning=_Shared.DELAY),
    Metric("added_delay_ms", packet_mean(lambda s: s.opened.added_delay_ms),
        {"summary": (5, "Mean added delay")}, MS,
        Compared(2, "mean added delay", headline=True, adds_to_delay=True),
        Terminal(4, "mean added delay"), spoiled_by=OF_THE_ENDS, worse=SLOWER,
        meaning="Mean delay less the time on the network."),
    Metric("paper_delay_ms", packet_mean(lambda s: s.opened.paper_delay_ms),
        {"parts": (7, "Paper delay")}, ONE_WAY_MS,
        Compared(6, "paper delay", adds_to_delay=True, link_noise=True), worse=SLOWER,
        meaning="The mean of seal, network and open time together."),
    Metric("jitter_ms", packet_mean(lambda s: s.transit_changes_ms),
        {"summary": (6, "Mean jitter"), "streams": (4, "Mean jitter"),
            "jitter": (1, "Mean jitter")}, MS,
        Compared(4, "mean jitter", headline=True, link_noise=True), Terminal(5, "mean jitter", 3),
        has_link_jitter=True, worse=SLOWER, meaning=_Shared.JITTER),
    Metric("seal_mean_us", mean(lambda s: s.seal_mean_us),
        {"cost": (1, "Seal time")}, US, Compared(7, "seal time", adds_to_delay=True),
        spoiled_by=OF_COSTS, worse=SLOWER, times_cipher=True, meaning=_Shared.CIPHER),
    Metric("open_mean_us", mean(lambda s: s.open_mean_us),
        {"cost": (2, "Open time")}, US, Compared(8, "open time", adds_to_delay=True),
        spoiled_by=OF_COSTS, worse=SLOWER, times_cipher=True, meaning=_Shared.CIPHER),
    Metric("overhead_bytes", mean(lambda s: s.overhead_bytes),
        {"cost": (3, "Overhead")}, Unit("bytes", 1), Compared(11, "overhead"), spoiled_by=OF_COSTS,
        worse=ONE_MORE, meaning="Mean bytes that the suite adds to a packet."),
    Metric("packets_per_s", mean(lambda s: s.rates.packets_per_s),
        {"cost": (4, "Packets")}, Unit("per s", 1), spoiled_by=OF_COSTS, from_outside=True,
        meaning=_Shared.RATES),
    Metric("wire_kbps", mean(lambda s: s.rates.wire_kbps),
        {"cost": (6, "Bit rate"), "wire": (6, "Bit rate")}, KBPS,
        Compared(12, "bit rate"), spoiled_by=OF_COSTS,
        worse=MORE_BITS,
        from_outside=Role(Compared(0.5, "bit rate"), Terminal(6.05, "bit rate", 1)),
        meaning=_Shared.RATES),
    Metric("arrival_jitter_ms", mean(lambda s: s.arrival_jitter_ms),
        {"jitter": (2, "Arrival jitter")}, MS, has_link_jitter=True,
        worse=SLOWER,
        from_outside=Role(Compared(0.9, "arrival jitter", link_noise=True)),
        meaning=_Shared.OTHER_JITTER),
    Metric("jitter_mad_ms", packet_mean(lambda s: s.transit_changes_ms), unit=MS,
        has_link_jitter=True, meaning=_Shared.JITTER),
    Metric("link_jitter_ms",
        packet_mean(lambda s: s.link_transit_changes_ms),
        {"jitter": (3, "Link jitter"), "wire": (2, "Link jitter")}, MS, has_link_jitter=True,
        worse=SLOWER, from_outside=Role(
            Compared(0.2, "link jitter", headline=True, leads=True, link_noise=True),
            Terminal(5.1, "link jitter", 3)), meaning=_Shared.OTHER_JITTER),
    Metric("network_mean_ms", packet_mean(lambda s: s.opened.network_ms),
        {"parts": (3, "Network delay"), "wire": (1, "Network delay")}, ONE_WAY_MS,
        worse=SLOWER, from_outside=Role(
            Compared(0.1, "network delay", headline=True, leads=True, link_noise=True),
            Terminal(4.5, "network delay")),
        meaning="Mean time from the end of sealing to arrival."),
    Metric("frame_delay_mean_ms", packet_mean(lambda s: s.frames and s.frames.delay.values_ms),
        {"frames": (6, "Mean frame delay")}, ONE_WAY_MS,
        Compared(3, "mean frame delay", headline=True, adds_to_delay=True, link_noise=True),
        only_for=_is_video, worse=SLOWER, meaning=_Shared.FRAME_TIMES),
    Metric("frame_jitter_ms",
        packet_mean(lambda s: s.frames and s.frames.transit_changes.values_ms),
        {"frames": (7, "Frame jitter")}, MS, Compared(5, "frame jitter", link_noise=True),
        only_for=_is_video, has_link_jitter=True, worse=SLOWER, meaning=_Shared.FRAME_TIMES),
    Metric("frames_sent", total(lambda s: s.frames and s.frames.sent),
        {"frames": (1, "Frames sent")}, only_for=_is_video, spoiled_by=OF_COSTS,
        meaning=_Shared.FRAMES),
    Metric("frames_complete", total(lambda s: s.frames and s.frames.complete),
        {"frames": (2, "Complete")}, only_for=_is_video, meaning=_Shared.FRAMES),
    Metric("duplicates", total(lambda s: s.duplicates), {"packets": (7, "Duplicate")},
        from_outside=True, meaning=_Shared.DISORDER),
    Metric("reordered", total(lambda s: s.reordered), {"packets": (6, "Reordered")},
        from_outside=True, meaning=_Shared.DISORDER),
    Metric("strangers", call_total(lambda t: t.client.strangers), {"packets": (9, "Strangers")},
        spoiled_by=OF_COSTS, in_browser=False,
        meaning="Datagrams from an address other than the server's."),
    Metric("trials_failed", of_setup("Int64", lambda a: len(a.left_out)),
        meaning=_Shared.NOT_COUNTED),
    Metric("saturated",
        Value("boolean", lambda a: a.saturated, lambda t: t.saturated, in_streams=True),
        meaning="Whether an end could not keep up in some trial."),
    Metric("shaper", of_setup("str", lambda a: a.setup.link.shaper),
        meaning="`netem`, `relay` or `none`."),
    Metric("shaper_dropped", call_total(lambda t: whole_sum(c.dropped for c in t.link_counts)),
        {"loss": (4, "Shaper drops")}, only_for=_is_shaped, from_outside=True,
        meaning=_Shared.DROPS),
    Metric("queue_dropped",
        call_total(lambda t: whole_sum(c.queue_dropped for c in t.link_counts)),
        {"loss": (5, "Of those, queue full")}, only_for=_is_shaped, from_outside=True,
        meaning=_Shared.DROPS),
    Metric("clock_bound_ms", highest(lambda t: t.clock_bound_ms)._replace(in_streams=True),
        unit=Unit("± ms"), terminal=Terminal(7, "clock", only_if=lambda a: a.clock_bound_ms),
        spoiled_by=OF_COSTS,
        meaning="The largest error that two hosts' clocks can put into a one-way time."),
    Metric("overflowed", total(lambda s: s.overflowed),
        {"loss": (6, "Testbed overflow"), "health": (6, "Socket and queue drops")},
        meaning="Datagrams that the testbed's own full buffers dropped. They count as lost."),
    Metric("constant_time", of_setup("boolean", lambda a: a.setup.arm.constant_time),
        meaning="Whether the engine's arithmetic is constant-time."),
    Metric("packets_precomputed", total(lambda s: s.sender.packets_precomputed),
        spoiled_by=OF_COSTS, in_browser=False, meaning="Packets sealed with a prepared key."),
    Metric("real_path", of_setup("boolean", lambda a: a.setup.real_path),
        meaning="Whether the calls crossed a real network."),
    Metric("setup_ms", call_mean(lambda t: t.setup_ms),
        {"summary": (9, "Call set-up")}, COARSE_MS, Compared(9, "call set-up time"),
        spoiled_by=OF_HANDSHAKES, worse=SLOWER,
        meaning="Mean time from the first hello, or DTLS datagram, until both ends have keys. "
            "Compare unlike suites by `handshake_ms`."),
    Metric("weak", of_setup("boolean", lambda a: a.setup.arm.weak),
        meaning="Whether the arm needed `--allow-weak`."),
    Metric("lateness_mean_ms", packet_mean(lambda s: s.opened.lateness_ms),
        {"parts": (1, "Lateness")}, MS, spoiled_by=OF_THE_ENDS, meaning=_Shared.WAITS),
    Metric("queue_mean_ms", packet_mean(lambda s: s.opened.queue_ms), {"parts": (4, "Queue")}, MS,
        spoiled_by=OF_THE_ENDS, meaning=_Shared.WAITS),
    Metric("pdv_p99_ms", percentile(99, lambda s: s.pdv.values_ms),
        {"jitter": (6, "PDV, 99th percentile")}, MS, from_outside=True, meaning=_Shared.VARIATION),
    Metric("ipdv_p99_ms", percentile(99, lambda s: np.abs(s.ipdv.values_ms)),
        {"jitter": (5, "IPDV, 99th percentile")}, MS, from_outside=True, meaning=_Shared.VARIATION),
    Metric("late", total(lambda s: s.late), {"packets": (3, "+ Late")}, in_browser=False,
        meaning="Opened packets that missed the playout buffer."),
    Metric("loss_bursts", total(lambda s: len(s.loss_bursts)), {"loss": (1, "Bursts")},
        from_outside=True, meaning=_Shared.BURSTS),
    Metric("loss_burst_mean",
        Value("Float64", lambda a: mean_or_none(a.loss_bursts), in_streams=True),
        {"loss": (2, "Mean burst")}, Unit("packets", 2), blank_means=0, from_outside=True,
        meaning=_Shared.BURSTS),
    Metric("loss_burst_max", Value("Int64", _longest_burst, in_streams=True),
        {"loss": (3, "Longest")}, Unit("packets"), from_outside=True, meaning=_Shared.BURSTS),
    Metric("r_factor", at_worst(0, mean(lambda s: s.speech and s.speech.r_factor)),
        {"speech": (3, "Estimated R")}, Unit("0 to 100", 1, scale=(0, 100)), only_for=_is_speech,
        in_browser=False, meaning=_Shared.E_MODEL),
    Metric("mos", at_worst(1, mean(lambda s: s.speech and s.speech.mos)),
        {"speech": (4, "Estimated MOS"), "streams": (6, "Estimated MOS")},
        Unit("1 to 4.5", 2, scale=(1, 4.5)),
        Compared(13, "estimated MOS", "points", link_noise=True, from_e_model=True),
        only_for=_is_speech, worse=LOWER_MOS, in_browser=False, meaning=_Shared.E_MODEL),
    Metric("frames_shown", total(_frames_shown), {"frames": (3, "Shown")},
        only_for=_is_video, meaning=_Shared.FRAMES),
    Metric("freezes", total(_of_freezes(len)),
        {"frames": (4, "Freezes")}, only_for=_is_video, meaning=_Shared.FREEZES),
    Metric("frozen_ms", mean(_of_freezes(lambda ms: float(ms.sum()))),
        {"frames": (5, "Frozen in a call")}, Unit("ms"), only_for=_is_video,
        meaning=_Shared.FREEZES),
    Metric("payload_kbps", mean(lambda s: s.rates.payload_kbps),
        {"cost": (5, "Payload")}, KBPS, spoiled_by=OF_COSTS, meaning="The media's own bit rate."),
    Metric("timer_error_p99_ms", percentile(99, lambda s: s.timer_error_ms),
        {"health": (1, "Timer error, 99th percentile")}, MS, in_browser=False,
        meaning="The 99th percentile of how late the sender woke."),
    Metric("gc_ms", call_mean(_gc_ms),
        {"health": (3, "Collector pauses in a call")}, COARSE_MS, spoiled_by=OF_COSTS,
        in_browser=False, meaning="Garbage collection in a call."),
    Metric("server_cpu_us", over_streams(call_mean(lambda t: t.server_cpu_us)),
        {"health": (4, "Server CPU for a packet")}, Unit("µs"), spoiled_by=OF_COSTS,
        meaning=_Shared.CPU),
    Metric("client_cpu_us", over_streams(call_mean(lambda t: t.client_cpu_us)),
        {"health": (5, "Client CPU for a packet")}, Unit("µs"), spoiled_by=OF_COSTS,
        meaning=_Shared.CPU),
    Metric("others_cores", call_mean(lambda t: t.others_cores),
        {"health": (7, "Other work on the host")}, Unit("cores", 2), spoiled_by=OF_COSTS,
        from_outside=True, meaning="Cores that other work kept busy."),
    Metric("stalled", Value("boolean", lambda a: a.stalled, lambda t: bool(t.stalled)),
        from_outside=True, meaning=_Shared.STALL),
    Metric("stall_max_ms", highest(lambda t: t.stall_max_ms, in_trials=True),
        {"health": (2, "Longest stall")}, COARSE_MS, spoiled_by=OF_COSTS, from_outside=True,
        meaning=_Shared.STALL),
    Metric("outside_model", Value("boolean", None, _is_outside_model), in_browser=False,
        meaning=_Shared.MODEL),
    Metric("trials_outside_model", over_streams(call_total(_is_outside_model)),
        {"speech": (5, "Outside the model")}, Unit("trials"), only_for=_is_speech,
        in_browser=False, meaning=_Shared.MODEL),
    Metric("trials_rerun", of_setup("Int64", lambda a: len(a.rerun)), meaning=_Shared.NOT_COUNTED),
    Metric("typical_delay_ms", typical(lambda s: s.unit_delay),
        {"typical": (1, "Typical delay"), "streams": (1, "Typical delay")}, ONE_WAY_MS,
        Compared(14, "typical delay", headline=True, leads=True, adds_to_delay=True,
            link_noise=True),
        Terminal(1.5, "typical delay"), worse=SLOWER, meaning=_Shared.TYPICAL),
    Metric("typical_added_delay_ms", typical(lambda s: s.unit_added_delay),
        {"typical": (2, "Typical added delay"), "streams": (3, "Typical added delay")}, MS,
        Compared(15, "typical added delay", headline=True, leads=True, adds_to_delay=True),
        spoiled_by=OF_THE_ENDS, worse=SLOWER, meaning=_Shared.TYPICAL),
    Metric("typical_jitter_ms", typical(lambda s: s.unit_transit_change),
        {"typical": (3, "Typical jitter")}, MS,
        Compared(16, "typical jitter", headline=True, leads=True, link_noise=True),
        Terminal(1.7, "typical jitter", 3), has_link_jitter=True, worse=SLOWER,
        meaning=_Shared.TYPICAL),
    Metric("tail_delay_ms", mean(_tail_delay_ms), {"typical": (4, "Tail delay")}, ONE_WAY_MS,
        Compared(17, "tail delay", adds_to_delay=True, link_noise=True),
        Terminal(3, "tail delay"), worse=SLOWER,
        meaning="Each trial's 99th percentile of delay, averaged."),
    Metric("stalled_ms", mean(lambda s: s.stalls and s.stalls.total_ms),
        {"health": (2.1, "Stalled in a call")}, COARSE_MS, spoiled_by=OF_COSTS, from_outside=True,
        meaning=_Shared.STALLS),
    Metric("packets_stalled", total(lambda s: s.stalls and s.stalls.packets, in_trials=True),
        {"health": (2.2, "Touched by stalls")}, Unit("packets"), from_outside=True,
        meaning=_Shared.STALLS),
    Metric("sweep", of_setup("str", lambda a: p.name if (p := a.setup.arm.point) else None),
        meaning=_Shared.SWEEP),
    Metric("sweep_value",
        of_setup("Float64", lambda a: p.value if (p := a.setup.arm.point) else None),
        only_for=lambda setup: setup.arm.point, meaning=_Shared.SWEEP),
    Metric("label", of_setup("str", lambda a: a.setup.arm.title),
        meaning="Your own name for the arm."),
    Metric("client_slowdown", of_setup("Float64", lambda a: a.setup.slowdown("client")),
        meaning=_Shared.SLOWDOWN),
    Metric("server_slowdown", of_setup("Float64", lambda a: a.setup.slowdown("server")),
        meaning=_Shared.SLOWDOWN),
    Metric("played_pct", at_worst(0, mean(lambda s: s.played_pct)), unit=PERCENT,
        worse=Worse("lower", by=1),
        meaning="Audio packets or video frames that could be played in time."),
    Metric("incomplete", total(lambda s: len(s.incomplete_seq)),
        {"packets": (4.5, "+ Incomplete")},
        meaning="Packets whose sealed frame never became whole."),
    Metric("frames_frozen", total(_frames_frozen, in_trials=True),
        {"pictures": (3, "Frozen frames")}, only_for=_is_video, meaning=_Shared.FRAMES),
    Metric("key_frame_delay_ms", packet_mean(lambda s: s.frames and s.frames.delay_of(key=True)),
        {"pictures": (1, "Key frame delay")}, ONE_WAY_MS,
        Compared(18, "key frame delay", adds_to_delay=True, link_noise=True),
        only_for=_has_key_frames, worse=SLOWER, meaning=_Shared.KEY_FRAMES),
    Metric("delta_frame_delay_ms", packet_mean(lambda s: s.frames and s.frames.delay_of(key=False)),
        {"pictures": (2, "Delay of other frames")}, ONE_WAY_MS,
        Compared(19, "delay of other frames", adds_to_delay=True, link_noise=True),
        only_for=_has_key_frames, worse=SLOWER, meaning=_Shared.KEY_FRAMES),
    Metric("ssim", at_worst(0, mean(lambda s: (s.viewing or s).ssim)),
        {"pictures": (4, "SSIM")}, Unit("0 to 1", 4, scale=(0, 1)),
        Compared(20, "SSIM", "points", link_noise=True), only_for=_has_key_frames,
        worse=LOWER_LIKENESS, meaning="How like the source the picture was, up to 1."),
    Metric("call", of_setup("str", lambda a: focus_of(a.setup).call or a.setup.topology.name),
        meaning=_Shared.CALL),
    Metric("parties", of_setup("Int64", lambda a: a.setup.parties), meaning=_Shared.CALL),
    Metric("worst_stream", Value("str", lambda a: _worst_stream(a)[0]), meaning=_Shared.WORST),
    Metric("worst_delay_ms", over_streams(Value("Float64", lambda a: _worst_stream(a)[1])),
        {"parties": (5, "Typical delay of the worst stream")}, ONE_WAY_MS,
        terminal=Terminal(1.6, "worst stream", only_if=lambda a: len(a.by_route) > 1),
        meaning=_Shared.WORST),
    Metric("uplink_kbps", over_streams(call_mean(lambda t: t.uplink_kbps)),
        {"parties": (1, "Uplink")}, KBPS,
        terminal=Terminal(6.1, "up", 0, only_if=lambda a: a.is_forwarded), spoiled_by=OF_COSTS,
        worse=MORE_BITS, from_outside=True, meaning=_Shared.LINKS),
    Metric("downlink_kbps", over_streams(call_mean(lambda t: t.downlink_kbps)),
        {"parties": (2, "Downlink")}, KBPS,
        terminal=Terminal(6.2, "down", 0, only_if=lambda a: a.is_forwarded), spoiled_by=OF_COSTS,
        worse=MORE_BITS, from_outside=True, meaning=_Shared.LINKS),
    Metric("party_cpu_pct", over_streams(call_mean(lambda t: t.party_cpu_pct)),
        {"parties": (3, "CPU time of a party")}, OF_A_CORE, spoiled_by=OF_COSTS, worse=MORE_CPU,
        meaning=_Shared.CORE),
    Metric("server_cpu_pct", over_streams(call_mean(lambda t: t.server_cpu_pct)),
        {"parties": (4, "CPU time of the server")}, OF_A_CORE, spoiled_by=OF_COSTS, worse=MORE_CPU,
        meaning=_Shared.CORE),
    Metric("readable_by", of_setup("str", lambda a: a.setup.arm.readers),
        {"parties": (6, "Who can read the media")}, meaning="Who can read a conference's media."),
    Metric("host_overloaded", Value("boolean",
        lambda a: a.outcome.count(Trouble.HOST_BOUND) > 0, lambda t: t.is_host_bound),
        meaning="Whether a conference needed nearly all the host's cores."),
    Metric("parties_vanished", call_total(lambda t: t.vanished, in_trials=True),
        {"parties": (7, "Parties that vanished")},
        meaning="Parties that fell silent or never joined."),
    Metric("misrouted", call_total(_misrouted),
        only_for=lambda setup: setup.topology.has_forwarder, spoiled_by=OF_ARRIVALS,
        meaning="Packets dropped for naming another sender or receiver."),
    Metric("handshakes", call_total(lambda t: t.handshakes and t.handshakes.count),
        {"exchange": (1, "Handshakes")}, spoiled_by=OF_COSTS, meaning=_Shared.HANDSHAKES),
    Metric("handshake_ms", of_handshakes(lambda h: mean_or_none(h.handshake_ms)),
        {"summary": (8, "Handshake"), "setup": (2, "Handshake"), "handshakes": (1, "Mean")},
        COARSE_MS, Compared(21, "handshake time"), spoiled_by=OF_HANDSHAKES,
        without_media=Role(Compared(0.1, "mean handshake time", headline=True, leads=True),
            Terminal(6.3, "mean", 1)),
        worse=SLOWER, meaning=_Shared.HANDSHAKE_TIME),
    Metric("handshake_p50_ms", handshake_percentile(50),
        {"handshakes": (2, "Median")}, COARSE_MS, spoiled_by=OF_COSTS,
        without_media=Role(Compared(0.2, "median handshake time", headline=True),
            Terminal(6.4, "median", 1)),
        worse=SLOWER, meaning=_Shared.HANDSHAKE_TIME),
    Metric("handshake_p95_ms", handshake_percentile(95),
        {"handshakes": (3, "95th percentile")}, COARSE_MS, spoiled_by=OF_COSTS,
        without_media=Role(Compared(0.3, "tail handshake time", headline=True),
            Terminal(6.5, "p95", 1)),
        worse=SLOWER, meaning=_Shared.HANDSHAKE_TIME),
    Metric("handshake_failed_pct",
        of_handshakes(lambda h: h.failed_pct)._replace(
            step=_one_handshake_pct, of_cut_off=lambda call: call.handshake_failed_pct),
        {"handshakes": (4, "Failed")}, PERCENT, spoiled_by=OF_COSTS,
        without_media=Role(Compared(0.4, "failure rate", "percentage points", headline=True),
            Terminal(6.6, "failed")),
        worse=MORE_FAILURES, meaning=_Shared.HANDSHAKES),
    Metric("handshake_round_trips", of_handshakes(lambda h: min(h.round_trips, default=None)),
        {"setup": (3, "Round trips"), "exchange": (2, "Round trips")}, Unit("", 1),
        spoiled_by=OF_HANDSHAKES,
        without_media=Role(Compared(0.5, "number of round trips", "round trips")), worse=ONE_MORE,
        meaning=_Shared.EXCHANGE),
    Metric("handshake_datagrams", of_handshakes(lambda h: mean_or_none(h.datagrams)),
        {"exchange": (3, "Datagrams")}, Unit("", 1), spoiled_by=OF_HANDSHAKES,
        without_media=Role(Compared(0.6, "number of handshake datagrams", "datagrams")),
        worse=ONE_MORE, meaning=_Shared.EXCHANGE),
    Metric("handshake_bytes", of_handshakes(lambda h: mean_or_none(h.sent_bytes)),
        {"exchange": (4, "UDP payload")}, Unit("bytes"), spoiled_by=OF_HANDSHAKES,
        without_media=Role(Compared(0.7, "handshake size")), worse=Worse("higher", by=4),
        meaning=_Shared.EXCHANGE),
    Metric("cookie_ms", of_handshakes(lambda h: mean_or_none(h.cookie_ms)),
        {"setup": (1, "Cookie"), "exchange": (5, "Cookie, before it")}, COARSE_MS,
        spoiled_by=OF_HANDSHAKES, in_browser=False, meaning=_Shared.OWN_STEPS),
    Metric("clock_sync_ms", over_streams(of_handshakes(lambda h: mean_or_none(h.sync_ms))),
        {"setup": (4, "Clock probes")}, COARSE_MS, spoiled_by=OF_HANDSHAKES,
        meaning=_Shared.OWN_STEPS),
    Metric("tampered", total(lambda s: _count(s.tampered_seq), in_trials=True),
        {"tampering": (1, "Tampered")}, only_for=_is_tampered, spoiled_by=OF_ARRIVALS,
        meaning=_Shared.TAMPERED),
    Metric("tampered_opened", total(lambda s: _count(s.got_through_seq), in_trials=True),
        {"tampering": (3, "Got through")}, only_for=_is_tampered, spoiled_by=OF_ARRIVALS,
        worse=Worse("higher"), meaning=_Shared.TAMPERED),
    Metric("trials_planned", of_setup("Int64", lambda a: a.outcome.planned),
        meaning=_Shared.PLANNED),
    Metric("trials_ruined", of_setup("Int64", lambda a: a.outcome.ruined), meaning=_Shared.PLANNED),
    Metric("link_overfilled", Value("boolean", lambda a: a.outcome.count(Trouble.OVERFILLED) > 0),
        from_outside=True, meaning="Whether some trial was too much for the link."),
    Metric("repair", of_setup("str", lambda a: _repair_of(a.setup)), meaning="`nack` or `none`."),
    Metric("link_loss_pct", at_worst(100, share_of_sent(lambda s: s.lost_by_the_link)),
        {"repair": (1, "Lost by the link")}, PERCENT,
        terminal=Terminal(5.9, "link loss", only_if=lambda a: _is_repaired(a.setup)),
        from_outside=True, meaning="Packets whose first sending was lost."),
    Metric("retransmitted",
        call_total(lambda t: t.retransmitted, in_trials=True)._replace(in_streams=True),
        {"repair": (3, "Retransmitted")}, spoiled_by=OF_COSTS, meaning=_Shared.REPAIRS),
    Metric("repaired", total(lambda s: len(s.repairs.saved_seq), in_trials=True),
        {"repair": (4, "Repaired")}, meaning=_Shared.REPAIRS),
    Metric("repair_kbps", mean(lambda s: s.rates.repair_kbps),
        {"repair": (5, "Repairs and requests")}, KBPS, spoiled_by=OF_COSTS,
        meaning="The part of `wire_kbps` that repair took."),
    _sound_score("stoi", "STOI", Unit("0 to 1", 3, scale=(0, 1)), 1, LOWER_LIKENESS),
    _sound_score("visqol", "ViSQOL", Unit("1 to 5", 2, scale=(1, 5)), 2, LOWER_MOS),
    Metric("playout_ms", mean(lambda s: s.playout.buffer_ms if _adapted(s) else None),
        {"buffer": (1, "Delay that it chose")}, COARSE_MS,
        Compared(13.3, "adaptive playout buffer", link_noise=True),
        Terminal(6.03, "buffer", 0, only_if=lambda a: any(map(_adapted, a.streams))),
        only_for=lambda setup: setup.adapts_playout, worse=SLOWER, in_browser=False,
        meaning="The mean delay that an adaptive buffer added."),
    Metric("crypto_cpu_pct", over_streams(call_mean(lambda t: t.crypto_cpu_pct)),
        {"cost": (2.5, "Both, for a speaker")}, Unit("% of a core", 2), spoiled_by=OF_COSTS,
        in_browser=False,
        meaning="The share of a core that the ends spent sealing and opening, for each speaker."),
    Metric("packet_bytes", packet_mean(lambda s: s.sent.wire_bytes.astype(float)),
        {"wire": (5, "Mean packet")}, Unit("bytes", 1), spoiled_by=OF_COSTS,
        worse=Worse("higher", by=0.5, by_share=0.005),
        from_outside=Role(Compared(0.4, "packet size"), Terminal(6.04, "size", 0)),
        meaning="A media packet's mean UDP payload."),
    Metric("payload_type", Value("Int64", _payload_type, in_streams=True),
        only_for=_has_commands, spoiled_by=OF_COSTS, from_outside=True,
        meaning="The RTP payload type of a command's stream."),
    Metric("first_media_ms", _first_media(lambda o: o.first_media_ms),
        {"commands": (1, "Time to first media")}, COARSE_MS, only_for=_has_commands,
        spoiled_by=OF_COSTS, worse=Worse("higher", by=1, by_share=0.05),
        from_outside=Role(Compared(0.6, "time to first media", headline=True, link_noise=True)),
        meaning=_Shared.FIRST_MEDIA),
    Metric("first_media_bytes", _first_media(lambda o: o.first_media_bytes),
        {"commands": (2, "Sent before it")}, Unit("bytes"), only_for=_has_commands,
        spoiled_by=OF_COSTS, worse=Worse("higher", by=4, by_share=0.01),
        from_outside=Role(Compared(0.7, "traffic before the first media", link_noise=True)),
        meaning=_Shared.FIRST_MEDIA),
    _usage("server", 3, "cpu_ms", "CPU time", Unit("ms"), Worse("higher", by=20, by_share=0.25)),
    _usage("client", 4, "cpu_ms", "CPU time", Unit("ms"), Worse("higher", by=20, by_share=0.25)),
    _usage("server", 5, "peak_rss_mb", "memory", Unit("MB", 1), MORE_MEMORY),
    _usage("client", 6, "peak_rss_mb", "memory", Unit("MB", 1), MORE_MEMORY),
    Metric("endpoint", of_setup("str", lambda a: _endpoint_of(a.setup)),
        meaning="`java`, `browser` or `command`."),
    Metric("end_to_end_ms", mean(_of_browser("end_to_end_ms")),
        {"browser": (1, "End-to-end delay")}, COARSE_MS,
        Compared(22, "end-to-end delay", link_noise=True),
        only_for=_in_browser(), worse=Worse("higher", by=20),
        meaning="A browser's median delay from mouth to ear, or from capture to screen."),
    Metric("jitter_buffer_ms", mean(_of_browser("jitter_buffer_ms")),
        {"browser": (2, "Jitter buffer's delay")}, COARSE_MS,
        Compared(23, "jitter buffer's delay", link_noise=True), only_for=_in_browser(),
        worse=Worse("higher", by=20), meaning="The mean wait in a browser's jitter buffer."),
    Metric("concealed_pct", at_worst(100, mean(_of_browser("concealed_pct"))),
        {"browser": (3, "Concealed")}, PERCENT,
        Compared(24, "concealed sound", "percentage points", link_noise=True),
        only_for=_in_browser("audio"), worse=MORE_FAILURES,
        meaning="Sound that a browser made up to hide gaps."),
    Metric("target_kbps", mean(_of_browser("target_kbps")), {"browser": (4, "Chosen bit rate")},
        KBPS, Compared(25, "chosen bit rate", link_noise=True), only_for=_in_browser(),
        worse=Worse("lower", by_share=0.1),
        meaning="The bit rate that a browser's encoder last aimed at."),
    Metric("picture_height", mean(lambda s: s.viewing.height if s.viewing else None),
        {"browser": (5, "Picture's height")}, Unit("pixels"),
        Compared(26, "picture's height", link_noise=True), only_for=_in_browser("video"),
        worse=Worse("lower", by_share=0.1),
        meaning="The mean height of the frames that a browser showed."),
    Metric("padding_kbps", mean(_of_browser("padding_kbps")), {"browser": (6, "Padding")}, KBPS,
        only_for=_in_browser(),
        meaning="What a browser sent only to probe the link. It is not in `wire_kbps`."),
]  # fmt: skip


@cache
def metric_named(key: str) -> Metric:
    return next(metric for metric in METRICS if metric.key == key)


def figure_of(arm: ArmResults, key: str) -> Cell:
    return metric_named(key).of_arm(arm)


def _wire_to_payload(arm: ArmResults) -> float | None:
    rates = [stream.rates for stream in arm.streams]
    payload_kbps = sum(each.payload_kbps for each in rates)
    return sum(each.wire_kbps for each in rates) / payload_kbps if payload_kbps else None


def _process_health(end: TableName, place: int, key: str, heading: str, unit: str) -> Metric:
    value = highest(
        lambda t: getattr(t.server_health if end == "server" else t.client.health, key, None)
    )
    tables = {end: (place, heading)}
    return Metric(f"{end}_{key}", value, tables, Unit(unit), in_browser=key == "cpu_ms")


# These are in the report's tables only, and in no CSV file.
REPORT_ONLY = [
    Metric("seal_ms", packet_mean(lambda s: s.opened.seal_ms), {"parts": (2, "Seal")}, MS),
    Metric("open_ms", packet_mean(lambda s: s.opened.open_ms), {"parts": (5, "Open")}, MS),
    Metric("timely", total(lambda s: len(s.opened.seq) - s.late), {"packets": (2, "= In time")},
        in_browser=False),
    Metric("lost", total(lambda s: s.lost), {"packets": (4, "+ Lost")}, from_outside=True),
    Metric("late_pct", share_of_sent(lambda s: s.late), {"speech": (2, "Late")}, PERCENT,
        in_browser=False),
    Metric("expansion", Value("Float64", _wire_to_payload),
        {"cost": (7, "Wire to payload")}, Unit("ratio", 2)),
    *(
        _process_health(end, *column)
        for end in ("server", "client")
        for column in (
            (1, "warmup_packets", "Warm-up", "packets"),
            (2, "cpu_ms", "CPU", "ms"),
            (3, "jit_ms", "JIT", "ms"),
            (4, "gc_ms", "Collector", "ms"),
            (5, "gc_count", "Collections", ""),
            (6, "peak_rss_mb", "Peak memory", "MB"),
        )
    ),
]  # fmt: skip
