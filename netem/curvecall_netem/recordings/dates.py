"""A table's dates and clock times."""

import re
import warnings
from collections.abc import Sequence

import numpy as np

from .._errors import LinkError
from .series import LONGEST_MS, Floats, Ints

_NAMES = "mon|tue|wed|thu|fri|sat|sun|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
MOMENT = re.compile(rf"(?:(?:\d|{_NAMES})[\w ,./-]*[ T_])?\d\d?:\d\d[\w :.,+-]*", re.IGNORECASE)
_MINUTES = re.compile(r"\d\d?:\d\d[.,]\d+")  # as Excel shows a time that has a fraction
_ZONE = re.compile(r"(?<=:\d\d) [A-Z]{3,5}(?= \d{4}$|$)")  # as `date` names it
DAY_MS = 86_400_000
_WAY_OUT = "save its dates as in 2026-03-02 09:00:00"


def moments_ms(cells: Sequence[str], lines: Ints) -> Floats:
    """From the first. Day and month may be in either order, if only one makes sense."""
    cells = [cell.strip() for cell in cells]
    orders = (False, True) if re.match(r"\d\d?[-/.]\d\d?[-/.]", cells[0]) else (False,)
    readings = [_read(cells, lines, day_first=each) for each in orders]
    possible = [ms for ms in readings if (np.diff(ms) >= 0).all() and ms[-1] <= LONGEST_MS]
    if len(possible) > 1 and (differs := possible[0] != possible[1]).any():
        at = differs.argmax()
        problem = f"line {lines[at]} has {cells[at]!r}, in which day and month could be swapped"
        raise LinkError(f"{problem}: {_WAY_OUT}")
    return spread((possible or readings)[0])


def _read(cells: Sequence[str], lines: Ints, *, day_first: bool) -> Floats:
    import pandas as pd  # late, as it is slow to load

    period_ms, spelled = DAY_MS, pd.Series(cells).str.replace(_ZONE, "", regex=True)
    if _MINUTES.fullmatch(cells[0]):
        period_ms, spelled = DAY_MS // 24, "00:" + spelled
    with warnings.catch_warnings(action="ignore"):  # about the order, which the caller checks
        moments = pd.to_datetime(
            spelled, format="mixed", dayfirst=day_first, utc=True, errors="coerce"
        )
    if (unread := moments.isna().to_numpy()).any():
        at = int(unread.argmax())
        raise LinkError(f"line {lines[at]} has {cells[at][:40]!r} in place of a time: {_WAY_OUT}")
    times_ms = np.array(1000 * (moments - moments.iloc[0]).dt.total_seconds(), np.float64)
    if re.match(r"\d\d?:", cells[0]):  # a clock without a date begins again
        return times_ms + period_ms * np.cumsum(np.diff(times_ms, prepend=0) < -period_ms / 2)
    return times_ms


def spread(times_ms: Floats) -> Floats:
    """Rows that share a second or a minute are spread over it, or only the last would count."""
    distinct, firsts, counts = np.unique(times_ms, return_index=True, return_counts=True)
    if len(distinct) in (1, len(times_ms)) or (np.diff(times_ms) < 0).any():
        return times_ms
    rank = np.arange(len(times_ms)) - np.repeat(firsts, counts)
    # The first and the last stretch may be only partly in the file.
    rank[: counts[0]] += max(counts[1] - counts[0], 0)
    counts_if_whole = counts.copy()
    counts_if_whole[[0, -1]] = np.maximum(counts[[0, -1]], counts[[1, -2]])
    shares: Floats = rank / np.repeat(counts_if_whole, counts)
    return times_ms + shares * float(np.diff(distinct).min())
