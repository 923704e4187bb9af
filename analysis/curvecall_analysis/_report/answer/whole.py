"""The whole answer at a glance, for the terminal's last lines and the report's first screen."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from ..._metrics.declarations import figure_of
from ..._metrics.experiment import ExperimentResults
from ..._metrics.notes import slowdown_in_words
from ..._stats.comparisons import Comparison
from ..._stats.groups import Group, protection_of
from ..._stats.sweeps import Sweep
from ..._text import counted, listed, listed_briefly, one_line
from ...format.sweep import SweepPoint
from ..method import protection_in_words, units_of
from ..sentences import reservations
from ..verdicts import why_none
from .advice import advice
from .breaks import break_sentences, points_in_words, sweep_table
from .findings import Finding, size
from .handshakes import handshake_findings, handshake_table
from .streams import conference_sentences, directions_sentence
from .table import AnswerTable, answer_table
from .tampering import tampering_findings

_MOST_IN_SENTENCES = 4  # pairs of arms; more get a table
_MOST_NAMED = 3
_ON_HANDSHAKES = "Times run until both ends have their keys, without our own cookie."


@dataclass(frozen=True)
class Answer:
    subject: str  # what was compared
    table: AnswerTable | None
    findings: list[tuple[str, str]]  # each one's topic, such as "Audio", and its sentences
    remarks: list[str]
    footnote: str  # on what its figures are

    @property
    def lines(self) -> list[str]:
        """What follows the subject and the table."""
        findings = (f"{topic}: {text}" for topic, text in self.findings)
        return [one_line(line) for line in (*findings, *self.remarks)]


def answer(
    results: ExperimentResults,
    groups: Sequence[Group],
    comparisons: Sequence[Comparison],
    sweeps: Sequence[Sweep] = (),
) -> Answer:
    by_arm: dict[str, dict[str, Comparison]] = {}
    handshakes = [each for each in comparisons if each.group.call == "setup-only"]
    for each in (each for each in comparisons if each.group.call != "setup-only"):
        by_arm.setdefault(each.candidate.results.label, {})[each.metric.key] = each
    found = [Finding(by_metric) for by_metric in by_arm.values()]
    tested = [finding for finding in found if finding.delay.interval]
    untested: dict[str, list[Group]] = {}
    for group in groups:
        if why := why_none(group, [each for each in comparisons if each.group is group]):
            untested.setdefault(why, []).append(group)
    in_sentences = max(len(found), len(groups)) <= _MOST_IN_SENTENCES and not sweeps
    if in_sentences:
        findings = [
            (topic(group, groups), text)
            for group in groups
            for text in _in_sentences(group, [f for f in found if f.delay.group is group])
        ]
    else:
        findings = list(_in_summary(tested))
    findings += [*_on_streams(groups), *handshake_findings(handshakes)]
    findings[:0] = tampering_findings(groups)
    firsts = [sweep.groups[0] for sweep in sweeps]
    findings[:0] = [
        (topic(s.groups[0], firsts, at_point=False), break_sentences(s)) for s in sweeps
    ]
    remarks = [
        why
        if len(some) == len(groups)
        else f"{listed_briefly([topic(g, groups) for g in some])}: {why}"
        for why, some in untested.items()
    ]
    if clauses := [clause for each in tested for clause in reservations(each.delay, typical=True)]:
        remarks.append(f"Note that {'; '.join(dict.fromkeys(clauses))}.")
    if any(group.call == "conference" for group in groups):
        remarks.append("All parties shared one process and its host's cores.")
    if slowed := slowdown_in_words(results.arms):
        remarks.append(slowed)
    remarks += advice(results, comparisons, tested)
    table = None if in_sentences else sweep_table(sweeps) if sweeps else answer_table(groups, found)
    if all(group.call == "setup-only" for group in groups):
        table, footnote = handshake_table(groups), _ON_HANDSHAKES
    else:
        footnote = f"Times are for the typical {' or '.join(units_of(results))}."
    is_tested = bool(tested) or any(each.interval for each in handshakes)
    return Answer(one_line(_subject(groups, is_tested)), table, findings, remarks, footnote)


def _on_streams(groups: Sequence[Group]) -> Iterator[tuple[str, str]]:
    places: dict[str, list[Group]] = {}
    for group in groups:
        if group.measured and group.call in ("two-way", "conference"):
            places.setdefault(group.place, []).append(group)
    firsts = [own[0] for own in places.values()]
    for own in places.values():
        where = f" ({topic(own[0], firsts, at_point=False)})" if len(places) > 1 else ""
        if own[0].call == "conference":
            yield from ((name + where, text) for name, text in conference_sentences(own))
        elif text := directions_sentence(own):
            yield f"Directions{where}", text


def topic(group: Group, groups: Sequence[Group], at_point: bool = True) -> str:
    """As short as tells it from the other groups."""
    if group.point and at_point:
        peers = [other for other in groups if other.point == group.point]
        return f"{topic(group, peers, at_point=False)} at {group.point.key}"
    if sum(other.media_name == group.media_name for other in groups) == 1:
        return group.media_in_words
    named = [
        g for g in groups if (g.media_name, g.link_name) == (group.media_name, group.link_name)
    ]
    return f"{group.media_in_words} on {group.link_name}" if len(named) == 1 else group.place


def _subject(groups: Sequence[Group], tested: bool) -> str:
    arms = [member.results.setup.arm for group in groups for member in group.members]
    ways = list({protection_of(arm): arm for arm in arms}.values())
    several_engines = len({arm.engine for arm in arms if arm.chosen_curve}) > 1
    names = listed(
        f"{arm.title} ({arm.suite if arm.in_band else words})" if arm.title else words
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
    calls = {group.call for group in groups}
    sizes = {member.results.setup.parties for group in groups for member in group.members}
    purposes = {
        "two-way": "encrypt a two-way call",
        "conference": "encrypt a conference" + f" of {max(sizes)}" * (len(sizes) == 1),
        "setup-only": "set up a call",
    }
    return purposes.get(calls.pop() if len(calls) == 1 else "", "encrypt a call")


def _in_sentences(group: Group, findings: Sequence[Finding]) -> Iterator[str]:
    if not any(finding.delay.interval for finding in findings):
        if delays := [
            f"{delay:,.2f} ms with {member.results.marked(member.name)}"
            for member in group.measured
            if (delay := figure_of(member.results, "typical_delay_ms")) is not None
        ]:
            over = {"two-way": " over both directions", "conference": " over all streams"}
            yield f"The typical delay{over.get(group.call, '')} was {listed(delays)}."
        return
    for each in findings:
        sentences = [each.delay_sentence(), each.jitter_sentence(), each.tail_story()]
        if others := list(each.other_differences()):
            sentences.append(f"{each.name} {listed(others)}.")
        yield " ".join(filter(None, sentences))


def _in_summary(tested: Sequence[Finding]) -> Iterator[tuple[str, str]]:
    """A few sentences for each medium, on all its arms and links."""
    several_links = len({each.delay.group.link_name for each in tested}) > 1

    def named(some: Iterable[Finding]) -> str:
        """Empty for none. In a sweep, an arm is named once, with its points."""
        points: dict[str, list[SweepPoint]] = {}
        for each in some:
            group = each.delay.group
            name = f"{each.name} on {group.link_name}" if several_links else each.name
            points.setdefault(name, []).extend(filter(None, [group.point]))
        names = [f"{name} at {points_in_words(at)}" if at else name for name, at in points.items()]
        return listed_briefly(names) if names else ""

    for media in dict.fromkeys(each.delay.group.media_in_words for each in tested):
        own = [each for each in tested if each.delay.group.media_in_words == media]
        found = [(each, interval) for each in own if (interval := each.delay.interval)]
        baseline = listed(each.delay.group.baseline.name for each in own)
        faster: dict[str, list[Finding]] = {}
        for each in (each for each, interval in found if interval.verdict == "lower"):
            faster.setdefault(each.delay.group.baseline.name, []).append(each)
        if faster:
            sentences = [f"{named(some)} beat {beaten}." for beaten, some in faster.items()]
        else:
            sentences = [f"No arm is shown to be faster than {baseline}."]
        if won := [(each, interval) for each, interval in found if interval.has_winner]:
            most, interval = max(won, key=lambda pair: abs(pair[1].difference))
            sentences.append(
                f"The largest difference is {named([most])}, "
                f"{size(interval, 'ms', 'faster', 'slower')}, which is {most.notice()}."
            )
        elif all(interval.verdict == "equivalent" for _, interval in found):
            widest, _ = max(found, key=lambda pair: pair[1].furthest)
            sentences = [f"All are as fast as {baseline}. Any difference is {widest.notice()}."]
        jitters = [(each, jitter) for each in own if (jitter := each.jitter)]
        for verdict in ("lower", "higher"):
            if names := named(each for each, jitter in jitters if jitter.verdict == verdict):
                sentences.append(f"Jitter is {verdict} with {names}.")
        if jitters and not any(jitter.has_winner for _, jitter in jitters):
            sentences.append(max(jitters, key=lambda pair: pair[1].furthest)[0].jitter_sentence())
        if names := named(each for each in own if each.tail_story()):
            sentences.append(f"The mean or the tail may tell another story for {names}.")
        if names := named(each for each in own if any(each.other_differences(with_bytes=False))):
            sentences.append(f"Loss or estimated MOS differs for {names}.")
        yield media, " ".join(sentences)
