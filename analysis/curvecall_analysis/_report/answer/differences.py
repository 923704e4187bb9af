"""How the arms differ from their baselines: a paragraph for each of a few, or a summary of many."""

from collections.abc import Iterable, Iterator, Sequence

from ..._grouping import grouped
from ..._look.titles import media_in_words, pooled_in_words
from ..._metrics.declarations import figure_of
from ..._stats.groups import Group
from ..._text import listed
from .contrast import Contrast, size
from .naming import arms_at_their_points


def in_sentences(group: Group, contrasts: Sequence[Contrast]) -> Iterator[str]:
    if not any(contrast.delay.interval for contrast in contrasts):
        if delays := [
            f"{delay:,.2f} ms with {member.results.marked(member.name)}"
            for member in group.measured
            if (delay := figure_of(member.results, "typical_delay_ms")) is not None
        ]:
            of = f" over {pooled}" if (pooled := pooled_in_words(group.setup)) else ""
            if any(member.results.outcome.ruined for member in group.measured):
                of = " of what arrived"
            yield f"The typical delay{of} was {listed(delays)}."
        return
    for each in contrasts:
        sentences = [each.delay_sentence(), each.whole_delay_sentence()]
        sentences += [each.jitter_sentence(), each.tail_story()]
        if others := list(each.other_differences()):
            sentences.append(f"{each.name} {listed(others)}.")
        yield " ".join(filter(None, sentences))


def in_summary(tested: Sequence[Contrast]) -> Iterator[tuple[str, str]]:
    """A few sentences for each medium, on all its arms and links."""
    several_links = len({each.delay.group.link_name for each in tested}) > 1

    def named(some: Iterable[Contrast]) -> str:
        return arms_at_their_points(
            (
                each.name + f" on {each.delay.group.link_name}" * several_links,
                each.delay.group.point,
            )
            for each in some
        )

    for media, own in grouped((media_in_words(each.delay.group), each) for each in tested).items():
        found = [(each, interval) for each in own if (interval := each.delay.interval)]
        baseline = listed(each.delay.group.baseline.name for each in own)
        winners = (each for each in own if each.delay.verdict == "lower")
        if faster := grouped((each.delay.group.baseline.name, each) for each in winners):
            sentences = [f"{named(some)} beat {beaten}." for beaten, some in faster.items()]
        else:
            sentences = [f"No arm is shown to be faster than {baseline}."]
        most, largest = max(found, key=lambda pair: abs(pair[1].difference))
        if any(interval.has_winner for _, interval in found):
            doubt = f"which is {most.notice()}" if largest.has_winner else "but that may be chance"
            sentences.append(
                f"The largest difference is {named([most])}, "
                f"{size(largest, 'ms', 'faster', 'slower')}, {doubt}."
            )
        elif all(interval.verdict == "equivalent" for _, interval in found):
            widest, _ = max(found, key=lambda pair: pair[1].furthest)
            sentences = [f"All are as fast as {baseline}. Any difference is {widest.notice()}."]
        jitters = [(each, jitter) for each in own if (jitter := each.jitter)]
        for verdict in ("lower", "higher"):
            if names := named(each for each, jitter in jitters if jitter.verdict == verdict):
                sentences.append(f"Typical jitter is {verdict} with {names}.")
        if jitters and not any(jitter.has_winner for _, jitter in jitters):
            sentences.append(max(jitters, key=lambda pair: pair[1].furthest)[0].jitter_sentence())
        if names := named(each for each in own if each.tail_story()):
            sentences.append(f"The mean or the tail may tell another story for {names}.")
        if names := named(each for each in own if any(each.other_differences(with_bytes=False))):
            sentences.append(f"Loss or the quality of speech differs for {names}.")
        yield media, " ".join(sentences)
