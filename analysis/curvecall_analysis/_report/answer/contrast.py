"""What one arm's comparisons with the baseline amount to, in everyday words."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from ..._metrics.formulas.playout import NOTABLE_MOS
from ..._stats.comparisons import Comparison, by_candidate, quoted_time
from ..._stats.paired import Interval
from ..._text import plain
from ..sentences import G114_MS, amount

# Shares of G.114's limit, under which a difference is called far too small, or too small.
_NEGLIGIBLE, _SMALL = 0.01, 0.1
_NOTABLE_SCORES = {"stoi": 0.01, "visqol": NOTABLE_MOS}
ENOUGH_TO_JUDGE = 5  # repeats; with fewer, the scatter between them is itself little known
# Beyond the typical difference, gaps that are worth a word even if they may be chance.
_SUSPECT_MEAN_MS, _SUSPECT_TAIL_MS = 1, 10


@dataclass(frozen=True)
class Contrast:
    by_metric: Mapping[str, Comparison]  # of one candidate
    delay: Comparison  # the one of them that is quoted

    @property
    def jitter(self) -> Interval | None:
        return self._interval("typical_jitter_ms")

    @property
    def name(self) -> str:
        return self.delay.candidate.name

    def delay_sentence(self) -> str:
        c, found = self.delay, self.delay.interval
        ours, theirs = self.name, c.group.baseline.name
        part = "" if c.rules.link_noise else ", not counting the network"
        if not found:
            return f"{ours} and {theirs} share too few usable calls for a verdict."
        if found.has_winner:
            return (
                f"{ours} is {size(found, 'ms', 'faster', 'slower')} than {theirs} "
                f"({span(found)}){part}. The difference is real, and {self.notice()}."
            )
        if found.verdict == "equivalent":
            return (
                f"{ours} is as fast as {theirs}, {within(found)}{part}. "
                f"Any difference is {self.notice()}."
            )
        faster, slower = (_rounded_up(end) for end in (-found.low, found.high))
        is_small = found.furthest < _SMALL * G114_MS
        if c.pairs < ENOUGH_TO_JUDGE and found.half > _NEGLIGIBLE * G114_MS:
            seen = amount(abs(found.difference), found.difference)
            return (
                f"No winner yet: {ours} was {seen} ms "
                f"{'faster' if found.difference < 0 else 'slower'} than {theirs}{part}, but "
                f"{c.pairs} repeats are too few to narrow that to less than "
                f"± {_rounded_up(found.half)} ms."
            )
        return (
            f"No winner yet: {ours} is between {faster} ms faster and {slower} ms slower than "
            f"{theirs}{part}.{f' Either would be {self.notice()}.' if is_small else ''}"
        )

    def whole_delay_sentence(self) -> str:
        """Empty unless the quoted delay leaves out the network."""
        found = self._interval("typical_delay_ms")
        if self.delay.rules.link_noise or not found:
            return ""
        if found.has_winner:
            return (
                f"With the network, it is {size(found, 'ms', 'faster', 'slower')} ({span(found)})."
            )
        faster, slower = (_rounded_up(end) for end in (-found.low, found.high))
        return f"With the network, it is between {faster} ms faster and {slower} ms slower."

    def notice(self) -> str:
        """Whether anyone could notice, as judged by the interval's far end."""
        found = self.delay.interval
        assert found
        sense = "see" if self.delay.group.media.kind == "video" else "hear"
        if found.furthest < _NEGLIGIBLE * G114_MS:
            return f"far too small to {sense}"
        if found.furthest < _SMALL * G114_MS:
            return f"too small to {sense} by itself"
        share = 100 * (abs(found.difference) if found.has_winner else found.furthest) / G114_MS
        doubt = "" if max(found.low, -found.high) >= G114_MS else "possibly "
        return (
            f"{doubt}enough to {sense}: {amount(share, 10 * share)}% of the {G114_MS} ms that "
            "ITU-T G.114 allows one way"
        )

    def jitter_sentence(self) -> str:
        if not (found := self.jitter):
            return ""
        if found.has_winner:
            return f"Its typical jitter is {size(found, 'ms', 'lower', 'higher')} ({span(found)})."
        if found.verdict == "equivalent":
            return f"Typical jitter is the same, {within(found)}."
        return f"Typical jitter is undecided, {within(found)}."

    def tail_story(self) -> str:
        """Empty unless the mean or the 99th percentile disagrees with the typical delay."""
        if not (typical := self.delay.interval):
            return ""
        mean = "frame_delay_mean_ms" if self.delay.group.media.kind == "video" else "delay_mean_ms"
        slack = max(self.delay.margin or 0, abs(typical.difference))
        low, high = typical.difference - slack, typical.difference + slack
        sure, suspected = [], []
        for key, name, suspect_ms in (
            (mean, "mean delay", _SUSPECT_MEAN_MS),
            ("tail_delay_ms", "tail delay", _SUSPECT_TAIL_MS),
        ):
            if not (found := self._interval(key)):
                continue
            gap = size(found, "ms", "lower", "higher")
            if found.has_winner and (found.low > high or found.high < low):
                sure.append(f"{name} is {gap} ({span(found)})")
            elif not low - suspect_ms <= found.difference <= high + suspect_ms:
                suspected.append(f"{name} was {gap}")
        if sure:
            return f"The tail tells another story: {self.name}'s {', and its '.join(sure)}."
        if suspected and not self.delay.network_is_noisy:
            both = ", and its ".join(suspected)
            return f"The tail may tell another story: {self.name}'s {both}, which could be chance."
        return ""

    def other_differences(self, with_bytes: bool = True) -> Iterator[str]:
        """Clauses on what a user would notice sooner than a delay."""
        if with_bytes and (found := self._interval("overhead_bytes")) and found.has_winner:
            count = plain(abs(found.difference), decimals=1)
            more = "more" if found.difference > 0 else "fewer"
            if count != "0":
                yield f"adds {count} {more} byte{'' if count == '1' else 's'} to each packet"
        if (found := self._interval("loss_pct")) and found.has_winner:
            yield f"loses {size(found, 'in 100', 'fewer', 'more')} of its packets"
        if (
            (found := self._interval("mos"))
            and found.has_winner
            and abs(found.difference) >= NOTABLE_MOS
        ):
            members = (self.delay.candidate, self.delay.group.baseline)
            is_rough = any(member.results.trials_outside_model for member in members)
            yield (
                f"has an estimated MOS that is {abs(found.difference):.2f} points "
                f"{'lower' if found.difference < 0 else 'higher'}"
                f"{' (roughly: the call is outside that model)' if is_rough else ''}"
            )
        for key, notable in _NOTABLE_SCORES.items():
            found = self._interval(key)
            if found and found.has_winner and abs(found.difference) >= notable:
                name = self.by_metric[key].rules.name
                yield f"scores {size(found, '', 'lower', 'higher')} in {name}"

    def _interval(self, key: str) -> Interval | None:
        return each.interval if (each := self.by_metric.get(key)) else None


def contrasts_of(comparisons: Sequence[Comparison]) -> list[Contrast]:
    """For each arm that has a delay to compare."""
    return [
        Contrast(own, delay)
        for own in by_candidate(comparisons)
        if (delay := quoted_time(own)) and delay.rules.adds_to_delay
    ]


def size(found: Interval, unit: str, if_lower: str, if_higher: str) -> str:
    number = amount(abs(found.difference), _scale(found))
    return " ".join(filter(None, [number, unit, if_lower if found.difference < 0 else if_higher]))


def span(found: Interval) -> str:
    """Of an interval that excludes zero, without signs."""
    ends = (amount(end, _scale(found)) for end in sorted((abs(found.low), abs(found.high))))
    return "exactly" if found.exact else " to ".join(ends)


def within(found: Interval) -> str:
    return "exactly" if found.exact else f"within {_rounded_up(found.furthest)} ms"


def _scale(found: Interval) -> float:
    """For `amount`: enough digits that the ends differ from the middle, and none prints as 0."""
    if found.exact:
        return abs(found.difference) / 10
    nearest = min(abs(found.low), abs(found.high)) if found.has_winner else abs(found.difference)
    scale = 10 * (min(2 * found.half, nearest) or found.half)
    printed = {amount(each, scale) for each in (found.low, found.difference, found.high)}
    return scale if len(printed) == 3 else scale / 10


def _rounded_up(bound: float) -> str:
    """So that the printed bound still holds."""
    if not bound:
        return "0"
    step = 10.0 ** (math.floor(math.log10(bound)) - (bound >= 0.1))
    return f"{math.ceil(round(bound / step, 9)) * step:,.10g}"
