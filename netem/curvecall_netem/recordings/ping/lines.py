"""A line of output, apart from the time that ping or a script may have put before it."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from ..._errors import LinkError
from ..dates import DAY_MS

HOW_TO_RECORD = (
    "`LC_ALL=C ping -D -i 0.2 -c 600 HOST > FILE` on Linux makes a file that we can read"
)

_EPOCH = re.compile(r"(?:\[(\d{1,12})([.,]\d{1,9})?\]|(\d{10})([.,]\d{1,9})?\b)[\s:|-]*")
# The date is skipped, as its form and language vary. An address is no clock, so one that is
# written without colons must follow a date.
_CLOCK = re.compile(
    r"(?:[^=:]{0,40}?(?<![\d:])(?=\d\d?:\d\d:)|\[?\d{1,4}[-./]\d\d?[-./]\d{1,4}[ _T])"
    r"(\d\d?)[:.-](\d\d)[:.-](\d\d)([.,]\d{1,9})?(?!:?\d|:\S)"
    r"(?: ?([AaPp])\.? ?[Mm]\b\.?)?(?:Z|[+-]\d\d:?\d\d)?(?: \S{2,5} \d{4}\b)?[\]\s:|>-]*"
)
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_HOUR_MS = 3_600_000
_LONGEST = 1000  # of a line that is looked at


class Line(NamedTuple):
    number: int
    text: str
    time_ms: float | None
    is_coarse: bool  # its time is in whole seconds

    def refusal(self, problem: str) -> LinkError:
        return LinkError(f"{problem}, at line {self.number}: {self.text[:100]!r}. {HOW_TO_RECORD}")


def lines_of(text: str) -> list[Line]:
    """Without the blank ones."""
    lines = list(_stamped(_COLOUR.sub("", text)))
    # What even ping's heading has in common with its answers is the script's: a zone, a host.
    stamped = [line.text for line in lines if line.time_ms is not None]
    shared = 0
    if len(stamped) > 2 and any("=" not in each and " : " not in each for each in stamped):
        columns = zip(*(each.split() for each in stamped), strict=False)
        shared = len(list(takewhile(lambda words: len(set(words)) == 1, columns)))
    if shared and len(set(stamped)) > 1:
        lines = [
            x if x.time_ms is None else x._replace(text=" ".join(x.text.split()[shared:]))
            for x in lines
        ]
    return [line for line in lines if line.text]


def _stamped(text: str) -> Iterator[Line]:
    latest_ms = passed_ms = 0.0
    for number, whole in enumerate(text.splitlines(), start=1):
        line, time_ms, fraction = " ".join(whole[:_LONGEST].split()), None, None
        if found := _EPOCH.match(line):
            fraction = found[2] or found[4]
            time_ms = 1000 * (int(found[1] or found[3]) + decimal(fraction or "0"))
        elif found := _CLOCK.match(line):
            fraction, clock_ms = found[4], _time_of_day_ms(found)
            # A clock of 12 hours may say which half of the day it is in any language.
            if (latest_ms // _HOUR_MS, clock_ms // _HOUR_MS) == (12, 1):
                passed_ms += DAY_MS / 2
            elif latest_ms - clock_ms > DAY_MS / 2:
                passed_ms += DAY_MS
            latest_ms, time_ms = clock_ms, passed_ms + clock_ms
        if rest := line[found.end() if found else 0 :]:
            yield Line(number, rest, time_ms, not fraction)


def decimal(text: str) -> float:
    return float(text.replace(",", "."))


def _time_of_day_ms(clock: re.Match[str]) -> float:
    hours = int(clock[1])
    if half := clock[5]:
        hours = hours % 12 + 12 * (half.lower() == "p")
    return 1000 * (3600 * hours + 60 * int(clock[2]) + int(clock[3]) + decimal(clock[4] or "0"))
