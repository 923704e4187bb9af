"""The delay of many calls that ran at once on one host."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ._arrays import Floats, Ints, column, elapsed_ms
from ._errors import ResultsError, UnusableTrialError
from ._read.logs import read_logs, read_record
from .format import files
from .format.records import ClientRecord


@dataclass(frozen=True)
class ConcurrentCalls:
    seconds: float  # for which every call was running
    packets: int  # due in that time
    lost: int
    delay_p99_ms: float | None  # None if over 1% were lost, or the calls never all overlapped


def measure_concurrent_calls(client_folders: Sequence[Path], served: Path) -> ConcurrentCalls:
    """`served` has the server's logs in a folder for each call id. Damage raises ResultsError."""
    dues, delays = zip(*(_delays(folder, served) for folder in client_folders), strict=True)
    start, end = max(due[0] for due in dues), min(due[-1] for due in dues)
    due = np.concatenate(dues)
    counted = np.concatenate(delays)[(start <= due) & (due <= end)]
    p99 = float(np.percentile(counted, 99, method="inverted_cdf")) if len(counted) else math.inf
    return ConcurrentCalls(
        seconds=max(int(end - start), 0) / 1e9,
        packets=len(counted),
        lost=int(np.isinf(counted).sum()),
        delay_p99_ms=p99 if math.isfinite(p99) else None,
    )


def _delays(client_folder: Path, served: Path) -> tuple[Ints, Floats]:
    """When each packet was due, and its delay, which is infinite if it was lost."""
    try:
        call_id = read_record(client_folder / files.CLIENT, ClientRecord).call_id
        logs = read_logs(served / call_id, client_folder, notes=[])
    except UnusableTrialError as error:
        raise ResultsError(f"cannot measure the call in {client_folder}: {error}") from error
    rows = np.searchsorted(column(logs.sent, "seq"), logs.of_opened("seq"))
    due = column(logs.sent, "due_ns")
    delay_ms = np.full(len(due), math.inf)
    delay_ms[rows] = elapsed_ms(due[rows], logs.of_opened("open_end_ns"))
    return due, delay_ms
