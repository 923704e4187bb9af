"""Reads what the link saw of two programs, as streams whose ends took no time that we know of."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from .._arrays import Floats, Rows, column, elapsed_ms
from .._errors import UnusableTrialError
from ..format import files
from ..format.observed import RECORDED, RTP_COLUMNS, CommandsRecord, ObservedStream, Usage
from ..format.records import Health, ReceiverRecord, Replay, SenderRecord, Stream
from ..format.topology import SERVER, Route, Topology
from .logs import Logs, StreamSource, read_table

_TICKS_PER_S = 1_000_000


class Observed(NamedTuple):
    record: ObservedStream
    source: StreamSource
    logs: Logs

    @property
    def by_timestamp(self) -> tuple[Floats, Floats] | None:
        """Each arrival's place in the stream and its time. None without a clock rate."""
        if not self.record.clock_rate:
            return None
        timestamps = column(self.logs.sent, "rtp_timestamp")
        steps = (np.diff(timestamps, prepend=timestamps[:1]) + 2**31) % 2**32 - 2**31
        media_ms = np.cumsum(steps) * 1000 / self.record.clock_rate
        arrival_ns = column(self.logs.received, "arrival_ns")
        return media_ms[column(self.logs.received, "seq")], elapsed_ms(arrival_ns[:1], arrival_ns)


def health_of(usage: Usage) -> Health:
    return Health(
        warmup_packets=0, jit_ms=0, gc_ms=0, gc_count=0, pause_max_ms=0, **usage.model_dump()
    )


def read_observed(
    folder: Path, record: CommandsRecord, topology: Topology, notes: list[str]
) -> list[Observed]:
    rows = read_table(folder / files.RTP, RTP_COLUMNS, notes)
    usages = {SERVER: record.server, 1: record.client}
    found = []
    for number, stream in enumerate(record.streams):
        route = Route(stream.sender, 1 - stream.sender)
        sender, receiver = map(topology.name_of, route)
        # Each program's folder takes the place of an end's logs.
        outputs = (folder / name / files.OUTPUT for name in (sender, receiver))
        ends = usages[route.sender], usages[route.receiver]
        logs = _logs(rows[rows["stream"] == number], stream, record, *ends)
        found.append(Observed(stream, StreamSource(route, sender, receiver, *outputs), logs))
    return found


def _logs(
    rows: Rows, stream: ObservedStream, call: CommandsRecord, sender: Usage, receiver: Usage
) -> Logs:
    numbers, firsts = np.unique(rows["packet"], return_index=True)
    sent, left = rows[firsts], np.sort(rows[rows["left_ns"] > 0], order="left_ns")
    if not np.array_equal(numbers, np.arange(stream.packets)) or len(left) != stream.arrivals:
        raise UnusableTrialError(f"{files.RTP} is cut off or damaged: it lacks some of its rows")
    is_first = np.isin(np.arange(len(left)), np.unique(left["packet"], return_index=True)[1])
    entered_ns, sizes = column(sent, "entered_ns"), sent["wire_bytes"]
    return Logs(
        _table(
            seq=numbers,
            rtp_timestamp=sent["rtp_timestamp"],
            **dict.fromkeys(("plain_bytes", "wire_bytes"), sizes),
            **dict.fromkeys(("due_ns", "seal_start_ns", "seal_end_ns"), entered_ns),
        ),
        _table(
            seq=left["packet"],
            **dict.fromkeys(("arrival_ns", "open_start_ns", "open_end_ns"), left["left_ns"]),
            status=np.where(is_first, "ok", "duplicate"),
        ),
        SenderRecord(
            call_id=call.call_id, packets_sent=len(sent), completed=True, health=health_of(sender)
        ),
        ReceiverRecord(
            call_id=call.call_id,
            stream=Stream(
                clock_rate=_TICKS_PER_S,
                ticks=round(call.seconds * _TICKS_PER_S),
                codec=RECORDED,
                ssrc=stream.ssrc,
                first_timestamp=int(sent["rtp_timestamp"][0]),
                replay=Replay(payload_type=stream.payload_type, video=False),
            ),
            packets_opened=int(is_first.sum()),
            overflowed=0,
            health=health_of(receiver),
        ),
    )


def _table(**columns: np.ndarray) -> Rows:
    table = np.empty(len(columns["seq"]), [(name, each.dtype) for name, each in columns.items()])
    for name, values in columns.items():
        table[name] = values
    return table
