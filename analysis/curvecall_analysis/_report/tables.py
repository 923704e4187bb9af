"""The report's tables of figures, as text."""

from dataclasses import dataclass, replace
from itertools import compress

from .._look.tables import Heading
from .._look.titles import buffer_in_words, title_of
from .._metrics.arm import ArmResults
from .._metrics.declarations import METRICS, REPORT_ONLY, figure_of
from .._metrics.formulas.playout import impairment_of
from .._metrics.metric import Metric, TableName
from .._stats.groups import Group, Member
from .._text import format_bound
from ..format.files import RECEIVED_FILMS
from ..format.settings import Buffer

NO_FIGURE = "\N{EN DASH}"
_SETUP_NOTE = (
    "The handshake runs from the key exchange's first datagram until both ends have their keys. "
    "The cookie before it and the clock probes after it are the testbed's own."
)
_HANDSHAKES_NOTE = (
    "From the key exchange's first datagram until both ends have their keys. The mean is of the "
    "handshakes that ended. In a percentile, those that failed count as the slowest."
)
_EXCHANGE_NOTE = (
    "Round trips are the fewest that a handshake took. The others are means of those that ended, "
    "with what both ends sent again. The testbed's own cookie is in no other time or size, though "
    "a call that never gets it counts as failed."
)
_DTLS_NOTE = " For dtls-srtp, the cookie includes the exchange of fingerprints."
_TAMPERING_NOTE = (
    "Over all trials. Tampered: altered by the relay, and then delivered. Rejected: datagrams "
    "that failed their check, with each copy of a duplicate and each piece of a sealed frame. Got "
    "through: opened all the same, and passed on to the player."
)
_REPAIR_NOTE = (
    "The receiver asked for missing packets, and the sender sent them again. Lost by the link: a "
    "packet's first sending did not arrive. Repaired: a later one did, whether or not in time. "
    "Counts are over all trials. In a conference, one retransmission can repair a packet for "
    "several listeners."
)
_SPEECH_NOTE = (
    "An estimate by the E-model of ITU-T G.107, not a listening test. It assumes {}, and G.107's "
    "default telephone and room. The delay from mouth to ear is one packet's time, {} and {}; late "
    "packets count as lost. With no delay or loss, G.711 has R 93.2 and MOS 4.41. A trial is "
    "outside the model if its delay, loss or bursts are beyond what G.107 permits. Its score is "
    "then a rough guide, and R stops at 0."
)
_SOUND_NOTE = (
    "What was played through {}, against what was spoken. STOI predicts how well speech is "
    "understood, and ViSQOL how listeners would rate it. Both are models, and neither counts delay."
)
_BUFFER_NOTE = (
    "A model, by the rule of WebRTC's NetEq. The delay is a mean over the packets, and comes on "
    "top of the call's least delay."
)
_PARTIES_NOTE = (
    "Rates are of one party's UDP payloads, as they were sent. All parties share a process, and "
    "each is given an equal share of its CPU time. streams.csv has every stream's own figures."
)
_BROWSER_NOTE = (
    "End-to-end delay is from mouth to ear, or from capture to screen, without a real device's "
    "buffers. The bit rate is the encoder's target as the call ends. Padding probes the link, and "
    "is in no other bit rate. A browser's sound, frames and freezes are what its own buffer "
    "played, whatever --playout says."
)
_WIRE_NOTE = (
    "Network delay runs from when a packet entered the link until it left. Packets are over all "
    "trials. Sizes and rates are of UDP payloads."
)
_COMMANDS_NOTE = (
    "From the first datagram of either side until the stream's first packet was sent. CPU time is "
    "of a command's whole life, and memory is its peak."
)
_RECORDED_NOTE = (
    "What was played, against what was spoken. A program's own buffer decides what it plays. "
    "These scores are models, and do not count delay."
)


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

    @property
    def headings(self) -> list[Heading]:
        own = (Heading(column.heading, column.metric.unit.symbol) for column in self.columns)
        return [Heading("Arm"), *own]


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


def is_shown(metric: Metric, group: Group) -> bool:
    """The time of call set-up stands in for the handshake's, in a folder that lacks that."""

    def has(key: str) -> bool:
        return any(figure_of(member.results, key) is not None for member in group.members)

    if metric.key not in ("setup_ms", "handshake_ms"):
        return True
    is_older = has("setup_ms") and not has("handshake_ms")
    return metric.key == ("setup_ms" if is_older else "handshake_ms")


def table_of(title: str, columns: list[Column], members: list[Member], note: str = "") -> Table:
    rows = [(m, [_reading(c.metric, m.results) for c in columns]) for m in members]
    return Table(title, columns, rows, note)


def tables_for(group: Group, playout_ms: Buffer) -> GroupTables:
    if not group.setup.arm.commands:
        return _our_tables(group, playout_ms)

    def table(title: str, name: TableName, note: str = "") -> Table:
        return _filled(table_of(title, columns_of(name), group.members, note))

    each_stream = [
        replace(member, results=alone, name=f"{member.name}, {topology.name_of_route(route)}")
        for member in group.members
        for topology in [member.results.setup.topology]
        for route, alone in (*member.results.by_route.items(), *member.results.other_streams)
    ]
    seen = {
        "streams": [_filled(table_of("Every RTP stream", columns_of("wire"), each_stream))],
        "delay": [],
        "jitter": [table("Measures of delay variation", "jitter")],
        "packets": [table("Loss", "loss")],
        "playout": [table("Speech quality, from the sound", "sound", _RECORDED_NOTE)],
    }
    seen = {topic: own for topic, own in seen.items() if all(each.columns for each in own)}
    ours = _our_tables(group.ours, playout_ms) if group.ours else None
    for topic, own in ours.by_topic.items() if ours else ():
        titles = {each.title for each in seen.setdefault(topic, [])}
        seen[topic] += (each for each in own if each.title not in titles)
    if ours:
        seen["delay"][:0] = [ours.typical, ours.summary]
    return GroupTables(
        typical=table_of("What the link saw", columns_of("wire"), group.members, _WIRE_NOTE),
        summary=table_of("The commands", columns_of("commands"), group.members, _COMMANDS_NOTE),
        by_topic=seen,
        health=table(title_of(group), "health"),
        processes=ours.processes if ours else [],
    )


def _our_tables(group: Group, playout_ms: Buffer) -> GroupTables:
    seals_frames = group.seals_frames
    dtls = _DTLS_NOTE * any(member.results.setup.arm.in_band for member in group.members)

    def table(title: str, name: TableName, note: str = "") -> Table:
        columns = [c for c in columns_of(name) if seals_frames or c.metric.key != "incomplete"]
        return table_of(
            title, [c for c in columns if is_shown(c.metric, group)], group.members, note
        )

    health, client = table(title_of(group), "health"), table("Client", "client")
    if not group.setup.has_media:
        times = table("Handshake time", "handshakes", _HANDSHAKES_NOTE)
        exchange = table("What a handshake takes", "exchange", _EXCHANGE_NOTE + dtls)
        return GroupTables(times, exchange, {"setup": []}, _filled(health), [client])
    by_topic = {}
    if (directions := _directions(group)).rows:
        by_topic["streams"] = [directions]
    if group.is_forwarded:
        by_topic["streams"] = [table("A party and the server", "parties", _PARTIES_NOTE)]
    if any(trial.handshakes for trial in group.trials):
        by_topic["setup"] = [table("Before the first packet", "setup", _SETUP_NOTE + dtls)]
    buffer = buffer_in_words(playout_ms)
    has_round_trip = any(member.results.has_round_trip for member in group.members)
    least = "half the least round trip" if has_round_trip else "the call's least delay"
    ours, in_browser = bool(group.in_java), group.setup.arm.in_browser
    frames = table(
        "Frames",
        "frames",
        "A frame is complete once all its packets are open. "
        + f"It is shown if it and all it depends on are complete by its turn, behind {buffer}. "
        * ours
        + "A browser waits for a frame, and shows it however late. " * in_browser
        + "A freeze is a gap between shown frames of three times the mean of the last 30, or of "
        "that mean and 150 ms if longer. Counts are over all trials.",
    )
    pictures = table(
        "Key frames and pictures",
        "pictures",
        "A frame is frozen if it, or a frame that it depends on, was missing at its turn. " * ours
        + "In a browser, a frame is frozen if it was never shown, or never sent. " * in_browser
        + "SSIM is 1 if a viewer would have seen exactly the source's pictures."
        + " It is measured during a run, so it is blank for a call by hand, and if another playout "
        "buffer shows other frames." * any((s.viewing or s).ssim is None for s in group.streams),
    )
    playout = []
    if group.media.kind == "video":
        playout = [frames, pictures] if group.media.codec in RECEIVED_FILMS else [frames]
    elif codec := impairment_of(group.media):
        note = _SPEECH_NOTE.format(codec.name, least, buffer)
        playout = [table("Speech quality, estimated", "speech", note)]
    sound = _filled(table("Speech quality, from the sound", "sound", _SOUND_NOTE.format(buffer)))
    adapted = _filled(table("The playout buffer", "buffer", _BUFFER_NOTE))
    browser = _filled(table("In the browser", "browser", _BROWSER_NOTE))
    playout = [each for each in playout if group.in_java or each is frames]
    playout += [each for each in (browser, sound, adapted) if each.columns]
    packets = table(
        "Every packet",
        "packets",
        f"Over all trials. Late: opened, but too late for {buffer}. Lost: never opened. Opened is "
        "in time plus late, and includes the reordered. Duplicates, rejected datagrams and those "
        "from strangers were dropped, and are outside the sum."
        + " Incomplete: arrived, but another piece of the sealed frame did not."
        * seals_frames,
    )
    loss_note = "A burst is a run of consecutive lost packets." + (group.link.shaper != "none") * (
        " Shaper drops are "
        f"{'from server to client' if group.setup.is_downlink_only else 'of both directions'} and "
        "include control packets, so they can exceed the lost."
    )
    parts_note = "Means over the opened packets. Paper delay is seal, network and open alone."
    cost_note = (
        "Payload is the media before sealing. The bit rate adds the RTP header and the suite's "
        "overhead, but not the UDP and IP headers."
        + " It also counts repairs and the requests for them."
        * bool(group.media.repair_ms)
    )
    ipdv_note = "IPDV's percentile is of its size, whatever its sign."
    repair = [table("Repair", "repair", _REPAIR_NOTE)] if group.media.repair_ms else []
    tampering = []
    if any(member.results.setup.tamper for member in group.members):
        tampering = [table("Tampering", "tampering", _TAMPERING_NOTE)]
    return GroupTables(
        typical=table("Typical figures", "typical"),
        summary=table("Over all packets", "summary"),
        by_topic={
            "delay": [table("The parts of the delay", "parts", parts_note)],
            "jitter": [table("Measures of delay variation", "jitter", ipdv_note)],
            "packets": [packets, _filled(table("Loss", "loss", loss_note)), *repair, *tampering],
            "playout": playout,
            "cost": [table("Cost of a packet, and bit rate", "cost", cost_note)],
            **by_topic,
        },
        health=health,
        processes=[table("Server", "server"), client],
    )


def _directions(group: Group) -> Table:
    topology = group.setup.topology
    members = [
        replace(member, results=alone, name=f"{member.name}, {topology.name_of_route(route)}")
        for member in group.members
        for route in group.setup.directions.values()
        if (alone := member.results.by_route.get(route))
    ]
    note = "The other tables and the verdicts cover both directions together."
    return _filled(table_of("Each direction", columns_of("streams"), members, note))


def _filled(table: Table) -> Table:
    """Without the columns that have no figure."""
    kept = [
        any(row[at].text != NO_FIGURE for _, row in table.rows) for at in range(len(table.columns))
    ]
    rows = [(member, list(compress(row, kept))) for member, row in table.rows]
    return replace(table, columns=list(compress(table.columns, kept)), rows=rows)


def _reading(metric: Metric, arm: ArmResults) -> Reading:
    if (value := metric.of_arm(arm)) is None:
        return Reading(NO_FIGURE)
    if isinstance(value, str):
        return Reading(value)
    bound = format_bound(arm.clock_bound_ms) if metric.unit.one_way and arm.clock_bound_ms else ""
    return Reading(f"{value:,.{metric.unit.decimals}f}", bound)
