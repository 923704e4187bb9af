"""Windows numbers nothing: it prints one line for each packet, and waits for each in turn."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from .lines import Line

# A console's code page turns words into other signs, which must not pass for digits.
_compile = partial(re.compile, flags=re.ASCII)
# A whole number and its unit, which is a word that begins no other field.
_TIME = _compile(r"([=<]) ?(\d{1,9}+) ?+[^\s\d=<,.()]++(?! ?[=<])")
# A sentence with no figure in it, which an address may come before.
_LOSS = _compile(r"(?:[^=<]*\d[^=<]*: )?[^\d=<]+[.。]|[^\d=<]*\ufffd.?")
_TOTALS = _compile(r"[^=]*:[^=]*= (\d{1,9})[^=\d]+= (\d{1,9})[^=\d]+= \d{1,9}\b[^=]*")
_HEADER = _compile(r".* \d+ ?[^\d.:]+:")  # it ends with the packets' size


class Probe(NamedTuple):
    line: Line
    trip_ms: float  # NaN if it is lost


def answer_ms(text: str) -> float | None:
    """Windows prints "<1ms" for anything shorter."""
    if len(times := _TIME.findall(text)) != 1 or ":" not in text or _TOTALS.fullmatch(text):
        return None
    [(sign, ms)] = times
    return int(ms) / (2 if sign == "<" else 1)


def read_windows(lines: Sequence[Line]) -> list[Probe]:
    """Empty if nothing was answered."""
    trips_ms = [answer_ms(line.text) for line in lines]
    if not (answered := [place for place, ms in enumerate(trips_ms) if ms is not None]):
        return []
    first = answered[0]
    while first and _LOSS.fullmatch(lines[first - 1].text):
        first -= 1
    probes: list[Probe] = []
    in_totals = False  # Ctrl-Break prints them in the middle of a run
    for place in range(first, len(lines)):
        line, ms, is_last = lines[place], trips_ms[place], place > answered[-1]
        if totals := _TOTALS.fullmatch(line.text):
            _check(probes, line, int(totals[1]), int(totals[2]))
            in_totals = True
        elif ms is not None or (_LOSS.fullmatch(line.text) and not in_totals):
            probes.append(Probe(line, math.nan if ms is None else ms))
            in_totals = False
        elif _HEADER.fullmatch(line.text):
            raise line.refusal("it holds several runs of ping")
        elif in_totals:
            if _LOSS.fullmatch(line.text) and "\ufffd" not in line.text[-2:]:
                probes.append(Probe(line, math.nan))
        elif not is_last and not _begins_totals(lines[place : place + 2]):
            raise line.refusal("it has a line that is not understood")
    return probes


def _begins_totals(pair: Sequence[Line]) -> bool:
    return len(pair) == 2 and pair[0].text.endswith(":") and bool(_TOTALS.fullmatch(pair[1].text))


def _check(probes: Sequence[Probe], totals: Line, sent: int, received: int) -> None:
    """An error from a router counts as received. Ctrl-C may leave the last packet unprinted."""
    lost = [each.line for each in probes if math.isnan(each.trip_ms)]
    answers = len(probes) - len(lost)
    errors = sum(": " in line.text for line in lost)
    if sent < len(probes) and lost:
        counts = Counter(line.text for line in lost)
        rarest = min(lost, key=lambda line: counts[line.text])
        raise rarest.refusal(f"its totals have {sent:,} packets, so a line is not understood")
    if not (0 <= sent - len(probes) <= 1 and answers <= received <= answers + errors):
        found = f"{answers:,} answers to {len(probes):,} packets"
        raise totals.refusal(f"it has {found}, which its totals contradict")
