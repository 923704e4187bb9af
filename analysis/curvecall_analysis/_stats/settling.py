"""When a comparison has an answer that is worth quoting, and how many repeats that would take."""

from collections.abc import Sequence

from .._metrics.outcome import OVERLOADS
from ..format.settings import MOST_REPEATS
from .comparisons import Comparison
from .paired import Interval, first_count, half_width

# How far an interval may reach from its middle: a share of the margin or one of the difference,
# whichever is more. The other figures hold the link's noise, or that of a frame's many packets.
AUDIO_DELAY_SHARES = (1 / 4, 1 / 4)
OTHER_SHARES = (1, 1 / 2)


def awaited(comparisons: Sequence[Comparison]) -> list[Comparison]:
    """Those that --repeats auto waits for."""
    return [each for each in comparisons if each.rules.leads and not _is_hopeless(each)]


def _is_hopeless(c: Comparison) -> bool:
    """An overloaded arm gets no verdict, and a noisy network would take hours to average out."""
    is_overloaded = any(
        m.results.outcome.count(*OVERLOADS) for m in (c.candidate, c.group.baseline)
    )
    return is_overloaded or (c.rules.link_noise and c.rules.adds_to_delay and c.network_is_noisy)


def is_quotable(found: Interval, margin: float, shares: tuple[float, float]) -> bool:
    return found.verdict != "inconclusive" and found.width / 2 <= _widest(found, margin, shares)


def is_settled(c: Comparison) -> bool:
    return c.interval is not None and is_quotable(c.interval, c.margin or 0, _shares(c))


def repeats_to_settle(c: Comparison) -> int | None:
    """If the scatter stays as it is. None without an interval, or if no count would do."""
    if not (found := c.interval) or is_settled(c):
        return c.pairs if found else None
    widest = _widest(found, c.margin or 0, _shares(c))
    narrow = first_count(c.pairs, lambda repeats: half_after(c, repeats) <= widest)
    if found.verdict != "inconclusive" or not narrow:
        return narrow
    return found.repeats_needed and max(narrow, found.repeats_needed)


def likely_repeats(c: Comparison) -> int | None:
    """When it settles if its interval shrinks about its middle. That is as often early as late."""
    if not (found := c.interval) or is_settled(c):
        return c.pairs if found else None
    middle, margin = abs(found.low + found.high) / 2, c.margin or 0
    for_a_verdict = max(middle, margin - middle)
    widest = min(for_a_verdict, _widest(found, margin, _shares(c)))
    return first_count(c.pairs, lambda repeats: half_after(c, repeats) <= widest)


def half_after(c: Comparison, repeats: int) -> float:
    """How far the interval would reach from its middle, after so many repeats in all."""
    assert c.interval
    shrinking = half_width(min(repeats, MOST_REPEATS), c.level) / half_width(c.pairs, c.level)
    return c.interval.width / 2 * shrinking


def _shares(c: Comparison) -> tuple[float, float]:
    is_added_delay = c.rules.adds_to_delay and not c.rules.link_noise
    is_audio_delay = c.group.media.kind == "audio" and is_added_delay
    return AUDIO_DELAY_SHARES if is_audio_delay else OTHER_SHARES


def _widest(found: Interval, margin: float, shares: tuple[float, float]) -> float:
    return max(shares[0] * margin, shares[1] * abs(found.difference))
