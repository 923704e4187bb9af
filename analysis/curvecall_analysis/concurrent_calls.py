"""The delay of many calls at once."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from curvecall_analysis._arrays import column
from curvecall_analysis.format.records import ClientRecord


@dataclass(frozen=True)
class Crowd:
    seconds: float  # for which every call was running
    packets: int  # due in that time
    lost: int
    delay_p99_ms: float | None  # None if over 1% were lost, or the calls never all overlapped


def measure_crowd(callers: Path, served: Path) -> Crowd:
    """Takes a folder with each client's logs, and one with the server's under each call's id."""
    dues, delays = [], []
    for caller in callers.iterdir():
        call_id = ClientRecord.model_validate_json((caller / "client.json").read_bytes()).call_id
        sent = pd.read_csv(served / call_id / "sent.csv")
        opened = pd.read_csv(caller / "received.csv").query("status == 'ok'")
        rows = np.searchsorted(column(sent, "seq"), column(opened, "seq"))
        due = column(sent, "due_ns")
        delay_ms = np.full(len(due), math.inf)  # a lost packet never comes
        delay_ms[rows] = (column(opened, "open_end_ns") - due[rows]) / 1e6
        dues.append(due)
        delays.append(delay_ms)
    start, end = max(due[0] for due in dues), min(due[-1] for due in dues)
    due = np.concatenate(dues)
    counted = np.concatenate(delays)[(start <= due) & (due <= end)]
    p99 = float(np.percentile(counted, 99, method="inverted_cdf")) if len(counted) else math.inf
    return Crowd(
        seconds=max(int(end - start), 0) / 1e9,
        packets=len(counted),
        lost=int(np.isinf(counted).sum()),
        delay_p99_ms=p99 if math.isfinite(p99) else None,
    )
