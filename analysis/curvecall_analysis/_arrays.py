"""Array types, and small helpers for the logs' columns."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]


@dataclass(frozen=True)
class Series:
    """A value for each packet or frame, and its place in the stream."""

    media_ms: Floats
    values_ms: Floats


def mean_or_none(values: Floats | Ints) -> float | None:
    return float(np.mean(values)) if len(values) else None


def column(table: pd.DataFrame, name: str) -> Ints:
    return table[name].to_numpy(dtype=np.int64)


def elapsed_ms(start_ns: Ints | int, end_ns: Ints) -> Floats:
    """Subtracts as integers first: a float loses nanoseconds after 104 days of uptime."""
    return (end_ns - start_ns) / 1e6
