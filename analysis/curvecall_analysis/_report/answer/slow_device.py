"""Which arms a modelled slow device keeps up with. Those that it does not are a trouble."""

from collections.abc import Iterator
from typing import Literal

from ..._metrics.declarations import figure_of
from ..._metrics.outcome import OVERLOADS, RUINS
from ..._stats.groups import Group
from ..._text import listed, plain

_WORK: dict[Literal["client", "server"], str] = {"client": "open", "server": "seal"}


def slow_device_sentences(group: Group) -> Iterator[str]:
    """None at a sweep's point, as its break says more."""
    if group.point or not group.streams:
        return
    sound = [each for each in group.measured if not each.results.outcome.count(*OVERLOADS, *RUINS)]
    for end, verb in _WORK.items():
        if slowed := [each for each in sound if each.results.setup.slowdown(end) > 1]:
            names = listed(each.name for each in slowed)
            times_us = (figure_of(each.results, f"{verb}_mean_us") or 0 for each in slowed)
            longest_ms = max(map(float, times_us)) / 1000
            yield (
                f"The slowed {end} keeps up with {names}. On average, it takes at most "
                f"{plain(longest_ms, 2)} ms to {verb} a packet."
            )
