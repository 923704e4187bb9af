"""Every metric, declared once. Its columns, verdicts and places in the tables follow from here.

Users' scripts rely on the names and order of the CSV columns: add a metric at the end of METRICS,
describe it in the manual, and never rename it. A place is any number, so 2.5 goes between 2 and 3.
In the lambdas, `t` is a trial's results and `a` is an arm's.
"""

from collections.abc import Callable

import numpy as np

from .._arrays import Floats, mean_or_none
from .arm import ArmResults
from .jitter import mean_jitter
from .metric import (
    Cell,
    Compared,
    Metric,
    OfTrial,
    TableName,
    Terminal,
    Unit,
    Value,
    highest,
    mean,
    of_setup,
    packet_mean,
    percentile,
    share_of_sent,
    total,
    typical,
)
from .trial import TrialResults

PERCENT = Unit("%", 2)
MS = Unit("ms", 3, per_ms=1)
COARSE_MS = Unit("ms", 1, per_ms=1)
ONE_WAY_MS = Unit("ms", 3, per_ms=1, one_way=True)
US = Unit("µs", 1, per_ms=1000)
KBPS = Unit("kbit/s", 1)


def _tail_delay_ms(trial: TrialResults) -> float | None:
    delays_ms = trial.unit_delay.values_ms
    return float(np.percentile(delays_ms, 99)) if len(delays_ms) else None


def _frames_frozen(trial: TrialResults) -> int | None:
    frames = trial.frames
    return None if not frames or frames.shown is None else frames.pictures - frames.shown


def _of_freezes(figure: Callable[[Floats], float]) -> OfTrial:
    return lambda t: None if not t.frames or (ms := t.frames.freezes_ms) is None else figure(ms)


def _played_pct(trial: TrialResults) -> float | None:
    if frames := trial.frames:
        return None if frames.shown is None else 100 * frames.shown / frames.pictures
    return 100 * (len(trial.opened.seq) - trial.late) / len(trial.sent.seq)


METRICS = [
    Metric("arm", of_setup("str", lambda a: a.label)),
    Metric("curve", of_setup("str", lambda a: a.setup.arm.curve)),
    Metric("suite", of_setup("str", lambda a: a.setup.arm.suite)),
    Metric("engine", of_setup("str", lambda a: a.setup.arm.engine)),
    Metric("media", of_setup("str", lambda a: a.setup.arm.media)),
    Metric("link", of_setup("str", lambda a: a.setup.arm.link)),
    Metric("trials", of_setup("Int64", lambda a: len(a.trials)),
        {"summary": (1, "Trials")}, terminal=Terminal(1, "trials", 0)),
    Metric("packets_sent", total(lambda t: len(t.sent.seq)), {"packets": (1, "Sent")}),
    Metric("packets_received", total(lambda t: len(t.opened.seq)), {"packets": (5, "Opened")}),
    Metric("loss_pct", share_of_sent(lambda t: t.lost),
        {"summary": (7, "Loss"), "speech": (1, "Lost")}, PERCENT,
        Compared(10, "loss", "percentage points", link_noise=True), Terminal(6, "loss")),
    Metric("rejected", total(lambda t: t.rejected), {"packets": (8, "Rejected")}),
    Metric("delay_mean_ms", packet_mean(lambda t: t.opened.delay_ms),
        {"summary": (2, "Mean delay"), "parts": (6, "= Delay")}, ONE_WAY_MS,
        Compared(1, "delay", headline=True, adds_to_delay=True, link_noise=True),
        Terminal(2, "delay")),
    Metric("delay_p50_ms", percentile(50, lambda t: t.opened.delay_ms),
        {"summary": (3, "Median delay")}, ONE_WAY_MS),
    Metric("delay_p99_ms", percentile(99, lambda t: t.opened.delay_ms),
        {"summary": (4, "99th percentile")}, ONE_WAY_MS, terminal=Terminal(3, "p99")),
    Metric("added_delay_ms", packet_mean(lambda t: t.opened.added_delay_ms),
        {"summary": (5, "Added delay")}, MS,
        Compared(2, "added delay", headline=True, adds_to_delay=True),
        Terminal(4, "added")),
    Metric("paper_delay_ms", packet_mean(lambda t: t.opened.paper_delay_ms),
        {"parts": (7, "Paper delay")}, ONE_WAY_MS,
        Compared(6, "paper delay", adds_to_delay=True, link_noise=True)),
    Metric("jitter_ms", packet_mean(lambda t: t.jitter.values_ms),
        {"summary": (6, "Jitter"), "jitter": (1, "RFC 3550 jitter")}, MS,
        Compared(4, "jitter", headline=True, link_noise=True), Terminal(5, "jitter", 3)),
    Metric("seal_mean_us", mean(lambda t: t.seal_mean_us),
        {"cost": (1, "Seal")}, US, Compared(7, "seal time", adds_to_delay=True)),
    Metric("open_mean_us", mean(lambda t: t.open_mean_us),
        {"cost": (2, "Open")}, US, Compared(8, "open time", adds_to_delay=True)),
    Metric("overhead_bytes", mean(lambda t: t.overhead_bytes),
        {"cost": (3, "Overhead")}, Unit("bytes", 1), Compared(11, "overhead")),
    Metric("packets_per_s", mean(lambda t: t.packets_per_s),
        {"cost": (4, "Packets")}, Unit("per s", 1)),
    Metric("wire_kbps", mean(lambda t: t.wire_kbps),
        {"cost": (6, "On the wire")}, KBPS, Compared(12, "bit rate")),
    Metric("arrival_jitter_ms", mean(lambda t: t.arrival_jitter_ms),
        {"jitter": (2, "Arrival jitter")}, MS),
    Metric("jitter_mad_ms", packet_mean(lambda t: t.transit_changes_ms),
        {"jitter": (4, "Mean absolute difference")}, MS),
    Metric("link_jitter_ms", mean(lambda t: mean_jitter(t.opened.seal_end_ms, t.opened.arrival_ms)),
        {"jitter": (3, "Link jitter")}, MS),
    Metric("network_mean_ms", packet_mean(lambda t: t.opened.network_ms),
        {"parts": (3, "Network")}, ONE_WAY_MS),
    Metric("frame_delay_mean_ms", packet_mean(lambda t: t.frames and t.frames.delay.values_ms),
        {"frames": (6, "Mean frame delay")}, ONE_WAY_MS,
        Compared(3, "frame delay", headline=True, adds_to_delay=True, link_noise=True)),
    Metric("frame_jitter_ms", mean(lambda t: t.frames and t.frames.jitter_ms),
        {"frames": (7, "Frame jitter")}, MS, Compared(5, "frame jitter", link_noise=True)),
    Metric("frames_sent", total(lambda t: t.frames and t.frames.sent),
        {"frames": (1, "Frames sent")}),
    Metric("frames_complete", total(lambda t: t.frames and t.frames.complete),
        {"frames": (2, "Complete")}),
    Metric("duplicates", total(lambda t: t.duplicates), {"packets": (7, "Duplicate")}),
    Metric("reordered", total(lambda t: t.opened.reordered), {"packets": (6, "Reordered")}),
    Metric("strangers", total(lambda t: t.client.strangers), {"packets": (9, "Strangers")}),
    Metric("trials_failed", of_setup("Int64", lambda a: len(a.left_out))),
    Metric("saturated", Value("boolean", lambda a: a.saturated, lambda t: t.saturated)),
    Metric("shaper", of_setup("str", lambda a: a.setup.link.shaper)),
    Metric("shaper_dropped", total(lambda t: t.shaper.down.dropped if t.shaper else None),
        {"loss": (4, "Shaper drops")}),
    Metric("queue_dropped", total(lambda t: t.shaper.down.queue_dropped if t.shaper else None),
        {"loss": (5, "Of those, queue full")}),
    Metric("clock_bound_ms", highest(lambda t: t.clock_bound_ms),
        unit=Unit("± ms"), terminal=Terminal(7, "clock", unless_all_zero=True)),
    Metric("overflowed", total(lambda t: t.overflowed),
        {"loss": (6, "Testbed overflow"), "health": (6, "Socket and queue drops")}),
    Metric("constant_time", of_setup("boolean", lambda a: a.setup.arm.constant_time)),
    Metric("packets_precomputed", total(lambda t: t.server.packets_precomputed)),
    Metric("real_path", of_setup("boolean", lambda a: a.setup.real_path)),
    Metric("setup_ms", mean(lambda t: t.client.setup_ms),
        {"summary": (8, "Call set-up")}, COARSE_MS, Compared(9, "call set-up time")),
    Metric("weak", of_setup("boolean", lambda a: a.setup.arm.weak)),
    Metric("lateness_mean_ms", packet_mean(lambda t: t.opened.lateness_ms),
        {"parts": (1, "Lateness")}, MS),
    Metric("queue_mean_ms", packet_mean(lambda t: t.opened.queue_ms), {"parts": (4, "Queue")}, MS),
    Metric("pdv_p99_ms", percentile(99, lambda t: t.pdv.values_ms),
        {"jitter": (6, "PDV, 99th percentile")}, MS),
    Metric("ipdv_p99_ms", percentile(99, lambda t: np.abs(t.ipdv.values_ms)),
        {"jitter": (5, "IPDV, 99th percentile")}, MS),
    Metric("late", total(lambda t: t.late), {"packets": (3, "+ Late")}),
    Metric("loss_bursts", total(lambda t: len(t.loss_bursts)), {"loss": (1, "Bursts")}),
    Metric("loss_burst_mean", Value("Float64", lambda a: mean_or_none(a.loss_bursts)),
        {"loss": (2, "Mean burst")}, Unit("packets", 2)),
    Metric("loss_burst_max", Value("Int64", lambda a: int(a.loss_bursts.max(initial=0))),
        {"loss": (3, "Longest")}, Unit("packets")),
    Metric("r_factor", mean(lambda t: t.speech and t.speech.r_factor),
        {"speech": (3, "Estimated R")}, Unit("0 to 100", 1)),
    Metric("mos", mean(lambda t: t.speech and t.speech.mos),
        {"speech": (4, "Estimated MOS")}, Unit("1 to 4.5", 2),
        Compared(13, "estimated MOS", "points", link_noise=True, from_e_model=True)),
    Metric("frames_shown", total(lambda t: t.frames and t.frames.shown), {"frames": (3, "Shown")}),
    Metric("freezes", total(_of_freezes(len)),
        {"frames": (4, "Freezes")}),
    Metric("frozen_ms", mean(_of_freezes(lambda ms: float(ms.sum()))),
        {"frames": (5, "Frozen in a call")}, Unit("ms")),
    Metric("payload_kbps", mean(lambda t: t.payload_kbps), {"cost": (5, "Payload")}, KBPS),
    Metric("timer_error_p99_ms", percentile(99, lambda t: t.timer_error_ms),
        {"health": (1, "Timer error, 99th percentile")}, MS),
    Metric("gc_ms", mean(lambda t: t.server.health.gc_ms + t.client.health.gc_ms),
        {"health": (3, "Collector pauses in a call")}, COARSE_MS),
    Metric("server_cpu_us", mean(lambda t: 1000 * t.server.health.cpu_ms / t.server.packets_sent),
        {"health": (4, "Server CPU for a packet")}, Unit("µs")),
    Metric("client_cpu_us", mean(lambda t: 1000 * t.client.health.cpu_ms / t.client.packets_opened),
        {"health": (5, "Client CPU for a packet")}, Unit("µs")),
    Metric("others_cores", mean(lambda t: t.others_cores),
        {"health": (7, "Other work on the host")}, Unit("cores", 2)),
    Metric("stalled", Value("boolean", lambda a: a.stalled, lambda t: bool(t.stalled))),
    Metric("stall_max_ms", highest(lambda t: t.stall_max_ms, in_trials=True),
        {"health": (2, "Longest stall")}, COARSE_MS),
    Metric("outside_model", Value("boolean", None, lambda t: t.speech and bool(t.outside_model))),
    Metric("trials_outside_model", total(lambda t: t.speech and bool(t.outside_model)),
        {"speech": (5, "Outside the model")}, Unit("trials")),
    Metric("trials_rerun", of_setup("Int64", lambda a: len(a.rerun))),
    Metric("typical_delay_ms", typical(lambda t: t.unit_delay),
        {"typical": (1, "Typical delay")}, ONE_WAY_MS,
        Compared(14, "typical delay", headline=True, leads=True, adds_to_delay=True,
            link_noise=True),
        Terminal(1.5, "typ.")),
    Metric("typical_added_delay_ms", typical(lambda t: t.unit_added_delay),
        {"typical": (2, "Typical added delay")}, MS,
        Compared(15, "typical added delay", headline=True, leads=True, adds_to_delay=True)),
    Metric("typical_jitter_ms", typical(lambda t: t.unit_transit_change),
        {"typical": (3, "Typical jitter")}, MS,
        Compared(16, "typical jitter", headline=True, leads=True, link_noise=True)),
    Metric("tail_delay_ms", mean(_tail_delay_ms), {"typical": (4, "Tail delay")}, ONE_WAY_MS,
        Compared(17, "tail delay", adds_to_delay=True, link_noise=True)),
    Metric("stalled_ms", mean(lambda t: t.stalls and t.stalls.total_ms),
        {"health": (2.1, "Stalled in a call")}, COARSE_MS),
    Metric("packets_stalled", total(lambda t: t.stalls and t.stalls.packets, in_trials=True),
        {"health": (2.2, "Touched by stalls")}, Unit("packets")),
    Metric("sweep", of_setup("str", lambda a: p.name if (p := a.setup.arm.point) else None)),
    Metric("sweep_value",
        of_setup("Float64", lambda a: p.value if (p := a.setup.arm.point) else None)),
    Metric("label", of_setup("str", lambda a: a.setup.arm.title)),
    Metric("client_slowdown", of_setup("Float64", lambda a: a.setup.slowdown("client"))),
    Metric("server_slowdown", of_setup("Float64", lambda a: a.setup.slowdown("server"))),
    Metric("played_pct", mean(_played_pct), unit=PERCENT),
    Metric("incomplete", total(lambda t: t.incomplete), {"packets": (4.5, "+ Incomplete")}),
    Metric("frames_frozen", total(_frames_frozen, in_trials=True),
        {"pictures": (3, "Frozen frames")}),
    Metric("key_frame_delay_ms", packet_mean(lambda t: t.frames and t.frames.delay_of(key=True)),
        {"pictures": (1, "Delay of key frames")}, ONE_WAY_MS,
        Compared(18, "key frame delay", adds_to_delay=True, link_noise=True)),
    Metric("delta_frame_delay_ms", packet_mean(lambda t: t.frames and t.frames.delay_of(key=False)),
        {"pictures": (2, "Delay of other frames")}, ONE_WAY_MS,
        Compared(19, "delay of other frames", adds_to_delay=True, link_noise=True)),
    Metric("ssim", mean(lambda t: t.ssim), {"pictures": (4, "SSIM")}, Unit("0 to 1", 4),
        Compared(20, "SSIM", "points", link_noise=True)),
]  # fmt: skip


def metric_named(key: str) -> Metric:
    return next(metric for metric in METRICS if metric.key == key)


def figure_of(arm: ArmResults, key: str) -> Cell:
    return metric_named(key).of_arm(arm)


def _wire_to_payload(arm: ArmResults) -> float | None:
    payload_kbps = sum(trial.payload_kbps for trial in arm.trials)
    return sum(trial.wire_kbps for trial in arm.trials) / payload_kbps if payload_kbps else None


def _process_health(end: TableName, place: int, key: str, heading: str, unit: str) -> Metric:
    value = highest(lambda t: getattr(getattr(t, end).health, key))
    return Metric(f"{end}_{key}", value, {end: (place, heading)}, Unit(unit))


# These are in the report's tables only, and in no CSV file.
REPORT_ONLY = [
    Metric("seal_ms", packet_mean(lambda t: t.opened.seal_ms), {"parts": (2, "Seal")}, MS),
    Metric("open_ms", packet_mean(lambda t: t.opened.open_ms), {"parts": (5, "Open")}, MS),
    Metric("timely", total(lambda t: len(t.opened.seq) - t.late), {"packets": (2, "= In time")}),
    Metric("lost", total(lambda t: t.lost), {"packets": (4, "+ Lost")}),
    Metric("late_pct", share_of_sent(lambda t: t.late), {"speech": (2, "Late")}, PERCENT),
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
