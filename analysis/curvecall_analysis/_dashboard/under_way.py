"""Reads the logs of a call that is still writing them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from .._arrays import Rows, column
from .._errors import UnusableTrialError
from .._read.clock import SHARED_CLOCK
from .._read.index import read_index
from .._read.logs import RECEIVED_COLUMNS, SENT_COLUMNS, Logs, StreamSource, parse_table
from .._read.packets import opened_packets, sent_packets
from ..format import files
from ..format.records import ReceiverRecord, SenderRecord, Stream
from ..format.topology import SERVER, Topology
from .traces import Trace, direction_of, drawn_of, stream_trace

TAIL_BYTES = 1 << 18  # of each log: about 3,000 packets, so that a long call costs no more

_SETTLING_PACKETS = 256  # after so many, jitter keeps under a millionth of its starting value


@dataclass(frozen=True)
class CallUnderWay:
    topology: Topology
    stream: Stream
    folder: Path  # the trial's
    server_calls: Path | None  # where the server logs its calls, if that is on this host

    @property
    def can_be_read(self) -> bool:
        drawn = drawn_of(self.topology.streams)
        return any(self.server_calls or SERVER not in route for route in drawn)

    def traces(self) -> list[Trace]:
        """Empty before the first packet, and once the logs have been collected."""
        try:
            found = [self._trace(source) for source in self._sources()]
        except (FileNotFoundError, UnusableTrialError):
            return []
        return [trace for trace in found if trace]

    def _sources(self) -> list[StreamSource]:
        # The logs of the server's earlier calls have been moved to their trials.
        log = self.server_calls and next(self.server_calls.glob(f"*/{files.SENT}"), None)
        drawn = [route for route in drawn_of(self.topology.streams) if log or SERVER not in route]
        index = read_index(self.topology, log.parent if log else self.folder, self.folder)
        return [stream for stream in index.streams if stream.route in drawn]

    def _trace(self, source: StreamSource) -> Trace | None:
        received, received_is_cut = _read_tail(
            source.receiver_logs / files.RECEIVED, RECEIVED_COLUMNS
        )
        sent, sent_is_cut = _read_tail(source.sender_logs / files.SENT, SENT_COLUMNS)
        if not len(received) or not len(sent):
            return None
        # The ends write their records last. Only these two fields bear on a packet's times.
        receiver = ReceiverRecord.model_construct(stream=self.stream, unit="frame")  # type: ignore[call-arg]
        sender = SenderRecord.model_construct()  # type: ignore[call-arg]
        # The ends flush at different moments, so either log may be ahead of the other.
        logs = Logs(sent, received[np.isin(received["seq"], sent["seq"])], sender, receiver)
        seq = logs.of_opened("seq")
        unsettled = seq[: _SETTLING_PACKETS * (received_is_cut or sent_is_cut)]
        if (first_seq := int(unsettled.max(initial=-1)) + 1) > seq.max(initial=-1):
            return None
        # A packet is lost, rather than on its way, once a later one has been opened.
        logs = replace(logs, sent=sent[column(sent, "seq") <= seq.max()])
        packets = sent_packets(logs)
        opened = opened_packets(logs, packets, SHARED_CLOCK)
        direction = direction_of(source.route, self.topology)
        return stream_trace(direction, packets, opened, logs.incomplete_seq, first_seq)


def _read_tail(file: Path, columns: Sequence[str]) -> tuple[Rows, bool]:
    """Whole rows only, and whether some are left out. The first stays, as times count from it."""
    with file.open("rb") as log:
        size = file.stat().st_size
        head = log.readline() + log.readline()
        if is_cut := size - TAIL_BYTES > len(head):
            log.seek(size - TAIL_BYTES)
            log.readline()
        content = head + log.read(TAIL_BYTES)
    return parse_table(file.name, content, columns), is_cut
