"""Mahimahi's traces: on each line, a time in whole milliseconds at which bytes may leave."""

import numpy as np

from .._errors import LinkError
from .series import LONGEST_DAYS, LONGEST_MS, Chances
from .table import Table


def read_mahimahi(table: Table) -> Chances:
    if table.width != 1:
        raise LinkError(f"a Mahimahi trace has one number a line, and it has {table.width}")
    times_ms = table.numbers(0)
    for wrong, why in (
        (~(times_ms >= 0) | (times_ms % 1 != 0), "has no whole number from 0 up"),
        (np.diff(times_ms, prepend=0) < 0, "goes back in time"),
        (times_ms > LONGEST_MS, f"is past the limit of {LONGEST_DAYS} days"),
    ):
        if wrong.any():
            raise LinkError(f"line {table.lines[wrong.argmax()]} {why}")
    if not times_ms[-1]:
        raise LinkError("it lasts no time, as its last line is 0")
    return Chances(times_ms.astype(np.int64))
