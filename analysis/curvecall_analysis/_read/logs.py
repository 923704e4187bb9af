"""Reads one trial's files, and refuses those that would give a wrong figure."""

import io
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd
from pydantic import BaseModel, ValidationError

from .._arrays import Ints, column
from .._errors import UnusableTrialError
from .._text import first_problem, one_line
from ..format import files
from ..format.files import RECEIVED, SENT
from ..format.records import FrameType, ReceiverRecord, SenderRecord

_Record = TypeVar("_Record", bound=BaseModel)

_SENT_COLUMNS = dict.fromkeys(
    ("seq", "rtp_timestamp", "plain_bytes", "wire_bytes", "due_ns", "seal_start_ns", "seal_end_ns"),
    "int64",
)
_NEWER_COLUMNS = {"seal_work_ns": "int64", "frame_type": "category"}  # not in release 0.2.0
_RECEIVED_COLUMNS = {
    **dict.fromkeys(("seq", "arrival_ns", "open_start_ns", "open_end_ns"), "int64"),
    "status": "category",
}
_PROBE_COLUMNS = dict.fromkeys(
    ("client_send_ns", "server_receive_ns", "server_send_ns", "client_receive_ns"), "int64"
)
_STATUSES = {"ok", "duplicate", "rejected", "incomplete"}


@dataclass(frozen=True)
class Logs:
    sent: pd.DataFrame
    received: pd.DataFrame
    sender: SenderRecord
    receiver: ReceiverRecord

    def of_opened(self, name: str) -> Ints:
        """A column of the receiver's log, without the duplicate and rejected datagrams."""
        return self.of_status("ok", name)

    @property
    def arrived_seq(self) -> Ints:
        """The packets that were opened, or that waited in vain for the rest of a sealed frame."""
        arrived = np.append(self.of_opened("seq"), self.of_status("incomplete", "seq"))
        return np.intersect1d(arrived, column(self.sent, "seq"))

    def of_status(self, status: str, name: str) -> Ints:
        return column(self.received, name)[np.flatnonzero(self.received["status"].array == status)]

    def in_arrival_order(self, arrival_ns: Ints) -> Ints:
        """The places of these rows. A sealed frame's pieces are logged when it is opened."""
        by_frame = self.receiver.unit == "frame"
        return np.argsort(arrival_ns, kind="stable") if by_frame else np.arange(len(arrival_ns))


class StreamSource(NamedTuple):
    """Who sent a stream and who received it, and where each of them logged it."""

    sender: str
    receiver: str
    sender_logs: Path
    receiver_logs: Path
    client: int = 1  # whose link it crossed last


def read_logs(stream: StreamSource, notes: list[str]) -> Logs:
    """Raises UnusableTrialError. Damage that leaves the figures right is added to `notes`."""
    is_servers = stream.sender == "server"
    names = (files.SERVER, files.CLIENT) if is_servers else (files.SENDER, files.RECEIVER)
    logs = Logs(
        read_table(stream.sender_logs / SENT, _SENT_COLUMNS, notes),
        read_table(stream.receiver_logs / RECEIVED, _RECEIVED_COLUMNS, notes),
        read_record(stream.sender_logs / names[0], SenderRecord),
        read_record(stream.receiver_logs / names[1], ReceiverRecord),
    )
    if logs.sender.call_id != logs.receiver.call_id:
        raise UnusableTrialError(f"{names[0]} and {names[1]} describe different calls")
    _check_sent(logs, stream.sender)
    _check_received(logs, stream.receiver)
    return logs


def read_probes(client_folder: Path, notes: list[str]) -> pd.DataFrame:
    return read_table(client_folder / files.PROBES, _PROBE_COLUMNS, notes)


def _read_bytes(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except OSError as error:
        raise UnusableTrialError(f"cannot read {file.name} ({error.strerror})") from error


def read_record(file: Path, model: type[_Record]) -> _Record:
    try:
        return model.model_validate_json(_read_bytes(file))
    except ValidationError as error:
        raise UnusableTrialError(f"{file.name} is damaged ({first_problem(error)})") from error


def read_table(file: Path, columns: Mapping[str, str], notes: list[str]) -> pd.DataFrame:
    content = _read_bytes(file)
    # A number that was cut short still parses, so only the newline proves a row whole.
    whole_lines = content[: content.rfind(b"\n") + 1]
    if len(whole_lines) < len(content):
        notes.append(f"{file.name} is cut off mid-line, and its last line was ignored")
    types = {**columns, **_NEWER_COLUMNS}
    try:
        table = pd.read_csv(io.BytesIO(whole_lines), dtype=types, index_col=False)
    except (ValueError, OverflowError) as error:
        raise UnusableTrialError(f"{file.name} is damaged ({one_line(str(error))})") from error
    if missing := [name for name in columns if name not in table]:
        raise UnusableTrialError(f"{file.name} has no column {missing[0]}")
    return table


def _check_sent(logs: Logs, sender: str) -> None:
    if not logs.sender.completed:
        raise UnusableTrialError(f"the {sender} stopped before the end of the stream")
    seq = column(logs.sent, "seq")
    if len(seq) != logs.sender.packets_sent:
        raise UnusableTrialError(
            f"{SENT} is cut off or damaged: it has {len(seq)} whole rows, "
            f"but the {sender} sent {logs.sender.packets_sent} packets"
        )
    if (seq[1:] <= seq[:-1]).any():
        raise UnusableTrialError(f"{SENT} is damaged (its sequence numbers do not rise)")
    if "frame_type" in logs.sent and not set(logs.sent["frame_type"].unique()) <= set(FrameType):
        raise UnusableTrialError(f"{SENT} is damaged (a row has an unknown frame type)")


def _check_received(logs: Logs, receiver: str) -> None:
    if not set(logs.received["status"].unique()) <= _STATUSES:
        raise UnusableTrialError(f"{RECEIVED} is damaged (a row has an unknown status)")
    opened = logs.of_opened("seq")
    # Without the receiver's own count, missing rows would pass for lost packets.
    if len(opened) != logs.receiver.packets_opened:
        raise UnusableTrialError(
            f"{RECEIVED} is cut off or damaged: it has {len(opened)} whole rows of opened "
            f"packets, but the {receiver} opened {logs.receiver.packets_opened}"
        )
    if not pd.Index(opened).is_unique:
        raise UnusableTrialError(f"{RECEIVED} is damaged (a packet is opened twice)")
    if not np.isin(opened, column(logs.sent, "seq")).all():
        raise UnusableTrialError(f"{RECEIVED} has an opened packet that {SENT} lacks")
