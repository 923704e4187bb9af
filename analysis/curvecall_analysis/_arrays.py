"""Array types, and small helpers for the logs' columns."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]
Ints = NDArray[np.int64]
Rows = NDArray[np.void]  # of a log, with a field for each column


@dataclass(frozen=True)
class Series:
    """A value for each packet or frame, and its place in the stream."""

    media_ms: Floats
    values_ms: Floats


def mean_or_none(values: Floats | Ints) -> float | None:
    return float(np.mean(values)) if len(values) else None


def median(values: Floats) -> float:
    """As np.median, which takes several times as long for a call's few hundred values."""
    ordered, count = np.sort(values), len(values)
    return float(ordered[(count - 1) // 2] + ordered[count // 2]) / 2


def column(table: Rows, name: str) -> Ints:
    """A copy, so that it does not keep the whole log in memory."""
    return np.array(table[name], np.int64)


def elapsed_ms(start_ns: Ints | int, end_ns: Ints) -> Floats:
    """Subtracts as integers first: a float loses nanoseconds after 104 days of uptime."""
    return (end_ns - start_ns) / 1e6


def union(spans: Floats) -> Floats:
    """Takes rows of start and end. Joins those that overlap, drops empty ones, and sorts them."""
    spans = spans[spans[:, 1] > spans[:, 0]]
    if not len(spans):
        return spans
    starts, ends = spans[np.argsort(spans[:, 0])].T
    ends = np.maximum.accumulate(ends)
    gaps = starts[1:] > ends[:-1]
    return np.column_stack([starts[np.append(True, gaps)], ends[np.append(gaps, True)]])


def overlapping(spans: Floats, others: Floats) -> NDArray[np.bool_]:
    """Whether each of `spans` overlaps one of `others`, which is a union."""
    begun = np.searchsorted(others[:, 0], spans[:, 1])
    return np.greater(begun, np.searchsorted(others[:, 1], spans[:, 0], side="right"))
