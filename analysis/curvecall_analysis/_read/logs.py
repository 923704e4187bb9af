"""Reads one trial's files, and refuses those that would give a wrong figure."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
from pydantic import BaseModel, Field, ValidationError

from .._arrays import Ints, Rows, column
from .._errors import UnusableTrialError
from .._text import first_problem, one_line
from ..format import files
from ..format.files import RECEIVED, SENT
from ..format.records import ClientsRecord, FrameType, ReceiverRecord, SenderRecord
from ..format.topology import Route

_Record = TypeVar("_Record", bound=BaseModel)

SENT_COLUMNS = (
    *("seq", "rtp_timestamp", "plain_bytes", "wire_bytes"),
    *("due_ns", "seal_start_ns", "seal_end_ns"),
)
RECEIVED_COLUMNS = "seq", "arrival_ns", "open_start_ns", "open_end_ns", "status"
_PROBE_COLUMNS = "client_send_ns", "server_receive_ns", "server_send_ns", "client_receive_ns"
# Release 0.2.0 lacks the first two, and only a browser's logs have the others.
_NEWER_COLUMNS = "seal_work_ns", "frame_type", "header_bytes", "sent_ns"
# Longer than any that we know. The other columns are numbers.
_WORDS = {"status": "U12", "frame_type": "U12"}
_STATUSES = "ok", "duplicate", "rejected", "incomplete"


@dataclass(frozen=True)
class Logs:
    sent: Rows
    received: Rows
    sender: SenderRecord
    receiver: ReceiverRecord

    def has(self, name: str) -> bool:
        """Whether the sender logged that column."""
        return name in (self.sent.dtype.names or ())

    def of_opened(self, name: str) -> Ints:
        """A column of the receiver's log, without the duplicate and rejected datagrams."""
        return self.of_status("ok", name)

    @property
    def incomplete_seq(self) -> Ints:
        """The packets that arrived, but whose sealed frame never became whole."""
        waited = self.of_status("incomplete", "seq")
        if not len(waited):
            return waited
        return np.setdiff1d(np.intersect1d(waited, self.sent["seq"]), self.of_opened("seq"))

    def of_status(self, status: str, name: str) -> Ints:
        return np.compress(self.received["status"] == status, column(self.received, name))

    def in_arrival_order(self, arrival_ns: Ints) -> Ints:
        """The places of these rows. A sealed frame's pieces are logged when it is opened."""
        by_frame = self.receiver.unit == "frame"
        return np.argsort(arrival_ns, kind="stable") if by_frame else np.arange(len(arrival_ns))


class Callers(ClientsRecord, frozen=True):
    """Of the process that dialled. One that made a single call leaves these out."""

    calls: int = 1
    failures: dict[int, str] = Field(default_factory=dict)
    misrouted: int = 0
    setup_ms: float | None = None  # of that single call


class StreamSource(NamedTuple):
    """A stream, the names of its two ends, and their summaries. Their logs lie beside those."""

    route: Route
    sender: str
    receiver: str
    sender_summary: Path
    receiver_summary: Path

    @property
    def sender_logs(self) -> Path:
        return self.sender_summary.parent

    @property
    def receiver_logs(self) -> Path:
        return self.receiver_summary.parent


def read_logs(stream: StreamSource, notes: list[str]) -> Logs:
    """Raises UnusableTrialError. Damage that leaves the figures right is added to `notes`."""
    logs = Logs(
        read_table(stream.sender_logs / SENT, SENT_COLUMNS, notes),
        read_table(stream.receiver_logs / RECEIVED, RECEIVED_COLUMNS, notes),
        read_record(stream.sender_summary, SenderRecord),
        read_record(stream.receiver_summary, ReceiverRecord),
    )
    if logs.sender.call_id != logs.receiver.call_id:
        names = f"{stream.sender_summary.name} and {stream.receiver_summary.name}"
        raise UnusableTrialError(f"{names} describe different calls")
    _check_sent(logs, stream.sender)
    _check_received(logs, stream.receiver)
    return logs


def read_probes(client_folder: Path, notes: list[str]) -> Rows:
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


def read_table(file: Path, columns: Sequence[str], notes: list[str]) -> Rows:
    content = _read_bytes(file)
    if content and not content.endswith(b"\n"):
        notes.append(f"{file.name} is cut off mid-line, and its last line was ignored")
    return parse_table(file.name, content, columns)


def parse_table(name: str, content: bytes, columns: Sequence[str]) -> Rows:
    # A number that was cut short still parses, so only the newline proves a row whole.
    header, _, body = content[: content.rfind(b"\n") + 1].partition(b"\n")
    names = header.decode(errors="replace").strip().split(",")
    if missing := [each for each in columns if each not in names]:
        raise UnusableTrialError(f"{name} has no column {missing[0]}")
    wanted = [*columns, *(each for each in _NEWER_COLUMNS if each in names)]
    types = np.dtype([(each, _WORDS.get(each, "int64")) for each in wanted])
    if not body.strip():
        return np.empty(0, types)
    places = [names.index(each) for each in wanted]
    try:
        lines = body.decode().splitlines()
        return np.loadtxt(lines, types, comments=None, delimiter=",", usecols=places, ndmin=1)
    except ValueError as error:
        raise UnusableTrialError(f"{name} is damaged ({one_line(str(error))})") from error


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
    if logs.has("frame_type") and not np.isin(logs.sent["frame_type"], list(FrameType)).all():
        raise UnusableTrialError(f"{SENT} is damaged (a row has an unknown frame type)")


def _check_received(logs: Logs, receiver: str) -> None:
    if not np.isin(logs.received["status"], _STATUSES).all():
        raise UnusableTrialError(f"{RECEIVED} is damaged (a row has an unknown status)")
    opened = logs.of_opened("seq")
    # Without the receiver's own count, missing rows would pass for lost packets.
    if len(opened) != logs.receiver.packets_opened:
        raise UnusableTrialError(
            f"{RECEIVED} is cut off or damaged: it has {len(opened)} whole rows of opened "
            f"packets, but the {receiver} opened {logs.receiver.packets_opened}"
        )
    if not np.diff(np.sort(opened)).all():
        raise UnusableTrialError(f"{RECEIVED} is damaged (a packet is opened twice)")
    if not np.isin(opened, column(logs.sent, "seq")).all():
        raise UnusableTrialError(f"{RECEIVED} has an opened packet that {SENT} lacks")
