"""The output of ping, as Linux, macOS and Windows print it. Its addresses are never read."""

import math
import re
from collections.abc import Sequence

import numpy as np

from .._errors import LinkError
from .series import Floats, Recording, delays_of, halved
from .table import MOST_ROWS

_SEQ = re.compile(r"\b(?:icmp6?_[sr]eq|seq)[= ](\d{1,5})\b")
_TIME = re.compile(r"\w ?([=<]) ?(\d{1,9}(?:[.,]\d{1,9})?) ?ms\b")
_STAMP = re.compile(r"\s*\[(\d{1,12}[.,]\d{1,9})\]")  # of Linux's -D
_TOTALS = re.compile(r"(\d{1,9}) packets transmitted(?:.*time (\d{1,12}) ?ms)?")
_WINDOWS_LOSS = re.compile(r"timed out|unreachable|general failure|expired|transmit failed", re.I)
_SEQ_SPAN = 1 << 16
_USUAL_INTERVAL_MS = 1000


def is_ping(start: str) -> bool:
    known = _SEQ.search(start) or re.search(r"(?im)^\s*pinging |^\s*PING6?[ (].*bytes", start)
    return bool(known) or any(map(_is_windows_reply, start.splitlines()))


def read_ping(text: str, step_ms: float | None) -> Recording:
    lines, totals = text.splitlines(), _TOTALS.search(text)
    stamps: dict[int, float] = {}
    if _SEQ.search(text):
        trips, stamps = _numbered(lines)
        # Linux counts from 1, and the others from 0. An excerpt may start anywhere.
        from_zero = "packets received" in text or re.search(r"\): \d+ data bytes|PING6\(", text)
        start = (0 if from_zero else 1) if "PING" in text or totals else min(trips)
        first = min(min(trips), start)
        count = max(max(trips) - first + 1, int(totals[1]) if totals else 0)
        if count > MOST_ROWS:
            raise LinkError(f"it is over the limit of {MOST_ROWS:,} packets")
        trips_ms = np.full(count, np.nan)
        trips_ms[np.array(list(trips)) - first] = list(trips.values())
    else:
        trips_ms = _in_order(lines)
    notes = []
    if not step_ms and totals and totals[2] and int(totals[2]) and int(totals[1]) > 1:
        step_ms = int(totals[2]) / (int(totals[1]) - 1)
    if not step_ms and len(stamps) > 1:
        step_ms = (stamps[max(stamps)] - stamps[min(stamps)]) / (max(stamps) - min(stamps))
    if not step_ms:
        step_ms = _USUAL_INTERVAL_MS
        notes.append("It does not say how often ping sent, so once a second is assumed.")
    notes.append(f"Each answer, or its loss, holds for {step_ms:.4g} ms.")
    places = np.arange(len(trips_ms))
    return halved(delays_of(places * step_ms, trips_ms / 2, places + 1, "packet"), "ping", *notes)


def _numbered(lines: Sequence[str]) -> tuple[dict[int, float], dict[int, float]]:
    """By sequence number: the round trips, and the times of sending where -D gives them."""
    trips: dict[int, float] = {}
    stamps: dict[int, float] = {}
    seq = None
    for number, line in enumerate(lines, start=1):
        if not (found := _SEQ.search(line)) or "DUP!" in line:
            continue
        # An answer may come after a later one, and the numbers wrap round.
        last, half = int(found[1]) if seq is None else seq, _SEQ_SPAN // 2
        seq = last + (int(found[1]) - last + half) % _SEQ_SPAN - half
        if not (time := _TIME.search(line)):
            trips.setdefault(seq, math.nan)
            continue
        if not math.isnan(trips.get(seq, math.nan)):
            raise LinkError(f"it goes backwards at line {number}, as if it held two runs of ping")
        trips[seq] = _trip_ms(time)
        if stamp := _STAMP.match(line):
            stamps[seq] = 1000 * float(stamp[1].replace(",", ".")) - trips[seq]
    if not trips:
        raise LinkError("it holds no measurements")
    return trips, stamps


def _in_order(lines: Sequence[str]) -> Floats:
    """Windows numbers nothing. In any language, a line between two answers is a lost packet."""
    known = [n for n, s in enumerate(lines) if _is_windows_reply(s) or _WINDOWS_LOSS.search(s)]
    body = [line for line in lines[known[0] : known[-1] + 1] if line.strip()] if known else []
    if any(len(_TIME.findall(line)) > 1 for line in body):
        raise LinkError("it holds several runs of ping: give one")
    return np.array([_trip_ms(t) if (t := _TIME.search(line)) else math.nan for line in body])


def _is_windows_reply(line: str) -> bool:
    return ": " in line and len(_TIME.findall(line)) == 1


def _trip_ms(time: re.Match[str]) -> float:
    """Windows prints "<1ms" for anything shorter."""
    return float(time[2].replace(",", ".")) / (2 if time[1] == "<" else 1)
