"""Windows numbers nothing: it prints one line for each packet, and waits for each in turn."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

from .lines import Line

# A console's code page turns words into other signs, which must not pass for digits.
_compile = partial(re.compile, flags=re.ASCII)
# The address, perhaps the size, then the time with its unit, and perhaps the hops.
_ANSWER = _compile(
    r"(?!.*seq ?=)(?=.*:|.*TTL)[^=<]+(?:= ?\d+ [^=<]+)?"
    r"(?P<sign>[=<]) ?(?P<ms>\d{1,9}) ?[^\s\d=<,.()/%]+(?: TTL ?= ?\d+)?"
)
# An error names who gave it. A time-out is a sentence with no figure in it.
_ADDRESS = r"(?:\d\.\d+\.\d+\.\d+|:[\da-f]*:[\da-f%]*)"
_ERROR = _compile(rf"[^=<]*{_ADDRESS}[^\d=<]*: [^\d=<]+(?<!:)|PING ?: [^=<]+")
_SENTENCE = _compile(r"[^\d=<]+(?<! )[.。]")
_GARBLED = _compile(r"(?:[^=<]*\d[^=<]*: )?[^\d=<]*\ufffd[^\d=<]*(?<!:)")
# Where it stands alone and no totals count it, only its words tell a time-out from a remark.
_TIME_OUT = _compile(
    "(?i)timed out|general failure|berschreitung|espera agotado|attente de la demande|scaduta"
    "|esgotado|time-out|ожидания|タイムアウト|超时|逾時|만료"
)
_TOTALS = _compile(r"[^=]*:[^=]*= (\d{1,9})[^=\d]+= (\d{1,9})[^=\d]+= \d{1,9}\b[^=]*")
_HEADER = _compile(r".* \d+ ?[^\d.:]+:")  # it ends with the packets' size


class Probe(NamedTuple):
    line: Line
    trip_ms: float  # NaN if it is lost


def answer_ms(text: str) -> float | None:
    """Windows prints "<1ms" for anything shorter."""
    if not (found := _ANSWER.fullmatch(text)):
        return None
    return int(found["ms"]) / (2 if found["sign"] == "<" else 1)


def read_windows(lines: Sequence[Line]) -> list[Probe]:
    """Empty if nothing was answered."""
    trips_ms = [answer_ms(line.text) for line in lines]
    if not (answered := [place for place, ms in enumerate(trips_ms) if ms is not None]):
        return []
    probes: list[Probe] = []
    counted = 0  # by the totals
    in_totals = False  # Ctrl-Break prints them in the middle of a run
    is_loss = [_may_be_loss(line.text) for line in lines]
    last = max(answered[-1], *(place for place, may in enumerate(is_loss) if may), 0)
    for place in range(_start(lines, is_loss, answered[0]), len(lines)):
        line, ms = lines[place], trips_ms[place]
        if totals := _TOTALS.fullmatch(line.text):
            _check(probes, line, int(totals[1]), int(totals[2]))
            in_totals, counted = True, len(probes)
        elif ms is not None or (is_loss[place] and not in_totals):
            probes.append(Probe(line, math.nan if ms is None else ms))
            in_totals = False
        elif _HEADER.fullmatch(line.text):
            raise line.refusal("it holds several runs of ping")
        elif in_totals:
            if _ERROR.fullmatch(line.text) or _SENTENCE.fullmatch(line.text):
                probes.append(Probe(line, math.nan))
        elif place < last and not _begins_totals(lines[place : place + 2]):
            raise line.refusal("it has a line that is not understood")
    _refuse_remarks(probes, counted)
    return probes


def _may_be_loss(text: str) -> bool:
    return any(each.fullmatch(text) for each in (_ERROR, _SENTENCE, _GARBLED))


def _start(lines: Sequence[Line], is_loss: Sequence[bool], first_answer: int) -> int:
    """After the heading, or in an excerpt at the losses before the first answer."""
    before = range(first_answer - 1, -1, -1)
    headings = (place for place in before if _HEADER.fullmatch(lines[place].text))
    others = (place for place in before if not is_loss[place])
    return next(chain(headings, others), -1) + 1


def _refuse_remarks(probes: Sequence[Probe], counted: int) -> None:
    counts = Counter(each.line.text for each in probes)
    for line, trip_ms in probes[counted:]:
        text = line.text
        if not math.isnan(trip_ms) or counts[text] > 1:
            continue
        if not (_ERROR.fullmatch(text) or _GARBLED.fullmatch(text) or _TIME_OUT.search(text)):
            raise line.refusal("it has a line that is not understood")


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
