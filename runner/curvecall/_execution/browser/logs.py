"""Writes a call between browsers as the logs that our own ends would have written."""

import secrets
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from curvecall_analysis.format import files
from curvecall_analysis.format.browser import BrowserStream
from curvecall_analysis.format.observed import RECORDED
from curvecall_analysis.format.records import (
    ClientRecord,
    ClientsRecord,
    Health,
    ReceiverRecord,
    SenderRecord,
    Stream,
)
from curvecall_analysis.format.streams import IndexedStream, StreamIndex
from curvecall_analysis.format.topology import SERVER, Route

from ..._common.errors import Failure
from ..._experiment.arm_plan import ArmPlan
from ..programs.journal import Datagram
from ..programs.streams import may_be_rtp
from .frames import RECEIVED_COLUMNS, SENT_COLUMNS, match_frames
from .handshakes import SETUP_COLUMNS, setup_rows
from .messages import PeerReport, PeersReport
from .pictures import play_out_pictures
from .sound import play_out_sound


def write_logs(
    plan: ArmPlan,
    report: PeersReport,
    datagrams: Sequence[Datagram],
    media_file: Path | None,
    folder: Path,
) -> str:
    """Returns the call's id."""
    call_id = secrets.token_hex(8)
    _write_table(folder / files.SETUPS, SETUP_COLUMNS, setup_rows(report.handshakes, datagrams))
    if not plan.topology.plays:
        failed = [n for n, each in enumerate(report.handshakes, start=1) if not each.has_ended]
        callers = ClientsRecord(
            call_id=call_id,
            calls=len(report.handshakes),
            failures=dict.fromkeys(failed, "the browsers did not connect"),
            silent=failed,
            misrouted=0,
            strangers=0,
            health=_health(report.client_cpu_ms),
        )
        _write_record(folder / files.CLIENTS, callers)
    streams = [
        _write_stream(route, plan, report, datagrams, media_file, folder, call_id)
        for route in plan.topology.streams
        if media_file
    ]
    _write_record(folder / files.STREAMS, StreamIndex(streams=streams))
    return call_id


def _write_stream(
    route: Route,
    plan: ArmPlan,
    report: PeersReport,
    datagrams: Sequence[Datagram],
    media_file: Path,
    trial: Path,
    call_id: str,
) -> IndexedStream:
    is_up, duration_s = route.sender != SERVER, plan.settings.duration
    sender, receiver = (report.peers[end] for end in route)
    spoken, heard = (files.SERVER, files.CLIENT)
    if is_up:
        spoken, heard = f"up/{files.SENDER}", f"up/{files.RECEIVER}"
    folder = (trial / spoken).parent
    folder.mkdir(exist_ok=True)
    wire, played = plan.medium.format, None
    if sender.camera:
        played = play_out_pictures(sender, receiver, media_file, wire, folder)
    elif sender.spoken:
        played = play_out_sound(sender, receiver, media_file, duration_s, folder)
    if not played or not played.frames:
        raise Failure(f"the {plan.topology.name_of(route.sender)}'s browser encoded no frame")
    frames = sorted(played.frames, key=lambda frame: frame.start)
    own = [each for each in datagrams if each.is_up == is_up]
    matched = match_frames(sender, receiver, frames, own, duration_s)
    _write_table(folder / files.SENT, SENT_COLUMNS, matched.sent)
    _write_table(folder / files.RECEIVED, RECEIVED_COLUMNS, matched.received)
    sent = SenderRecord(
        call_id=call_id,
        packets_sent=len(matched.sent),
        completed=True,
        health=_health(sender.cpu_ms),
    )
    _write_record(trial / spoken, sent)
    received = ReceiverRecord(
        call_id=call_id,
        stream=Stream(
            **wire.model_dump(include={"clock_rate", "ticks", "ticks_per_unit", "channels"}),
            codec=RECORDED,
            ssrc=sender.stated("outbound-rtp")["ssrc"],
            first_timestamp=frames[0].timestamp,
        ),
        unit="packet" if sender.spoken else "frame",
        packets_opened=sum(status == "ok" for *_, status in matched.received),
        overflowed=0,
        health=_health(receiver.cpu_ms),
    )
    if not is_up:  # its time to set up is in setups.csv
        received = ClientRecord(**dict(received), setup_ms=0, strangers=0)
    _write_record(trial / heard, received)
    record = BrowserStream(
        packets_relayed=sum(map(may_be_rtp, own)),
        repaired=matched.repaired,
        repair_bytes=matched.repair_bytes,
        padding_kbps=8 * matched.padding_bytes / (1000 * duration_s),
        end_to_end_ms=played.end_to_end_ms,
        viewing=played.viewing,
        sender_statistics=sender.statistics,
        receiver_statistics=receiver.statistics,
        packets_sent=sender.stated("outbound-rtp", last=True)["packetsSent"],
        packets_received=receiver.stated("inbound-rtp", last=True).get("packetsReceived", 0),
        **_stated_figures(sender, receiver),
    )
    _write_record(folder / files.BROWSER, record)
    return IndexedStream(**route._asdict(), sender_summary=spoken, receiver_summary=heard)


def _stated_figures(sender: PeerReport, receiver: PeerReport) -> dict[str, Any]:
    """The fields of a BrowserStream that come from getStats."""
    inbound, outbound = receiver.stated("inbound-rtp"), sender.stated("outbound-rtp")

    def ratio(part: str, whole: str, factor: float) -> float | None:
        return factor * inbound[part] / inbound[whole] if inbound.get(whole) else None

    return {
        "jitter_buffer_ms": ratio("jitterBufferDelay", "jitterBufferEmittedCount", 1000),
        "concealed_pct": ratio("concealedSamples", "totalSamplesReceived", 100),
        "retransmitted": outbound.get("retransmittedPacketsSent", 0),
        "requests": inbound.get("nackCount", 0),
        "target_kbps": outbound.get("targetBitrate", 0) / 1000 or None,
    }


def _health(cpu_ms: float) -> Health:
    return Health(warmup_packets=0, jit_ms=0, gc_ms=0, gc_count=0, pause_max_ms=0, cpu_ms=cpu_ms)


def _write_table(file: Path, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with file.open("w") as table:
        for row in (columns, *rows):
            print(*row, sep=",", file=table)


def _write_record(file: Path, record: BaseModel) -> None:
    file.write_text(record.model_dump_json(indent=2) + "\n")
