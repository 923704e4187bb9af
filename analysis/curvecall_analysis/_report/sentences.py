"""A comparison in one plain sentence."""

from collections.abc import Iterator, Sequence

from .._grouping import grouped
from .._stats.comparisons import Comparison
from .._stats.paired import Interval
from .._text import decimals_for, listed_briefly, plain
from ..format.settings import MOST_REPEATS

G114_MS = 150


def sentence(comparison: Comparison) -> str:
    clauses = [_main_clause(comparison), *reservations([comparison])]
    return f"{'; '.join(clauses)}."


def amount(value: float, scale: float, signed: bool = False) -> str:
    """Rounds to the place of `scale`'s second significant digit. `scale` is the uncertainty."""
    places = decimals_for(scale, 6) if scale else 0
    sign = "+" if signed and round(value, places) else ""
    return f"{value:{sign}z,.{places}f}".replace("-", "\N{MINUS SIGN}")


def _main_clause(c: Comparison) -> str:
    ours, theirs, name, unit = c.candidate.name, c.group.baseline.name, c.rules.name, c.unit
    found = c.interval
    if c.is_void:
        return f"The {name} depends on the call's length, so {ours} is not compared with {theirs}"
    if c.is_unlike:
        return f"The {name} of {ours} cannot be measured as that of {theirs} is"
    if c.difference is None:
        return f"No block has the {name} of both {ours} and {theirs}, so they are not compared"
    if found is None:
        return (
            f"In the one repeat that has both, the {name} of {ours} less that of {theirs} was "
            f"{amount(c.difference, c.difference / 10, signed=True)} {unit}; "
            "one repeat gives no interval and no verdict"
        )
    if found.exact:
        if found.verdict == "equivalent":
            return f"{ours} and {theirs} had exactly the same {name} in all {c.pairs} repeats"
        return (
            f"{ours} has {found.verdict} {name} than {theirs}, by exactly "
            f"{plain(abs(found.difference))} {unit}"
            f"{_beside_g114(c, abs(found.difference), 'which is')}"
        )

    # An end near zero needs its own digits, or an interval that excludes zero would print as 0.
    scale = min(found.half, 10 * min(abs(found.low), abs(found.high)))
    low, high = (amount(end, scale, True) for end in (found.low, found.high))
    difference = amount(c.difference, min(scale, 10 * abs(c.difference)) or scale, True)
    interval = f"95% interval {low} to {high}"
    if found.has_winner:
        return (
            f"{ours} has {found.verdict} {name} than {theirs}, by "
            f"{amount(abs(found.difference), scale)} {unit} ({interval})"
            f"{_beside_g114(c, abs(found.difference), 'which is')}"
        )
    if found.verdict == "equivalent":
        return (
            f"{ours} is equivalent to {theirs} in {name}: the difference of {difference} {unit} "
            f"({interval}) is within the margin of {c.margin:g} {unit}"
            f"{_beside_g114(c, found.furthest, 'and at most')}"
        )
    advice = "" if c.is_control else f"; {_what_would_settle(c, found)}"
    return (
        f"This run cannot tell {ours} from {theirs} in {name}: the difference is {difference} "
        f"{unit} ({interval}){_beside_g114(c, found.furthest, 'at most')}{advice}"
    )


def _beside_g114(c: Comparison, size: float, lead: str) -> str:
    if not c.rules.adds_to_delay or not c.metric.unit.per_ms:
        return ""
    share = 100 * size / c.metric.unit.per_ms / G114_MS
    return f", {lead} {amount(share, share)}% of the {G114_MS} ms that ITU-T G.114 allows one way"


def _what_would_settle(c: Comparison, found: Interval) -> str:
    repeats = f"about {found.repeats_needed}" if found.repeats_needed else f"over {MOST_REPEATS:,}"
    could = (
        "are too few to show even the largest possible difference"
        if c.detectable is None
        else f"could show a difference of {amount(c.detectable, c.detectable)} {c.unit}"
    )
    advice = f"{c.pairs} repeats {could}, and settling it would take {repeats} repeats"
    if c.group.link.shaper == "netem" and c.rules.link_noise and c.network_is_noisy:
        advice += ", or try --shaper relay, which gives both arms the same link"
    return advice


def reservations(comparisons: Sequence[Comparison], typical: bool = False) -> list[str]:
    """Each once, for all its arms. A brief stall does not move a `typical` figure."""
    of_arms = grouped(pair for c in comparisons for pair in _of_arms(c, typical))
    clauses = [
        f"{listed_briefly(names)} {verb.format('are' if len(set(names)) > 1 else 'is')}"
        for verb, names in of_arms.items()
    ]
    return [*clauses, *dict.fromkeys(each for c in comparisons for each in _of_pair(c, typical))]


def _of_arms(c: Comparison, typical: bool) -> Iterator[tuple[str, str]]:
    """What holds for an arm, with a place for "is" or "are", and that arm's name."""
    for member in (c.group.baseline, c.candidate):
        arm = member.results
        for mark in arm.marks:
            if mark == "modelled slowdown":
                if not typical:  # the answer has a sentence on it
                    yield "ran on a modelled slow device", member.name
            elif mark != "stalled" or not typical or arm.badly_stalled:
                yield f"{{}} {mark}", member.name
        if c.rules.from_e_model and arm.trials_outside_model:
            yield "{} outside the E-model", member.name
        if c.rules.adds_to_delay and arm.precomputed:
            yield "did part of the sealing in advance", member.name


def _of_pair(c: Comparison, typical: bool) -> Iterator[str]:
    setups = [member.results.setup for member in (c.group.baseline, c.candidate)]
    if c.metric.unit.per_ms and len({each.arm.engine for each in setups} - {"none"}) > 1:
        yield "the arms ran on different engines, so this compares implementations"
    if typical and not all(each.settings["warmup"] for each in setups):
        yield "without a warm-up, the times include compiling the code"
    if c.is_control:
        yield (
            "the control is the same arm run twice, so it shows the noise floor"
            if typical
            else "both are the same arm, so this is the noise floor"
        )
