"""A sweep's answer: how far each arm keeps the call good, in a sentence and a table."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from ...._grouping import grouped
from ...._look.titles import link_in_words, media_in_words
from ...._metrics.declarations import metric_named
from ...._metrics.outcome import GAPS, RUINS, Trouble
from ...._stats.estimates import Estimate
from ...._stats.good_call import LONGEST_DELAY_MS
from ...._stats.sweeps import Rating, Series, Sweep
from ...._text import listed, one_line
from ....format.sweep import SweepPoint
from ..naming import points_in_words, span_of
from ..table import AnswerTable, table_of
from .causes import causes_of_breaks

_SCORES = {"mos": "MOS", "stoi": "STOI", "visqol": "ViSQOL"}
_RESERVATIONS: tuple[tuple[Callable[[Rating], bool], str], ...] = (
    (lambda each: each.cause in RUINS, "Calls were ruined for {}."),
    (
        lambda each: each.cause is Trouble.SATURATED,
        "An end cannot keep up with {}, which a longer call would show.",
    ),
    (
        lambda each: each.cause is Trouble.OVERFILLED,
        "The link is too slow for {}, which a longer call would show.",
    ),
    (
        lambda each: each.cause is Trouble.HOST_BOUND,
        "The host that the parties share is too slow to judge {}.",
    ),
    (lambda each: each.cause in GAPS, "Trials are missing to judge {}."),
    (lambda each: each.is_close, "The interval reaches across the limit of a good call for {}."),
    (lambda each: each.is_stalled, "A stall of the host may be what spoiled {}."),
)


def break_sentences(sweep: Sweep) -> str:
    rated = [(series, series.ratings(sweep.limits)) for series in sweep.series]
    reaches = grouped((_reach(own), _name(series)) for series, own in rated if own)
    if not reaches:
        return "No trial was usable."
    (reach, names), *others = reaches.items()
    clauses = [f"{listed(names)} {_keeps(sweep, len(names) > 1)} {reach}"]
    clauses += [f"{listed(names)} {reach}" for reach, names in others]
    if others:
        clauses[-1] = f"and {clauses[-1]}"
    sentences = [f"{('; ' if len(others) > 1 else ', ').join(clauses)}."]
    sentences += causes_of_breaks(sweep)
    for applies, sentence in _RESERVATIONS:
        found = {s.first.name: [p for p, each in own.items() if applies(each)] for s, own in rated}
        if named := [f"{name} at {points_in_words(at)}" for name, at in found.items() if at]:
            sentences.append(sentence.format("; ".join(named)))
    return " ".join(sentences)


def break_records(sweeps: Sequence[Sweep]) -> Iterator[dict[str, object]]:
    for sweep in sweeps:
        for series in sweep.series:
            ratings, arm = series.ratings(sweep.limits), series.first.results.setup.arm
            yield {
                "name": series.first.name,
                **arm.model_dump(include={"curve", "suite", "engine", "media", "link"}),
                "sweep": sweep.points[0].name,
                "unit": sweep.points[0].unit,
                "limits": [str(limit) for limit in sweep.limits],
                **{
                    state: [point.value for point, each in ratings.items() if each.state == state]
                    for state in ("good", "broken", "unknown")
                },
                "close": [point.value for point, each in ratings.items() if each.is_close],
                "failed": [point.value for point, each in ratings.items() if each.cause in RUINS],
            }


def sweep_tables(sweeps: Sequence[Sweep]) -> list[AnswerTable]:
    """One for each medium, as each is judged by a figure of its own."""
    by_medium = grouped((media_in_words(sweep.groups[0]), sweep) for sweep in sweeps)
    return [
        replace(_table(own), title=one_line(medium) if len(by_medium) > 1 else "")
        for medium, own in by_medium.items()
    ]


def _table(sweeps: Sequence[Sweep]) -> AnswerTable:
    """A row for each point, and a column for each arm, with the figure that decides the break."""
    rows: dict[tuple[str, SweepPoint], dict[object, str]] = {}
    headings: dict[object, str] = {}
    for sweep in sweeps:
        link = link_in_words(sweep.groups[0])
        for series in sweep.series:
            for figure, found, style in _columns(sweep, series):
                heading = f"{one_line(series.first.name)}\n{figure}"
                headings[heading] = heading
                for point in series.members:
                    cell = format(found[point].value, style) if point in found else ""
                    rows.setdefault((link, point), {})[heading] = cell
    names = ["link", listed(point.quantity for _, point in rows)]
    return table_of(names, headings, (([link, at.amount], row) for (link, at), row in rows.items()))


def _columns(sweep: Sweep, series: Series) -> Iterator[tuple[str, dict[SweepPoint, Estimate], str]]:
    """Each one's unit, its figures and their format."""
    limit = sweep.limits[0]
    played = "% shown" if _is_video(sweep) else "% played"
    if score := _SCORES.get(limit.metric.key):
        yield score, series.estimates(limit), f".{limit.metric.unit.decimals}f"
    else:
        yield "% lost" if limit.metric.key == "loss_pct" else played, series.estimates(limit), ".1f"
    if buffers := series.estimates(metric_named("playout_ms")):
        yield "buffer, ms", buffers, ".0f"
    if any(group.is_forwarded for group in sweep.groups):
        yield "up, kbit/s", series.estimates(metric_named("uplink_kbps")), ",.0f"


def _is_video(sweep: Sweep) -> bool:
    return sweep.groups[0].media.kind == "video"


def _name(series: Series) -> str:
    is_weak = series.first.results.setup.arm.weak
    return f"{series.first.name} (insecure)" if is_weak else series.first.name


def _keeps(sweep: Sweep, plural: bool) -> str:
    s, limit = "" if plural else "s", sweep.limits[0]
    if score := _SCORES.get(limit.metric.key):
        both_ways = " both ways" if sweep.groups[0].setup.directions else ""
        bound = f"above {limit.bound:g}" if limit.relation == ">" else f"at {limit.bound:g} or more"
        in_time = f", within {LONGEST_DELAY_MS} ms," * (len(sweep.limits) > 1)
        return f"keep{s} {score} {bound}{both_ways}{in_time}"
    if limit.metric.key == "handshake_failed_pct":
        return f"complete{s} {100 - limit.bound:g}% of handshakes"
    if limit.metric.key == "loss_pct":
        return f"lose{s} at most {limit.bound:g}% of packets, within {LONGEST_DELAY_MS} ms,"
    verb, units = ("show", "frames") if _is_video(sweep) else ("play", "packets")
    return f"{verb}{s} {limit.bound:g}% of {units}, within {LONGEST_DELAY_MS} ms,"


def _reach(ratings: dict[SweepPoint, Rating]) -> str:
    points = list(ratings)
    if all(each.state == "unknown" for each in ratings.values()):
        return "at no value that could be judged"
    good = [list(run) for is_good, run in groupby(points, lambda p: ratings[p].is_good) if is_good]
    whole = span_of(points)
    if not good:
        return f"at none of the values tried ({whole})"
    if good == [points]:
        return f"at every value tried ({whole})"
    from_below, from_above = good[0][0] is points[0], good[-1][-1] is points[-1]
    if from_below == from_above:
        return f"only at {listed(map(span_of, good))}"
    if from_below:
        reach, again = f"up to {good[0][-1].amount}", good[1:]
    else:
        reach, again = f"down to {good[-1][0].amount}", good[:-1]
    return f"{reach} (and again at {listed(map(span_of, again))})" if again else reach
