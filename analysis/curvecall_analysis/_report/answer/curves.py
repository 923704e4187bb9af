"""The answer for three or more curves: their order, and a table of what sets each apart."""

from collections.abc import Sequence

from ..._metrics.outcome import OVERLOADS
from ..._stats.curve_order import CurveOrder, Placing
from ..._stats.findings import Finding
from ..._stats.groups import Member
from ..._text import listed, one_line
from ..tables import NO_FIGURE
from .table import AnswerTable, cell_of

_TIMES = {
    "typical_delay_ms": "typical delay",
    "typical_added_delay_ms": "added delay",
    "handshake_ms": "handshake time",
}
_NAME_HEADINGS = ("curve", "prime", "model", "engine")


def slow_code_sentence(finding: Finding) -> str:
    arms = [case.member.results.setup.arm for case in finding.cases]
    curves, engines = listed(arm.curve for arm in arms), listed(arm.engine for arm in arms)
    return (
        f"None of our fast code fits {curves}, which ran on {engines}. The time of its arithmetic "
        "is that code's, and is no fair match for a curve on the native engine."
    )


def order_sentences(order: CurveOrder) -> str:
    names = [_name(placing.member) for placing in order.placings]
    sentences = [f"By {_TIMES[order.metric.key]}, the quickest first: {', '.join(names)}."]
    unclear = [
        f"{before} from {name}"
        for before, name, placing in zip(names, names[1:], order.placings[1:], strict=False)
        if not placing.is_told_apart
    ]
    if len(unclear) == len(names) - 1 > 1:
        sentences.append("This run cannot tell any of them from its neighbour.")
    elif unclear:
        sentences.append(f"This run cannot tell {', nor '.join(unclear)}.")
    elif names[1:]:
        sentences.append("Each is slower than the one before it, beyond chance.")
    if order.unplaced:
        sentences.append(f"There is no time to rank for {listed(map(_name, order.unplaced))}.")
    return " ".join(sentences)


def curve_table(order: CurveOrder, title: str) -> AnswerTable:
    headings = [*_NAME_HEADINGS, "security\nbits", "key\nbytes", "adds\nbytes"]
    headings += [f"{_TIMES[order.metric.key]}\nms", "slower by\nms"]
    rows = [[*_facts(each.member), *_times(each)] for each in order.placings]
    for member in order.unplaced:
        why = "overloaded" if member.results.outcome.count(*OVERLOADS) else NO_FIGURE
        rows.append([*_facts(member), why, NO_FIGURE])
    return AnswerTable(headings, rows, len(_NAME_HEADINGS), title)


def _name(member: Member) -> str:
    return member.results.marked(member.name)


def _facts(member: Member) -> Sequence[str]:
    arm = member.results.setup.arm
    title = arm.title or arm.curve
    name = one_line(member.results.marked(member.name if member.is_renamed else title))
    adds = cell_of(member, "overhead_bytes", 0)
    facts = arm.curve_facts
    assert facts
    prime = facts.prime.replace(" - ", "-").replace(" + ", "+")
    sizes = str(facts.security_bits), str(facts.key_bytes), adds
    return name, prime, facts.model, arm.engine, *sizes


def _times(placing: Placing) -> Sequence[str]:
    """To the microsecond, as curves may differ by no more, and the gaps must add up."""
    time, gap = placing.time, placing.gap
    doubt = f" ± {time.ends[1] - time.value:,.3f}" if time.ends else ""
    slower = f"{gap.difference:,.3f} ± {gap.half:,.3f}" if gap else NO_FIGURE
    return f"{time.value:,.3f}{doubt}", slower
