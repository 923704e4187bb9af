"""The whole answer at a glance, for the terminal's last lines and the report's first screen."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from ..._grouping import grouped
from ..._look.titles import call_words, media_in_words, place_in_words
from ..._metrics.experiment import ExperimentResults
from ..._metrics.notes import slowdown_in_words
from ..._stats.comparisons import Comparison, leading
from ..._stats.curve_order import CurveOrder
from ..._stats.findings import Finding, Kind
from ..._stats.groups import Group, protection_of
from ..._stats.sweeps import Sweep
from ..._text import counted, listed, listed_briefly, one_line
from ..method.paragraphs import protection_in_words, units_of
from ..ranking import rankings
from ..sentences import reservations
from ..verdicts import why_none
from . import troubles
from .advice import advice
from .commands import FOOTNOTE, commands_sentences, commands_table
from .contrast import contrasts_of
from .curves import curve_table, order_sentences, slow_code_sentence
from .differences import in_sentences, in_summary
from .handshakes import handshake_findings, handshake_table
from .slow_device import slow_device_sentences
from .streams import conference_sentences, direction_sentence
from .suites import suite_table
from .sweeps.breaks import break_sentences, sweep_tables
from .table import AnswerTable, answer_table
from .tampering import tampering_sentences

_MOST_IN_SENTENCES = 3  # pairs of arms; more get a table
_MOST_NAMED = 3
_MOST_RANKED = 2  # media
_ON_HANDSHAKES = "Times run from the key exchange's first datagram until both ends have their keys."
_TROUBLES = {
    Kind.RUINED: troubles.ruined,
    Kind.INCOMPLETE: troubles.incomplete,
    Kind.SATURATED: troubles.overloaded,
    Kind.OVERFILLED: troubles.overloaded,
    Kind.HOST_BOUND: troubles.overloaded,
    Kind.POOR: troubles.poor,
}


@dataclass(frozen=True)
class Answer:
    subject: str  # what was compared, and on what code if that is slow
    table: AnswerTable | None
    sweep_tables: list[AnswerTable]
    curve_tables: list[AnswerTable]
    suite_table: AnswerTable | None
    findings: list[tuple[str, str]]  # each one's topic, such as "Audio", and its sentences
    cheapest: str  # empty unless there are arms to rank
    remarks: list[str]
    footnote: str  # on what its figures are

    @property
    def tables(self) -> list[AnswerTable]:
        every = self.suite_table, *self.curve_tables, *self.sweep_tables, self.table
        return list(filter(None, every))

    @property
    def lines(self) -> list[str]:
        """What follows the subject and the tables."""
        findings = (f"{topic}: {text}" for topic, text in self.findings)
        cheapest = [f"Cheapest encryption in this run: {self.cheapest}"] if self.cheapest else []
        return [one_line(line) for line in (*findings, *cheapest, *self.remarks)]


def answer(
    results: ExperimentResults,
    groups: Sequence[Group],
    comparisons: Sequence[Comparison],
    sweeps: Sequence[Sweep],
    orders: Sequence[CurveOrder],
    findings: Sequence[Finding],
) -> Answer:
    """The findings are ranked."""
    contrasts = contrasts_of(comparisons)
    tested = [each for each in contrasts if each.delay.interval]
    by_group = grouped((each.group, each) for each in comparisons)
    untested = grouped((why, g) for g in groups if (why := why_none(g, by_group.get(g, []))))
    are_few = max(sum(len(g.candidates) for g in groups), len(groups)) <= _MOST_IN_SENTENCES
    are_few &= not sweeps
    # If the curves' order has every arm, it says all that a table of differences would.
    in_order = sum(len(each.members) for each in orders if each.is_by_delay)
    all_in_order = in_order == sum(len(g.members) for g in groups)
    each_in_sentences = (
        (topic(group, groups), text)
        for group in groups
        if group.ours is group
        for text in in_sentences(group, [each for each in contrasts if each.delay.group is group])
    )
    outside = [group for group in groups if group.setup.arm.commands]
    worded = [
        *_in_words([each for each in findings if each.kind < Kind.DIFFERENCE], groups, sweeps),
        *((topic(g, groups), text) for g in groups for text in slow_device_sentences(g)),
        *((_order_topic(each, orders, groups), order_sentences(each)) for each in orders),
        *(each_in_sentences if are_few else in_summary(tested)),
        *(
            (topic(group, groups), text)
            for group in (() if sweeps else outside)
            for text in commands_sentences(by_group.get(group, []))
        ),
        *handshake_findings(comparisons),
        *_in_words([each for each in findings if each.kind > Kind.DIFFERENCE], groups, sweeps),
    ]
    remarks = [
        why
        if len(some) == len(groups)
        else f"{listed_briefly([topic(g, groups) for g in some])}: {why}"
        for why, some in untested.items()
    ]
    if clauses := reservations([each.delay for each in tested], typical=True):
        remarks.append(f"Note that {'; '.join(clauses)}.")
    if any(each.kind is Kind.CONFERENCE for each in findings):
        remarks.append("All parties shared one process and its host's cores.")
    if slowed := slowdown_in_words(results.arms):
        remarks.append(slowed)
    if coarse := [g.link_name for g in groups if g.setup.hides_jitter]:
        remarks.append(
            f"There is no figure for jitter on {listed(coarse)}, as each recorded delay holds for "
            "several packets. Record a delay for each packet, as `irtt client -i 20ms` does."
        )
    remarks += advice(results, comparisons, tested)
    table, swept = None, sweep_tables(sweeps)
    if outside:
        footnote, table = FOOTNOTE, None if sweeps else commands_table(groups)
    elif units := units_of(results):
        has_times = any(group.measured for group in groups)
        footnote = f"Times are for the typical {' or '.join(units)}." * has_times
        if not (sweeps or are_few or all_in_order):
            table = answer_table(groups, contrasts)
    else:
        footnote, table, swept = _ON_HANDSHAKES, handshake_table(groups), []
    is_tested = any(each.interval for each in leading(comparisons))
    slow_code = (slow_code_sentence(each) for each in findings if each.kind is Kind.SLOW_CODE)
    subject = one_line(" ".join([_subject(groups, is_tested), *slow_code]))
    curve_tables = [curve_table(each, _order_topic(each, orders, groups)) for each in orders]
    suites = suite_table([group.ours for group in groups if group.ours])
    cheapest = _cheapest(groups, results.sequential)
    return Answer(subject, table, swept, curve_tables, suites, worded, cheapest, remarks, footnote)


def _cheapest(groups: Sequence[Group], sequential: bool) -> str:
    ranked = list(rankings(groups, sequential))
    if len(ranked) == 1:
        return ranked[0].cheapest
    return " ".join(f"{each.medium}: {each.cheapest}" for each in ranked[:_MOST_RANKED])


def _order_topic(order: CurveOrder, orders: Sequence[CurveOrder], groups: Sequence[Group]) -> str:
    suite, *_ = (member.results.setup.arm.suite for member in order.members)
    several_suites = sum(other.group is order.group for other in orders) > 1
    return one_line(topic(order.group, groups) + f", {suite}" * several_suites)


def _in_words(
    findings: Sequence[Finding], groups: Sequence[Group], sweeps: Sequence[Sweep]
) -> Iterator[tuple[str, str]]:
    """Each one's topic and sentences."""
    places = list({group.place: group for group in groups}.values())
    place_of = partial(topic, groups=places, at_point=False)
    directions: dict[str, list[str]] = {}
    for finding in findings:
        group = finding.groups[0]
        where = f" ({place_of(group)})" if places[1:] else ""
        if words := _TROUBLES.get(finding.kind):
            yield words(finding, place_of if places[1:] else None)
        elif finding.kind is Kind.BREAK:
            sweep = next(each for each in sweeps if each.groups[0] is group)
            yield place_of(group), break_sentences(sweep)
        elif finding.kind in (Kind.SLOW_CODE, Kind.CURVE_ORDER):
            continue  # the one is in the subject, and the other is worded with its gaps
        elif finding.kind is Kind.TAMPERING:
            yield "Tampering", tampering_sentences(finding.groups)
        elif finding.kind is Kind.CONFERENCE:
            yield from ((name + where, text) for name, text in conference_sentences(finding.groups))
        elif text := direction_sentence(finding):
            directions.setdefault(f"Directions{where}", []).append(text)
    yield from ((name, " ".join(texts)) for name, texts in directions.items())


def topic(group: Group, groups: Sequence[Group], at_point: bool = True) -> str:
    """As short as tells it from the other groups."""
    if group.point and at_point:
        peers = [other for other in groups if other.point == group.point]
        return f"{topic(group, peers, at_point=False)} at {group.point.key}"
    if sum(other.media_name == group.media_name for other in groups) == 1:
        return media_in_words(group)
    named = [
        g for g in groups if (g.media_name, g.link_name) == (group.media_name, group.link_name)
    ]
    return (
        f"{media_in_words(group)} on {group.link_name}"
        if len(named) == 1
        else place_in_words(group)
    )


def _subject(groups: Sequence[Group], tested: bool) -> str:
    arms = [member.results.setup.arm for group in groups for member in group.members]
    ways = list({protection_of(arm): arm for arm in arms}.values())
    several_engines = len({arm.engine for arm in arms if arm.chosen_curve}) > 1
    names = listed(
        f"{arm.title} ({arm.suite if arm.in_band else words})"
        if arm.title not in (None, words)
        else words
        for arm in ways
        for words in [protection_in_words(arm, several_engines)]
    )
    links = [group.link_name for group in groups]
    where = f"on the link{'s' if len(set(links)) > 1 else ''} {listed_briefly(links)}"
    if points := [group.point for group in groups if group.point]:
        where += f", as the {listed(point.quantity for point in points)} varies"
    purpose = _purpose(groups)
    if len(ways) == 1:
        what = f"{'Compared with itself' if tested else 'Measured'}: one way to {purpose}"
    else:
        what = f"Compared: {counted(len(ways), 'way')} to {purpose}"
    return f"{what}, {names}, {where}." if len(ways) <= _MOST_NAMED else f"{what}, {where}."


def _purpose(groups: Sequence[Group]) -> str:
    """As exact as holds for all of them."""
    if any(group.setup.arm.commands for group in groups):  # which may not encrypt at all
        return "make a call"
    for sized in (True, False):
        places = (g.place._replace(parties=g.setup.parties if sized else None) for g in groups)
        purpose, *others = {call_words(place).purpose for place in places}
        if not others:
            return purpose
    return "encrypt a call"
