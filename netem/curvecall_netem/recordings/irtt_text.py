"""What `irtt client` prints. It does not say which way a packet was lost."""

import math
import re

import numpy as np

from .._errors import LinkError
from .irtt import both_ways
from .ping.lines import Line, lines_of
from .ping.numbered import read_body
from .ping.reading import NO_STEP
from .series import Recording

_UNITS_MS = {"h": 3.6e6, "m": 6e4, "s": 1e3, "ms": 1, "us": 1e-3, "μs": 1e-3, "ns": 1e-6}
_PART = r"(\d{1,9}(?:\.\d{1,9})?)(ms|[^\s\dhms]{1,2}s|[hms])"
_DURATION = rf"-?(?:{_PART})+"  # as Go prints one
_ANSWER = re.compile(
    rf"seq=(?P<seq>\d{{1,9}}) rtt=(?P<ms>{_DURATION})"
    rf"(?: rd=(?P<rd>{_DURATION}))?(?: sd=(?P<sd>{_DURATION}))? ipdv=.*"
)
_ASIDE = re.compile(r"\[.*|DUP! seq=\d+")
_TOTALS = re.compile(r"packets sent/received: (\d{1,9})/(\d{1,9}) .*")
_TOOK = re.compile(rf"duration: (?P<all>{_DURATION}) \(wait (?P<wait>{_DURATION})\)")


def is_irtt_text(start: str) -> bool:
    return any(_ANSWER.fullmatch(line.text) for line in lines_of(start))


def read_irtt_text(text: str, step_ms: float | None) -> Recording:
    lines = lines_of(text)
    probes, _, _ = read_body(lines, [_ANSWER], _ASIDE, _ms)
    if totals := _find(_TOTALS, lines):
        probes.span(0, totals[0], int(totals[1][1]), int(totals[1][2]))
    else:
        probes.span(None, None)
    if not step_ms and totals and probes.count > 1 and (took := _find(_TOOK, lines)):
        sending_ms = _ms(took[1]["all"]) - _ms(took[1]["wait"])
        step_ms = float(f"{sending_ms / (probes.count - 1):.3g}")
    if not step_ms or step_ms < 0:
        raise LinkError(NO_STEP)
    answers = {n: match for n, x in probes.answers.items() if (match := _ANSWER.fullmatch(x.text))}
    up, down, rtt = (
        probes.in_order({n: _ms(answer[way]) for n, answer in answers.items()})
        for way in ("sd", "rd", "ms")
    )
    places = np.arange(probes.count)
    lost = np.where(np.isnan(rtt), "true", "false").tolist()
    return both_ways((places * step_ms).tolist(), places + probes.first, lost, (up, down, rtt))


def _find(pattern: re.Pattern[str], lines: list[Line]) -> tuple[Line, re.Match[str]] | None:
    return next(((line, found) for line in lines if (found := pattern.fullmatch(line.text))), None)


def _ms(duration: str | None) -> float:
    """A unit that is not known is the micro sign, in another code page."""
    if duration is None:
        return math.nan
    parts = re.findall(_PART, duration)
    total = sum(float(number) * _UNITS_MS.get(unit, 1e-3) for number, unit in parts)
    return -total if duration.startswith("-") else total
