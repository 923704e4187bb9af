"""The report's tables of figures, as text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from curvecall_analysis._arm import ArmResults
from curvecall_analysis._groups import Group, Member
from curvecall_analysis._packets import PARTS
from curvecall_analysis._summary import Cell, mean_of, summary_row
from curvecall_analysis._text import format_bound
from curvecall_analysis.format.records import Health

NO_FIGURE = "\N{EN DASH}"


@dataclass(frozen=True)
class Column:
    key: str
    heading: str
    unit: str = ""
    decimals: int = 0
    one_way: bool = False


@dataclass(frozen=True)
class Reading:
    text: str
    bound: str = ""


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[Column]
    rows: list[tuple[Member, list[Reading]]]
    note: str


def _time(key: str, heading: str, one_way: bool = False) -> Column:
    return Column(key, heading, "ms", 3, one_way)


SUMMARY = (
    Column("trials", "Trials"),
    _time("delay_mean_ms", "Mean delay", one_way=True),
    _time("delay_p50_ms", "Median delay", one_way=True),
    _time("delay_p99_ms", "99th percentile", one_way=True),
    _time("added_delay_ms", "Added delay"),
    _time("jitter_ms", "Jitter"),
    Column("loss_pct", "Loss", "%", 2),
    Column("setup_ms", "Call set-up", "ms", 1),
)
_PARTS = (
    *(_time(f"part_{part}", part.capitalize(), one_way=part == "network") for part in PARTS),
    _time("delay_mean_ms", "= Delay", one_way=True),
    _time("paper_delay_ms", "Paper delay", one_way=True),
)
_VARIATION = (
    _time("jitter_ms", "RFC 3550 jitter"),
    _time("arrival_jitter_ms", "Arrival jitter"),
    _time("link_jitter_ms", "Link jitter"),
    _time("jitter_mad_ms", "Mean absolute difference"),
    _time("ipdv_p99_ms", "IPDV, 99th percentile"),
    _time("pdv_p99_ms", "PDV, 99th percentile"),
)
_PACKETS = (
    Column("packets_sent", "Sent"),
    Column("in_time", "= In time"),
    Column("late", "+ Late"),
    Column("lost", "+ Lost"),
    Column("packets_received", "Opened"),
    Column("reordered", "Reordered"),
    Column("duplicates", "Duplicate"),
    Column("rejected", "Rejected"),
    Column("strangers", "Strangers"),
)
_LOSS = (
    Column("loss_bursts", "Bursts"),
    Column("loss_burst_mean", "Mean burst", "packets", 2),
    Column("loss_burst_max", "Longest", "packets"),
    Column("shaper_dropped", "Shaper drops"),
    Column("queue_dropped", "Of those, queue full"),
    Column("overflowed", "Testbed overflow"),
)
_SPEECH = (
    Column("loss_pct", "Lost", "%", 2),
    Column("late_pct", "Late", "%", 2),
    Column("r_factor", "Estimated R", "0 to 100", 1),
    Column("mos", "Estimated MOS", "1 to 4.5", 2),
    Column("trials_outside_model", "Outside the model", "trials"),
)
_FRAMES = (
    Column("frames_sent", "Frames sent"),
    Column("frames_complete", "Complete"),
    Column("frames_shown", "Shown"),
    Column("freezes", "Freezes"),
    Column("frozen_ms", "Frozen in a call", "ms"),
    _time("frame_delay_mean_ms", "Mean frame delay", one_way=True),
    _time("frame_jitter_ms", "Frame jitter"),
)
_COST = (
    Column("seal_mean_us", "Seal", "µs", 1),
    Column("open_mean_us", "Open", "µs", 1),
    Column("overhead_bytes", "Overhead", "bytes", 1),
    Column("packets_per_s", "Packets", "per s", 1),
    Column("payload_kbps", "Payload", "kbit/s", 1),
    Column("wire_kbps", "On the wire", "kbit/s", 1),
    Column("expansion", "Wire to payload", "ratio", 2),
)
_RUN_HEALTH = (
    _time("timer_error_p99_ms", "Timer error, 99th percentile"),
    Column("stall_max_ms", "Longest stall", "ms", 1),
    Column("gc_ms", "Collector pauses in a call", "ms", 1),
    Column("server_cpu_us", "Server CPU for a packet", "µs"),
    Column("client_cpu_us", "Client CPU for a packet", "µs"),
    Column("overflowed", "Socket and queue drops"),
    Column("others_cores", "Other work on the host", "cores", 2),
)
_PROCESS_HEALTH = (
    Column("warmup_packets", "Warm-up", "packets"),
    Column("cpu_ms", "CPU", "ms"),
    Column("jit_ms", "JIT", "ms"),
    Column("gc_ms", "Collector", "ms"),
    Column("gc_count", "Collections"),
    Column("peak_rss_mb", "Peak memory", "MB"),
)


@dataclass(frozen=True)
class GroupTables:
    summary: Table
    by_topic: dict[str, list[Table]]
    health: Table
    processes: list[Table]


def tables_for(group: Group, playout_ms: float) -> GroupTables:
    arms = [member.results for member in group.members]
    figures = [summary_row(arm) | _derived(arm) for arm in arms]

    def table(
        title: str,
        columns: Sequence[Column],
        note: str = "",
        rows: Sequence[Mapping[str, Cell]] = figures,
    ) -> Table:
        cells = [
            (member, [_reading(row[column.key], column, member.results) for column in columns])
            for member, row in zip(group.members, rows, strict=True)
        ]
        return Table(title, columns, cells, note)

    buffer = f"a playout buffer of {playout_ms:g} ms"
    speech = table(
        "Speech quality, estimated",
        _SPEECH,
        "An estimate by the E-model of ITU-T G.107, not a listening test. Whatever the codec, it "
        "assumes G.711 with loss concealment and G.107's default telephone and room. The delay "
        f"from mouth to ear is one packet's time, the call's least delay and {buffer}; late "
        "packets count as lost. With no delay or loss, R is 93.2 and MOS 4.41. A trial is "
        "outside the model if its codec is not G.711, or if its delay, loss or bursts are beyond "
        "what G.107 permits. Its score is then a rough guide, and R stops at 0.",
    )
    frames = table(
        "Frames",
        _FRAMES,
        f"A frame is complete once all its packets are open, and shown if that is in time for "
        f"{buffer}. A freeze is a gap between shown frames of three frame times, or one and "
        "150 ms, whichever is longer. Counts are over all trials.",
    )
    packets = table(
        "Every packet",
        _PACKETS,
        f"Over all trials. Late: opened, but too late for {buffer}. Lost: never opened. Opened is "
        "in time plus late, and includes the reordered. Duplicates, rejected datagrams and those "
        "from strangers were dropped, and are outside the sum.",
    )
    loss_note = (
        "A burst is a run of consecutive lost packets. Shaper drops are from server to client and "
        "include control packets, so they can exceed the lost."
    )
    parts_note = "Means over the opened packets. Paper delay is seal, network and open alone."
    cost_note = (
        "Payload is the media before sealing. The wire adds the RTP header and the suite's "
        "overhead, but not the UDP and IP headers."
    )
    ipdv_note = "IPDV's percentile is of its size, whatever its sign."
    servers = [_worst([trial.server.health for trial in arm.trials]) for arm in arms]
    clients = [_worst([trial.client.health for trial in arm.trials]) for arm in arms]
    return GroupTables(
        summary=table("Summary", SUMMARY),
        by_topic={
            "delay": [table("The parts of the delay", _PARTS, parts_note)],
            "jitter": [table("Measures of delay variation", _VARIATION, ipdv_note)],
            "packets": [packets, table("Loss", _LOSS, loss_note)],
            "playout": [frames if group.media.kind == "video" else speech],
            "cost": [table("Cost of a packet, and bit rate", _COST, cost_note)],
        },
        health=table(group.title, _RUN_HEALTH),
        processes=[
            table("Server", _PROCESS_HEALTH, rows=servers),
            table("Client", _PROCESS_HEALTH, rows=clients),
        ],
    )


def _reading(value: Cell, column: Column, arm: ArmResults) -> Reading:
    if value is None:
        return Reading(NO_FIGURE)
    bound = format_bound(arm.clock_bound_ms) if column.one_way and arm.clock_bound_ms else ""
    return Reading(f"{value:,.{column.decimals}f}", bound)


def _derived(arm: ArmResults) -> dict[str, Cell]:
    sent = sum(trial.server.packets_sent for trial in arm.trials)
    opened = sum(trial.client.packets_opened for trial in arm.trials)
    late = sum(trial.late for trial in arm.trials)
    payload_kbps = sum(trial.payload_kbps for trial in arm.trials)
    return {
        "lost": sent - opened if sent else None,
        "in_time": opened - late if sent else None,
        "late_pct": 100 * late / sent if sent else None,
        "expansion": sum(t.wire_kbps for t in arm.trials) / payload_kbps if payload_kbps else None,
        **{
            f"part_{part}": mean_of(trial.opened.mean_of_part(part) for trial in arm.trials)
            for part in PARTS
        },
    }


def _worst(healths: Sequence[Health]) -> dict[str, Cell]:
    return {
        key: max((value for h in healths if (value := getattr(h, key)) is not None), default=None)
        for key in Health.model_fields
    }
