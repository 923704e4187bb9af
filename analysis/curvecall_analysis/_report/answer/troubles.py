"""The bad news in words: calls that were ruined, never measured, overloaded or poor."""

from collections.abc import Callable, Sequence

from ..._grouping import grouped
from ..._metrics.outcome import GAPS, RUINS, Trouble
from ..._stats.findings import Case, Finding, Kind
from ..._stats.good_call import GOOD_MOS, GOOD_STOI, LONGEST_DELAY_MS
from ..._stats.groups import Group
from ..._text import counted, listed, listed_briefly
from .naming import arms_at_their_points

_MOST_FIGURES = 3
_DEPENDS = "A queue then grows for as long as the call lasts, so the delay there gets no verdict."
_OVERLOADS = {
    Kind.SATURATED: ("Saturated", "An end could not keep up with {}. " + _DEPENDS),
    Kind.OVERFILLED: ("Too much for the link", "The link is too slow for {}. " + _DEPENDS),
    Kind.HOST_BOUND: (
        "Too much for the host",
        "With {}, the parties needed all the cores of the host that they share. The delay there is "
        "partly the testbed's own, and gets no verdict.",
    ),
}
_CAUSES = {
    Trouble.CUT_OFF: "the link cut a call or a party off",
    Trouble.DEAD: "nothing arrived",
    Trouble.REJECTED: "every packet was rejected",
    Trouble.FAILED: "{} failed or left damaged logs",
    Trouble.MISSING: "{} did not run to the end here",
}
_POOR = {
    "mos": (f"The estimated MOS is not above {GOOD_MOS}: it is {{}}.", "{:.2f}"),
    "stoi": (f"STOI is under {GOOD_STOI}: it is {{}}.", "{:.3f}"),
    "visqol": (f"ViSQOL is not above {GOOD_MOS}: it is {{}}.", "{:.2f}"),
    "played_pct": ("Too little came in time to be played or shown: only {}.", "{:.3g}%"),
    "loss_pct": ("Too many packets were lost: {}.", "{:.3g}%"),
    "handshake_failed_pct": ("Too many handshakes failed: {}.", "{:.3g}%"),
    "network_mean_ms": (
        f"The network alone takes over the {LONGEST_DELAY_MS} ms that ITU-T G.114 allows: {{}}.",
        "{:,.0f} ms",
    ),
    "typical_delay_ms": (
        f"The typical delay is over the {LONGEST_DELAY_MS} ms that ITU-T G.114 allows: it is {{}}.",
        "{:,.0f} ms",
    ),
}

Topic = Callable[[Group], str]  # what tells a group from the others, but for its point


def ruined(finding: Finding, topic: Topic | None) -> tuple[str, str]:
    outcomes = [case.member.results.outcome for case in finding.cases]
    causes = (_CAUSES[t] for t in Trouble if t in RUINS and any(o.count(t) for o in outcomes))
    count, calls = sum(o.ruined for o in outcomes), sum(o.counted for o in outcomes)
    text = f"{count} of {calls} with {_arms(finding.cases, topic)}, as {' or '.join(causes)}."
    if any(case.member.results.by_route for case in finding.cases):
        text += " A ruined stream counts with 100% loss and the worst score, but not in the delay."
    return "Ruined calls", text


def incomplete(finding: Finding, topic: Topic | None) -> tuple[str, str]:
    outcomes = [case.member.results.outcome for case in finding.cases]
    counts = {t: sum(o.count(t) for o in outcomes) for t in Trouble if t in GAPS}
    causes = (_CAUSES[trouble].format(count) for trouble, count in counts.items() if count)
    planned = counted(sum(outcome.planned for outcome in outcomes), "planned trial")
    return (
        "Incomplete",
        f"The figures lack {sum(counts.values())} of {planned} of {_arms(finding.cases, topic)}: "
        f"{listed(causes)}.",
    )


def overloaded(finding: Finding, topic: Topic | None) -> tuple[str, str]:
    heading, sentence = _OVERLOADS[finding.kind]
    return heading, sentence.format(_arms(finding.cases, topic))


def poor(finding: Finding, topic: Topic | None) -> tuple[str, str]:
    """The worst figure comes first."""
    assert finding.metric
    sentence, number = _POOR[finding.metric.key]
    alike: dict[str, list[Case]] = {}
    for case in finding.cases:
        assert case.figure
        where = f" on the {case.figure.direction}" if case.figure.direction else ""
        alike.setdefault(number.format(case.figure.value) + where, []).append(case)
    parts = [f"{figure} with {_arms(cases, topic)}" for figure, cases in alike.items()]
    if len(parts) > _MOST_FIGURES:
        others = sum(map(len, list(alike.values())[1:]))
        parts[1:] = [f"at best {list(alike)[-1]} with {others} other arms"]
    return "Poor calls", sentence.format(", and ".join(parts))


def _arms(cases: Sequence[Case], topic: Topic | None) -> str:
    """Each name once. Groups with the same arms are named together."""
    by_place = grouped((topic(case.group) if topic else "", case) for case in cases)
    places = grouped(
        (arms_at_their_points((case.member.name, case.group.point) for case in own), place)
        for place, own in by_place.items()
    )
    return listed_briefly(
        f"{names} ({listed_briefly(where)})" if topic else names for names, where in places.items()
    )
