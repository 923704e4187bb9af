"""Finds what repair sent for a stream, and which packets it saved."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .._arrays import Ints, Rows, column
from .._errors import UnusableTrialError
from ..format import files
from ..format.browser import BrowserStream
from ..format.records import ForwarderRecord
from .clock import ClockMap
from .logs import Logs, StreamSource, read_table

_RESENT_COLUMNS = "seq", "wire_bytes", "resent_ns"
_SLACK_MS = 1  # by which a repair may be quicker than any first sending


class Datagrams(NamedTuple):
    packets: int = 0
    wire_bytes: int = 0


@dataclass(frozen=True)
class Repairs:
    saved_seq: Ints  # these arrived, though their first sending did not
    by_sender: Datagrams
    by_forwarder: Datagrams
    requests: Datagrams  # the receiver's


NO_REPAIRS = Repairs(np.empty(0, np.int64), Datagrams(), Datagrams(), Datagrams())


class ForwarderLogs(NamedTuple):
    resent: Rows
    spare: Rows


def read_forwarder_logs(folder: Path, record: ForwarderRecord) -> ForwarderLogs:
    resent_columns = (*_RESENT_COLUMNS, "ssrc", "listener")
    return ForwarderLogs(
        _read_whole(folder / files.RESENT, resent_columns, record.packets_resent),
        _read_whole(folder / files.SPARE, ("seq", "ssrc"), record.packets_spare),
    )


def read_repairs(
    stream: StreamSource, logs: Logs, clock: ClockMap, forwarder: ForwarderLogs | None
) -> Repairs:
    """A repair has the bytes of the first sending, so only times and counts tell the two apart."""
    receiver, sent_seq = logs.receiver, column(logs.sent, "seq")
    if not receiver.stream.repair_ms:
        return NO_REPAIRS

    def copies(rows: Rows) -> Ints:
        seq = np.sort(column(rows, "seq"))
        return np.searchsorted(seq, sent_seq, "right") - np.searchsorted(seq, sent_seq)

    file = stream.sender_logs / files.RESENT
    by_sender = _read_whole(file, _RESENT_COLUMNS, logs.sender.packets_resent)
    by_forwarder, resent = by_sender[:0], copies(by_sender)
    if forwarder:
        own, spare = (rows[rows["ssrc"] == receiver.stream.ssrc] for rows in forwarder)
        by_forwarder = own[own["listener"] == stream.route.receiver]
        resent = np.maximum(resent - copies(spare), 0) + copies(by_forwarder)
    received = logs.received[logs.received["status"] != "rejected"]
    received = received[np.isin(received["seq"], sent_seq)]
    arrived = copies(received)
    is_saved = (arrived > 0) & (resent > 0)
    # One copy more than were sent again is the first sending, unless the link makes copies itself.
    if not (arrived[resent == 0] > 1).any():
        is_saved &= arrived <= resent
    early = _before_any_repair(logs.sent, received, by_sender, clock)
    is_saved &= ~np.isin(sent_seq, np.setdiff1d(early, by_forwarder["seq"]))
    return Repairs(
        saved_seq=sent_seq[is_saved],
        by_sender=_datagrams(by_sender),
        by_forwarder=_datagrams(by_forwarder),
        requests=Datagrams(receiver.requests_sent, receiver.request_bytes),
    )


def repairs_in_browser(record: BrowserStream) -> Repairs:
    """Its requests are a part of its RTCP."""
    resent = Datagrams(record.retransmitted, record.repair_bytes)
    return Repairs(np.array(record.repaired, np.int64), resent, Datagrams(), Datagrams())


def _before_any_repair(sent: Rows, received: Rows, resent: Rows, clock: ClockMap) -> Ints:
    """The packets that were sent again, but came sooner than that could have brought them."""
    seq, arrival_ns = column(received, "seq"), column(received, "arrival_ns")
    left_ns = column(sent, "seal_end_ns")[np.searchsorted(sent["seq"], seq)]
    least_ms = clock.one_way_ms(left_ns, arrival_ns).min(initial=np.inf)
    again_seq, firsts = np.unique(resent["seq"], return_index=True)
    own = np.isin(seq, again_seq)
    again_ns = column(resent, "resent_ns")[firsts][np.searchsorted(again_seq, seq[own])]
    took_ms = clock.one_way_ms(again_ns, arrival_ns[own])
    return np.compress(took_ms < least_ms - _SLACK_MS, seq[own])


def _read_whole(file: Path, columns: tuple[str, ...], count: int) -> Rows:
    if not count:
        return np.empty(0, [(name, "int64") for name in columns])
    rows = read_table(file, columns, [])
    if len(rows) != count:
        raise UnusableTrialError(
            f"{file.name} is cut off or damaged: it has {len(rows)} whole rows of {count}"
        )
    return rows


def _datagrams(rows: Rows) -> Datagrams:
    return Datagrams(len(rows), int(column(rows, "wire_bytes").sum()))
