"""The delay of many calls that ran at once on one host."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ._arrays import Floats, Ints, column, elapsed_ms, union
from ._errors import ResultsError, UnusableTrialError
from ._read.index import read_index
from ._read.logs import Callers, read_logs, read_record
from .format import files
from .format.records import Stall
from .format.topology import ONE_WAY


@dataclass(frozen=True)
class ConcurrentCalls:
    start_ns: int  # from when on every call was running
    seconds: float  # and for how long
    packets: int  # due in that time
    lost: int
    delay_p99_ms: float | None  # None if over 1% were lost, or the calls never all overlapped
    cpu_ms_per_packet: float  # of the two processes together


def measure_concurrent_calls(
    client_folders: Sequence[Path], served: Path, settle_s: float = 0
) -> ConcurrentCalls:
    """`served` has the server's logs in a folder for each call id. Damage raises ResultsError.

    Packets count from `settle_s` after the last call's first one.
    """
    dues, delays, cpu_ms = zip(*(_read(folder, served) for folder in client_folders), strict=True)
    start, end = max(due[0] for due in dues) + round(settle_s * 1e9), min(due[-1] for due in dues)
    due = np.concatenate(dues)
    counted = np.concatenate(delays)[(start <= due) & (due <= end)]
    p99 = float(np.percentile(counted, 99, method="inverted_cdf")) if len(counted) else math.inf
    # A call's records have the CPU time of the whole processes, for as long as that call lasted.
    meanwhile = [np.count_nonzero((own[0] <= due) & (due <= own[-1])) for own in dues]
    return ConcurrentCalls(
        start_ns=int(start),
        seconds=max(int(end - start), 0) / 1e9,
        packets=len(counted),
        lost=int(np.isinf(counted).sum()),
        delay_p99_ms=p99 if math.isfinite(p99) else None,
        cpu_ms_per_packet=float(np.median(np.divide(cpu_ms, meanwhile))),
    )


def stalled_ms(stalls: Sequence[Stall]) -> float:
    """A time that several witnesses saw counts once."""
    ns = np.array([(each.start_ns, each.end_ns) for each in stalls], np.int64).reshape(-1, 2)
    return float(np.diff(union(elapsed_ms(stalls[0].start_ns if stalls else 0, ns))).sum())


def _read(client_folder: Path, served: Path) -> tuple[Ints, Floats, float]:
    """When each packet was due; its delay, which is infinite if it was lost; and the CPU time."""
    try:
        call_id = read_record(client_folder / files.CLIENT, Callers).call_id
        [stream] = read_index(ONE_WAY, served / call_id, client_folder).streams
        logs = read_logs(stream, notes=[])
    except UnusableTrialError as error:
        raise ResultsError(f"cannot measure the call in {client_folder}: {error}") from error
    rows = np.searchsorted(column(logs.sent, "seq"), logs.of_opened("seq"))
    due = column(logs.sent, "due_ns")
    delay_ms = np.full(len(due), math.inf)
    delay_ms[rows] = elapsed_ms(due[rows], logs.of_opened("open_end_ns"))
    return due, delay_ms, logs.sender.health.cpu_ms + logs.receiver.health.cpu_ms
