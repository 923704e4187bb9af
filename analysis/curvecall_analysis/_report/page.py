"""report.html: a page that needs no network, within a budget of bytes."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from pydantic import JsonValue

from .._look.tables import fit_tables
from .._metrics.experiment import ExperimentResults
from .._plots.selection import Plot, PlotSelection
from .._stats.comparisons import Comparison
from .._stats.groups import Group
from .._text import counted, listed
from ..format.playing import Player
from ..format.settings import SETTINGS, default_of
from .answer.whole import Answer
from .caveats import caveats
from .excerpts import Excerpt, excerpts_of, link_own_media, remove_linked_clips
from .limits import MOST_NOTES
from .method import method
from .ranking import rankings
from .repeat_command import repeat_command
from .sentences import sentence
from .tables import GroupTables, tables_for
from .terms import link_terms
from .title import title_of
from .verdicts import VerdictSection, shown_difference, verdict_section

BUDGET_BYTES = 9_500_000

_TEXT_SHARE = 0.6  # of the budget
_EXCERPT_SHARE = 0.35  # of what the text leaves
_MARKUP_BYTES = 1500  # around a plot, at the most, besides its names
_MOST_SENTENCES = 42  # with more headline verdicts, a table is shown and they are folded away
_TOPICS = {
    "streams": "Streams",
    "delay": "Delay",
    "jitter": "Jitter",
    "packets": "Packets and loss",
    "playout": "What the listener or viewer gets",
    "cost": "Cost",
    "setup": "Call set-up",
}


@dataclass(frozen=True)
class Section:
    group: Group
    verdicts: VerdictSection
    tables: GroupTables
    caveats: list[str]
    plots: Sequence[Plot]


@dataclass(frozen=True)
class SweepSection:
    title: str
    plots: Sequence[Plot]


def section_for(
    group: Group, comparisons: Sequence[Comparison], playout_ms: float, plots: Sequence[Plot]
) -> Section:
    verdicts = verdict_section(group, comparisons)
    return Section(group, verdicts, tables_for(group, playout_ms), caveats(group), plots)


def write_report(
    results: ExperimentResults,
    answer: Answer | None,
    budget_lines: Sequence[str],
    sweeps: Sequence[SweepSection],
    sections: Sequence[Section],
    selection: PlotSelection | None,
    file: Path,
    player: Player | None = None,
) -> None:
    """Text comes first, then the excerpts, then as many plots as fit. No selection: only text."""
    render = partial(_render, results, answer, budget_lines, sweeps, sections, selection)
    shown = sections
    while len(page := render(shown, {}, set())) > _TEXT_SHARE * BUDGET_BYTES and shown:
        shown = shown[: len(shown) * 3 // 4]
    remove_linked_clips(file)
    if selection:
        room = int(_EXCERPT_SHARE * (BUDGET_BYTES - len(page)))
        groups = [each.group for each in shown]
        excerpts = excerpts_of(groups, results.playout_ms, room, player)
        excerpts = link_own_media(excerpts, groups, file)
        room = BUDGET_BYTES - len(render(shown, excerpts, set()))
        page = render(shown, excerpts, _plots_that_fit([*sweeps, *shown], room))
    file.write_bytes(page)


def _plots_that_fit(sections: Sequence[Section | SweepSection], room: int) -> set[Plot]:
    fitting = set()
    for plot in sorted((p for s in sections for p in s.plots), key=lambda plot: plot.rank):
        assert plot.drawings
        # Escaping makes at most five bytes of a character, and each drawing has the title.
        size = plot.drawings.page_bytes + _MARKUP_BYTES + 10 * len(plot.title)
        if size <= room:
            room -= size
            fitting.add(plot)
    return fitting


def _render(
    results: ExperimentResults,
    answer: Answer | None,
    budget_lines: Sequence[str],
    sweeps: Sequence[SweepSection],
    sections: Sequence[Section],
    selection: PlotSelection | None,
    shown: Sequence[Section],
    excerpts: dict[str, Excerpt],
    embedded: set[Plot],
) -> bytes:
    groups = [section.group for section in shown]
    measured = [section for section in shown if section.group.measured]
    tested = any(section.verdicts.resolutions for section in sections)
    headlines = sum(len(c.headline) for section in shown for c in section.verdicts.candidates)
    page = ENVIRONMENT.get_template("report.html").render(
        results=results,
        title=title_of(results, [section.group for section in sections]),
        answer=answer,
        rankings=list(rankings(groups, results.sequential)),
        most_listed=MOST_NOTES,
        budget_lines=budget_lines,
        sweeps=sweeps,
        trials_counted=sum(arm.outcome.counted for arm in results.arms),
        sections=shown,
        measured=measured,
        groups_left_out=len(sections) - len(shown),
        common_caveats=[
            caveat
            for caveat in (measured[0].caveats if measured else ())
            if all(caveat in section.caveats for section in measured)
        ],
        tested=tested,
        in_sentences=headlines <= _MOST_SENTENCES,
        topics=_TOPICS,
        selection=selection,
        excerpts=excerpts,
        embedded=embedded,
        plots_left_out=sum(len(s.plots) for s in sections)
        + sum(len(s.plots) for s in sweeps)
        - len(embedded),
        method=method(results, [section.group for section in sections], tested),
        commands=dict.fromkeys(
            command
            for folder in results.folders
            if (command := repeat_command(folder.manifest, results.margin_ms, results.playout_ms))
        ),
        media=dict.fromkeys((g.members[0].results.setup.arm.media_key, g.media) for g in groups),
        links=dict.fromkeys((g.members[0].results.setup.arm.link_key, g.link) for g in groups),
    )
    if any(arm.counted for arm in results.arms):
        page = _with_terms(page)
    # A folder's name need not be valid Unicode.
    return fit_tables(page).encode(errors="replace")


def _with_terms(page: str) -> str:
    head, end_of_head, body = page.partition("</head>")
    body, terms = link_terms(body)
    listing = ENVIRONMENT.get_template("terms.html").render(terms=terms)
    return head + end_of_head + body.replace("<!-- terms -->", listing)


def _data_uri(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def _in_use(settings: dict[str, JsonValue]) -> dict[str, JsonValue]:
    """Without those that are unset, or that are off as they are by default."""
    return {
        name: value
        for name, value in settings.items()
        if value not in (None, "", [], {})
        and not (value is False and name in SETTINGS and default_of(name) is False)
    }


def _in_words(value: JsonValue) -> str:
    match value:
        case None | [] | "":
            return "not set"
        case bool():
            return "yes" if value else "no"
        case list():
            return ", ".join(_in_words(item) for item in value)
        case dict():
            return "; ".join(f"{key}: {_in_words(item)}" for key, item in value.items()) or "none"
        case _:
            return str(value)


ENVIRONMENT = Environment(
    loader=PackageLoader("curvecall_analysis"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
ENVIRONMENT.filters |= {"counted": counted, "data_uri": _data_uri, "in_words": _in_words}
ENVIRONMENT.filters |= {"in_use": _in_use, "listed": listed}
ENVIRONMENT.filters |= {"sentence": sentence, "shown_difference": shown_difference}
