"""Tells which ping it was, and when each of its packets was sent."""

import math
import re
from collections.abc import Sequence

import numpy as np

from ..._errors import LinkError
from ..dates import spread
from ..series import Floats, Recording, delays_of, halved
from .lines import HOW_TO_RECORD, Line, lines_of
from .numbered import FPING, UNIX_ANSWER, Probes, read_fping, read_unix
from .windows import Probe, answer_ms, read_windows

_HEADER = re.compile(r"(?im)^\s*(?:pinging |PING6?[ (]).*\d")
_WINDOWS_STEP_MS = 1000  # no option changes it
_SECOND_MS = 1000

NO_STEP = (
    "it does not say how often a packet was sent. After its name, write that interval, such as "
    "step=1s, or step=200ms for `ping -i 0.2`"
)


def is_ping(start: str) -> bool:
    texts = [line.text for line in lines_of(start)]
    return bool(_HEADER.search(start)) or any(
        UNIX_ANSWER.fullmatch(text) or FPING.fullmatch(text) or answer_ms(text) is not None
        for text in texts
    )


def read_ping(text: str, step_ms: float | None) -> Recording:
    lines, kind, notes = lines_of(text), "ping", []
    if any(FPING.fullmatch(line.text) for line in lines):
        kind, (times_ms, trips_ms) = "fping", _by_number(read_fping(lines), step_ms)
    elif any(UNIX_ANSWER.fullmatch(line.text) for line in lines):
        times_ms, trips_ms = _by_number(read_unix(lines), step_ms)
    elif probes := read_windows(lines):
        trips_ms = np.array([probe.trip_ms for probe in probes])
        times_ms = np.arange(len(probes), dtype=np.float64) * (step_ms or _WINDOWS_STEP_MS)
        if not step_ms and all(probe.line.time_ms is not None for probe in probes):
            times_ms = _in_turn(probes)
        elif np.isnan(trips_ms).any():
            notes.append("Its lines have no times, so the wait for each time-out is not in it.")
    else:
        problem = "every packet in it was lost, or it does not show the time that each took"
        raise LinkError(f"{problem}. {HOW_TO_RECORD}")
    places = np.arange(1, len(trips_ms) + 1)
    series = delays_of(times_ms, trips_ms / 2, places, "packet")
    holds = (
        f"Each answer, or its loss, holds until the next, usually {series.step_ms:.4g} ms later."
    )
    return halved(series, kind, holds, *notes)


def _sent_ms(line: Line, trip_ms: float) -> float:
    """A line is printed when its answer comes."""
    assert line.time_ms is not None
    return line.time_ms - (0 if line.is_coarse else trip_ms)


def _by_number(probes: Probes, step_ms: float | None) -> tuple[Floats, Floats]:
    """When each was sent, and its round trip."""
    trips_ms, places = probes.in_order(probes.trips_ms), np.arange(probes.count, dtype=np.float64)
    timed = {seq: line for seq, line in probes.answers.items() if line.time_ms is not None}
    if step_ms or len(timed) < 2:
        if not (step_ms := step_ms or probes.step_ms):
            raise LinkError(NO_STEP)
        return places * step_ms, trips_ms
    sent_ms = probes.in_order({n: _sent_ms(line, probes.trips_ms[n]) for n, line in timed.items()})
    known = np.flatnonzero(~np.isnan(sent_ms))
    first, last = known[0], known[-1]
    step_ms = float(sent_ms[last] - sent_ms[first]) / int(last - first)
    # A steady interval is known more exactly than any one line's time.
    behind_ms = sent_ms[known] - sent_ms[first] - (known - first) * step_ms
    doubt_ms = _SECOND_MS if any(line.is_coarse for line in timed.values()) else step_ms / 2
    if np.abs(behind_ms).max() <= doubt_ms:
        if not (step_ms := probes.step_ms or float(f"{step_ms:.3g}")) > 0:
            raise LinkError(NO_STEP)
        return places * step_ms, trips_ms
    sent_ms[known] = spread(sent_ms[known])
    usual_ms = float(np.median(np.diff(sent_ms[known]) / np.diff(known)))
    beyond = places - np.clip(places, first, last)
    return np.interp(places, known, sent_ms[known]) + beyond * usual_ms, trips_ms


def _in_turn(probes: Sequence[Probe]) -> Floats:
    """A time-out is printed when the wait for it ends, so it was sent after the line before."""
    times_ms: list[float] = []
    printed_ms = math.inf
    for line, trip_ms in probes:
        if math.isnan(trip_ms):
            times_ms.append(min(_sent_ms(line, 0), printed_ms + _WINDOWS_STEP_MS))
        else:
            times_ms.append(_sent_ms(line, trip_ms))
        printed_ms = _sent_ms(line, 0)
    # A time-out's guess must not pass the next packet, but a clock that was set back is refused.
    times = np.array(times_ms)
    earliest = np.minimum.accumulate(times[::-1])[::-1]
    return np.where(times - earliest <= _WINDOWS_STEP_MS, earliest, times)
