"""Reads the logs of a call that is still writing them."""

import io
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from .._arrays import column
from .._read.clock import SHARED_CLOCK
from .._read.logs import Logs, StreamSource
from .._read.packets import incomplete_seq, opened_packets, sent_packets
from ..format import files
from ..format.records import ReceiverRecord, SenderRecord, Stream
from ..format.settings import CallKind
from .traces import Packets, Trace, stream_trace

TAIL_BYTES = 1 << 18  # of each log: about 3,000 packets, so that a long call costs no more

_SETTLING_PACKETS = 256  # after so many, jitter keeps under a millionth of its starting value


@dataclass(frozen=True)
class CallUnderWay:
    kind: CallKind
    stream: Stream
    folder: Path  # the trial's
    server_calls: Path | None  # where the server logs its calls, if that is on this host

    @property
    def can_be_read(self) -> bool:
        """A conference's parties log both ends of every stream."""
        return self.kind == "conference" or (self.kind != "setup-only" and bool(self.server_calls))

    def traces(self) -> list[Trace]:
        """Empty before the first packet, and once the logs have been collected."""
        try:
            found = [self._trace(source) for source in self._sources()]
        except (FileNotFoundError, pd.errors.EmptyDataError):
            return []
        return [trace for trace in found if trace]

    def _sources(self) -> list[StreamSource]:
        if self.kind == "conference":
            ends = files.spoken_folder(self.folder, 1, 2), files.heard_folder(self.folder, 1, 2)
            return [StreamSource("party 1", "party 2", *ends)]
        # The logs of the server's earlier calls have been moved to their trials.
        if not (log := self.server_calls and next(self.server_calls.glob(f"*/{files.SENT}"), None)):
            return []
        down = StreamSource("server", "client", log.parent, self.folder)
        up = StreamSource("client", "server", self.folder / files.UPLINK, log.parent / files.UPLINK)
        return [down, up] if self.kind == "two-way" else [down]

    def _trace(self, source: StreamSource) -> Trace | None:
        received, received_is_cut = _read_tail(source.receiver_logs / files.RECEIVED)
        sent, sent_is_cut = _read_tail(source.sender_logs / files.SENT)
        if received.empty or sent.empty:
            return None
        # The ends write their records last. Only these two fields bear on a packet's times.
        receiver = ReceiverRecord.model_construct(stream=self.stream, unit="frame")  # type: ignore[call-arg]
        sender = SenderRecord.model_construct()  # type: ignore[call-arg]
        # The ends flush at different moments, so either log may be ahead of the other.
        logs = Logs(sent, received[received["seq"].isin(sent["seq"])], sender, receiver)
        seq = logs.of_opened("seq")
        unsettled = seq[: _SETTLING_PACKETS * (received_is_cut or sent_is_cut)]
        if (first_seq := int(unsettled.max(initial=-1)) + 1) > seq.max(initial=-1):
            return None
        # A packet is lost, rather than on its way, once a later one has been opened.
        logs = replace(logs, sent=sent[column(sent, "seq") <= seq.max()])
        packets = sent_packets(logs)
        opened = opened_packets(logs, packets, SHARED_CLOCK)
        route, incomplete = (source.sender, source.receiver), incomplete_seq(logs, packets, opened)
        return stream_trace(
            Packets(route, packets, opened, incomplete),
            named=self.kind != "one-way",
            first_seq=first_seq,
        )


def _read_tail(file: Path) -> tuple[pd.DataFrame, bool]:
    """Whole rows only, and whether some are left out. The first stays, as times count from it."""
    with file.open("rb") as log:
        size = file.stat().st_size
        head = log.readline() + log.readline()
        if is_cut := size - TAIL_BYTES > len(head):
            log.seek(size - TAIL_BYTES)
            log.readline()
        content = head + log.read(TAIL_BYTES)
    return pd.read_csv(io.BytesIO(content[: content.rfind(b"\n") + 1]), index_col=False), is_cut
