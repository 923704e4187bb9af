"""Pings that number their packets, so that a number without an answer is a lost packet."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from ..._errors import LinkError
from ..series import Floats
from ..table import MOST_ROWS
from .lines import Line, decimal

_SEQ_SPAN = 1 << 16
_MOST_OVERTAKEN = 4096  # answers that may come before a late one
_NUMBER = r"\d{1,9}(?:[.,]\d{1,9})?"
# Its size, then fields for its number, its hops and its time, and perhaps a duplicate's flag.
UNIX_ANSWER = re.compile(
    rf"[^=]+=(?P<seq>\d{{1,5}})\.?(?: \S+ ?=\d+)+ \S+ ?= ?(?P<ms>{_NUMBER}) ?[^\s\d.,(]+"
    r"(?P<flag> ?\(.*\))?"
)
# An error or a time-out. macOS leaves out the "=".
_UNIX_NOTICE = re.compile(r"(?!\d+ |PING)[^=]*(?:=| icmp6?_seq )(?P<seq>\d{1,5})\b[^=]*")
# Ping's own complaints, an interim count, and the header that BSD prints of an ICMP error.
_UNIX_ASIDE = re.compile(r"ping6?:.*|\d+ ?\S ?\d+ .*%.*|\d+ [^=]*: [^=]*|Vr HL .*|4 5 [\da-f .]*")
_UNIX_TOTALS = re.compile(
    r"\D*(?P<sent>\d{1,9})[^\d/]+(?P<received>\d{1,9})\D[^=]*%[^=]*?"
    r"(?:, [^\d]+(?P<ms>\d{1,12}) ?[^\s\d]+)?"
)
_BSD_HEADER = re.compile(r"\S+ .*\): \d+ \D*|PING6\(.*")
_LINUX_HEADER = re.compile(r"\S+ .*\) .*\d+\)? \D*")
FPING = re.compile(
    rf"(?P<host>\S+) : \[(?P<seq>\d{{1,9}})\], (?:\d+ bytes, (?P<ms>{_NUMBER}) ms|timed out)"
    r"(?: .*)?"
)
_FPING_ASIDE = re.compile(r"\S+ : duplicate for .*|ICMP .*|\[\d.*\]|\S+ : xmt/rcv/.*")
_FPING_TOTALS = re.compile(r"\S+ : xmt/rcv/%\w+ = (?P<sent>\d{1,9})/(?P<received>\d{1,9})/.*")


@dataclass
class Probes:
    """By their numbers."""

    trips_ms: dict[int, float] = field(default_factory=dict)  # NaN if it is lost
    answers: dict[int, Line] = field(default_factory=dict)
    flagged: int = 0  # answers that ping itself may not have counted
    first: int = 0
    count: int = 0
    step_ms: float | None = None
    _latest: int | None = None

    def add(self, line: Line, number: int, ms: float | None, *, is_flagged: bool = False) -> None:
        # An answer may come after a later one, and the numbers wrap round.
        latest, half = number if self._latest is None else self._latest, _SEQ_SPAN // 2
        step = (number - latest + half) % _SEQ_SPAN - half
        if step < -_MOST_OVERTAKEN and number > latest % _SEQ_SPAN:  # a very long outage
            step += _SEQ_SPAN
        seq = self._latest = latest + step
        if ms is None:
            self.trips_ms.setdefault(seq, math.nan)
        elif seq not in self.answers:
            self.trips_ms[seq], self.answers[seq] = ms, line
            self.flagged += is_flagged
        elif not is_flagged:
            raise line.refusal("it goes backwards, as if it held two runs of ping")

    def span(
        self, start: int | None, totals: Line | None, sent: int = 0, answered: int = 0
    ) -> None:
        """`start` is the tool's first number, unless the file may be an excerpt."""
        if not self.trips_ms:
            raise LinkError("it holds no measurements")
        self.first = min([*self.trips_ms, *([] if start is None else [start])])
        self.count = max(self.trips_ms) - self.first + 1
        found = len(self.answers)
        if totals and (sent < self.count or not found - self.flagged <= answered <= found):
            raise totals.refusal(f"it has {found:,} answers, which its totals contradict")
        self.count = max(self.count, sent)
        if self.count > MOST_ROWS:
            raise LinkError(f"it is over the limit of {MOST_ROWS:,} packets")

    def in_order(self, by_number: dict[int, float]) -> Floats:
        values = np.full(self.count, np.nan)
        values[np.array(list(by_number), np.int64) - self.first] = list(by_number.values())
        return values


def read_unix(lines: Sequence[Line]) -> Probes:
    """Linux, macOS, the BSDs and BusyBox."""
    patterns = UNIX_ANSWER, _UNIX_NOTICE
    probes, before, after = read_body(lines, patterns, _UNIX_ASIDE)
    # Linux counts from 1, and the others from 0. Only Linux's totals have the time taken.
    start = None
    for line in before:
        if _BSD_HEADER.fullmatch(line.text):
            start = 0
        elif _LINUX_HEADER.fullmatch(line.text):
            start = 1
    if again := next((line for line in after if line.text.startswith("PING")), None):
        raise again.refusal("it holds several runs of ping")
    for line in after:
        if totals := _UNIX_TOTALS.fullmatch(line.text):
            sent, took_ms = int(totals["sent"]), totals["ms"]
            start = int(bool(took_ms)) if start is None else start
            probes.span(start, line, sent, int(totals["received"]))
            probes.step_ms = int(took_ms) / (sent - 1) if took_ms and sent > 1 else None
            return probes
    probes.span(start, None)
    return probes


def read_fping(lines: Sequence[Line]) -> Probes:
    found = [(line, match) for line in lines if (match := FPING.fullmatch(line.text))]
    for line, match in found:
        if match["host"] != found[0][1]["host"]:
            raise line.refusal("it has several hosts")
    probes, _, after = read_body(lines, [FPING], _FPING_ASIDE)
    for line in after:
        if totals := _FPING_TOTALS.fullmatch(line.text):
            probes.span(0, line, int(totals["sent"]), int(totals["received"]))
            return probes
    probes.span(None, None)
    return probes


def read_body(
    lines: Sequence[Line],
    patterns: Sequence[re.Pattern[str]],
    aside: re.Pattern[str],
    in_ms: Callable[[str], float] = decimal,
) -> tuple[Probes, Sequence[Line], Sequence[Line]]:
    """Also gives the lines before the first probe and after the last."""
    matches = [next(filter(None, (p.fullmatch(x.text) for p in patterns)), None) for x in lines]
    places = [place for place, match in enumerate(matches) if match]
    first, end = (places[0], places[-1] + 1) if places else (0, 0)
    probes, unknown = Probes(), None
    for line, match in zip(lines[first:end], matches[first:end], strict=True):
        if match:
            fields = match.groupdict()
            ms = in_ms(fields["ms"]) if fields.get("ms") else None
            probes.add(line, int(fields["seq"]), ms, is_flagged=bool(fields.get("flag")))
        elif not aside.fullmatch(line.text):
            unknown = unknown or line
    if unknown:  # only now, as a second run is the better reason
        raise unknown.refusal("it has a line that is not understood")
    return probes, lines[:first], lines[end:]
