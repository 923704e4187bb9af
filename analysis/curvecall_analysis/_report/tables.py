"""The report's tables of figures, as text."""

from dataclasses import dataclass

from .._metrics.arm import ArmResults
from .._metrics.declarations import METRICS, REPORT_ONLY
from .._metrics.metric import Metric, TableName
from .._metrics.playout import impairment_of, is_speech
from .._stats.groups import Group, Member
from .._text import format_bound
from ..format.files import RECEIVED_FILMS

NO_FIGURE = "\N{EN DASH}"


@dataclass(frozen=True)
class Column:
    heading: str
    metric: Metric


@dataclass(frozen=True)
class Reading:
    text: str
    bound: str = ""  # the clock's, if it applies


@dataclass(frozen=True)
class Table:
    title: str
    columns: list[Column]
    rows: list[tuple[Member, list[Reading]]]
    note: str


@dataclass(frozen=True)
class GroupTables:
    typical: Table
    summary: Table
    by_topic: dict[str, list[Table]]
    health: Table
    processes: list[Table]


def columns_of(table: TableName) -> list[Column]:
    metrics = [metric for metric in (*METRICS, *REPORT_ONLY) if table in metric.tables]
    metrics.sort(key=lambda metric: metric.tables[table])
    return [Column(metric.tables[table][1], metric) for metric in metrics]


def tables_for(group: Group, playout_ms: float) -> GroupTables:
    seals_frames = group.seals_frames

    def table(title: str, name: TableName, note: str = "") -> Table:
        columns = [c for c in columns_of(name) if seals_frames or c.metric.key != "incomplete"]
        rows = [(m, [_reading(c.metric, m.results) for c in columns]) for m in group.members]
        return Table(title, columns, rows, note)

    buffer = f"a playout buffer of {playout_ms:g} ms"
    speech = table(
        "Speech quality, estimated",
        "speech",
        "An estimate by the E-model of ITU-T G.107, not a listening test. It assumes "
        f"{impairment_of(group.media.codec).name}, and G.107's default telephone and room. The "
        f"delay from mouth to ear is one packet's time, the call's least delay and {buffer}; late "
        "packets count as lost. With no delay or loss, G.711 has R 93.2 and MOS 4.41. A trial is "
        "outside the model if it has another codec, or if its delay, loss or bursts are beyond "
        "what G.107 permits. Its score is then a rough guide, and R stops at 0.",
    )
    frames = table(
        "Frames",
        "frames",
        "A frame is complete once all its packets are open, and shown if it and all that it "
        f"depends on are in time for {buffer}. A freeze is a gap between shown frames of three "
        "frame times, or one and 150 ms, whichever is longer. Counts are over all trials.",
    )
    pictures = table(
        "Key frames and pictures",
        "pictures",
        "A frame is frozen if it, or a frame that it depends on, was lost or late. SSIM is 1 if a "
        "viewer would have seen exactly the source's pictures. It is measured during a run, so it "
        "is blank for a call by hand, and if another playout buffer shows other frames.",
    )
    if group.media.kind == "video":
        playout = [frames, pictures] if group.media.codec in RECEIVED_FILMS else [frames]
    else:
        playout = [speech] if is_speech(group.media) else []
    packets = table(
        "Every packet",
        "packets",
        f"Over all trials. Late: opened, but too late for {buffer}. Lost: never opened. Opened is "
        "in time plus late, and includes the reordered. Duplicates, rejected datagrams and those "
        "from strangers were dropped, and are outside the sum."
        + " Incomplete: arrived, but another piece of the sealed frame did not."
        * seals_frames,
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
    return GroupTables(
        typical=table("Typical figures", "typical"),
        summary=table("Summary", "summary"),
        by_topic={
            "delay": [table("The parts of the delay", "parts", parts_note)],
            "jitter": [table("Measures of delay variation", "jitter", ipdv_note)],
            "packets": [packets, table("Loss", "loss", loss_note)],
            "playout": playout,
            "cost": [table("Cost of a packet, and bit rate", "cost", cost_note)],
        },
        health=table(group.title, "health"),
        processes=[table("Server", "server"), table("Client", "client")],
    )


def _reading(metric: Metric, arm: ArmResults) -> Reading:
    if (value := metric.of_arm(arm)) is None:
        return Reading(NO_FIGURE)
    bound = format_bound(arm.clock_bound_ms) if metric.unit.one_way and arm.clock_bound_ms else ""
    return Reading(f"{value:,.{metric.unit.decimals}f}", bound)
