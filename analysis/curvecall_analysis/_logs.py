"""Reads one trial's files, and refuses those that would give a wrong figure."""

import io
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import pandas as pd
from pydantic import BaseModel, ValidationError

from curvecall_analysis._errors import UnusableTrialError
from curvecall_analysis._merge import Call
from curvecall_analysis._text import first_problem, one_line
from curvecall_analysis.format.records import ClientRecord, ServerRecord, ShaperRecord

_Record = TypeVar("_Record", bound=BaseModel)

_SENT_COLUMNS = dict.fromkeys(
    ("seq", "rtp_timestamp", "plain_bytes", "wire_bytes", "due_ns", "seal_start_ns", "seal_end_ns"),
    "int64",
)
_RECEIVED_COLUMNS = {
    **dict.fromkeys(("seq", "arrival_ns", "open_start_ns", "open_end_ns"), "int64"),
    "status": "category",
}
_PROBE_COLUMNS = dict.fromkeys(
    ("client_send_ns", "server_receive_ns", "server_send_ns", "client_receive_ns"), "int64"
)
_STATUSES = ("ok", "duplicate", "rejected")


@dataclass(frozen=True)
class Logs:
    sent: pd.DataFrame
    received: pd.DataFrame
    probes: pd.DataFrame | None  # None on a shared clock, which needs none
    server: ServerRecord
    client: ClientRecord
    shaper: ShaperRecord | None
    remarks: tuple[str, ...]  # damage that the figures survive


def read_logs(call: Call, shaped: bool) -> Logs:
    remarks: list[str] = []
    sent = _read_table(call.server_logs / "sent.csv", _SENT_COLUMNS, remarks)
    received = _read_table(call.client_logs / "received.csv", _RECEIVED_COLUMNS, remarks)
    server = _read_record(call.server_logs / "server.json", ServerRecord)
    client = _read_record(call.client_logs / "client.json", ClientRecord)
    if server.call_id != client.call_id:
        raise UnusableTrialError("server.json and client.json describe different calls")
    _check_sent(sent, server)
    _check_received(received, client, sent)

    probes = shaper = None
    if not call.shared_clock:
        probes = _read_table(call.client_logs / "probes.csv", _PROBE_COLUMNS, remarks)
    if shaped:
        try:
            shaper = _read_record(call.client_logs / "link.json", ShaperRecord)
        except UnusableTrialError as error:
            remarks.append(f"{error}, so the shaper's drop counts are unknown")
    return Logs(sent, received, probes, server, client, shaper, tuple(remarks))


def _read_bytes(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except OSError as error:
        raise UnusableTrialError(f"cannot read {file.name} ({error.strerror})") from error


def _read_record(file: Path, model: type[_Record]) -> _Record:
    try:
        return model.model_validate_json(_read_bytes(file))
    except ValidationError as error:
        raise UnusableTrialError(f"{file.name} is damaged ({first_problem(error)})") from error


def _read_table(file: Path, columns: Mapping[str, str], remarks: list[str]) -> pd.DataFrame:
    content = _read_bytes(file)
    # A number that was cut short still parses, so only the newline proves a row whole.
    whole_lines = content[: content.rfind(b"\n") + 1]
    if len(whole_lines) < len(content):
        remarks.append(f"{file.name} is cut off mid-line, and its last line was ignored")
    try:
        table = pd.read_csv(io.BytesIO(whole_lines), dtype=dict(columns), index_col=False)
    except (ValueError, OverflowError) as error:
        raise UnusableTrialError(f"{file.name} is damaged ({one_line(str(error))})") from error
    if missing := [column for column in columns if column not in table]:
        raise UnusableTrialError(f"{file.name} has no column {missing[0]}")
    return table


def _check_sent(sent: pd.DataFrame, server: ServerRecord) -> None:
    if not server.completed:
        raise UnusableTrialError("the server stopped before the end of the stream")
    if len(sent) != server.packets_sent:
        raise UnusableTrialError(
            f"sent.csv is cut off or damaged: it has {len(sent)} whole rows, "
            f"but the server sent {server.packets_sent} packets"
        )
    if not (sent["seq"].is_monotonic_increasing and sent["seq"].is_unique):
        raise UnusableTrialError("sent.csv is damaged (its sequence numbers do not rise)")


def _check_received(received: pd.DataFrame, client: ClientRecord, sent: pd.DataFrame) -> None:
    if not received["status"].isin(_STATUSES).all():
        raise UnusableTrialError("received.csv is damaged (a row has an unknown status)")
    opened = received["seq"][received["status"] == "ok"]
    # Without the client's own count, missing rows would pass for lost packets.
    if len(opened) != client.packets_opened:
        raise UnusableTrialError(
            f"received.csv is cut off or damaged: it has {len(opened)} whole rows of opened "
            f"packets, but the client opened {client.packets_opened}"
        )
    if opened.empty:
        raise UnusableTrialError("no packet was opened")
    if not opened.is_unique:
        raise UnusableTrialError("received.csv is damaged (a packet is opened twice)")
    if not opened.isin(sent["seq"]).all():
        raise UnusableTrialError("received.csv has an opened packet that sent.csv lacks")
