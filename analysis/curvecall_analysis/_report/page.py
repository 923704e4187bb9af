"""report.html: a page that needs no network, within a budget of bytes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import JsonValue

from .._look.pages import page_environment
from .._look.titles import title_of
from .._metrics.experiment import ExperimentResults
from .._plots.selection import Plot, PlotSelection
from .._stats.comparisons import Comparison
from .._stats.groups import Group
from ..format.playing import Player
from ..format.settings import SETTINGS, Buffer, default_of
from .answer.whole import Answer
from .caveats import MOST_NOTES, caveats_of
from .excerpts.beside import link_own_media, remove_linked_clips
from .excerpts.gathering import Excerpt, excerpts_of
from .method.paragraphs import method
from .method.repeat_command import repeat_command
from .ranking import rankings
from .subject import report_title, subject_of
from .tables import GroupTables, tables_for
from .terms import Glossary
from .verdicts import VerdictSection, leading_headings, verdict_section

BUDGET_BYTES = 9_500_000

_TEXT_SHARE = 0.7  # of the budget
_EXCERPT_SHARE = 0.36  # of what the text leaves
_MARKUP_BYTES = 1500  # around a plot, at the most, besides its names


@dataclass(frozen=True)
class Section:
    """The report's part on one group."""

    group: Group
    title: str
    verdicts: VerdictSection
    tables: GroupTables
    plots: Sequence[Plot]


def section_for(
    group: Group, comparisons: Sequence[Comparison], playout_ms: Buffer, plots: Sequence[Plot]
) -> Section:
    verdicts, tables = verdict_section(group, comparisons), tables_for(group, playout_ms)
    return Section(group, title_of(group), verdicts, tables, plots)


def write_report(
    results: ExperimentResults,
    answer: Answer | None,
    budget_lines: Sequence[str],
    first_figure: Plot | None,
    sweeps: Sequence[tuple[str, Sequence[Plot]]],
    sections: Sequence[Section],
    selection: PlotSelection | None,
    file: Path,
    player: Player | None = None,
) -> None:
    """Text comes first, then the excerpts, then as many plots as fit. No selection: only text."""
    every_group = [section.group for section in sections]
    tested = any(section.verdicts.is_tested for section in sections)
    of_the_run = [*filter(None, [first_figure]), *(plot for _, own in sweeps for plot in own)]
    every_plot = len(of_the_run) + sum(len(each.plots) for each in sections)
    commands = dict.fromkeys(
        command
        for folder in results.folders
        if (command := repeat_command(folder.manifest, results.margin_ms, results.playout_ms))
    )

    def render(
        shown: Sequence[Section], excerpts: Mapping[str, Excerpt], embedded: set[Plot]
    ) -> bytes:
        groups = [section.group for section in shown]
        measured = [section for section in shown if section.group.measured]
        page = _TEMPLATES.get_template("report.html").render(
            results=results,
            title=report_title(results, every_group),
            subject=subject_of(results),
            answer=answer,
            glossary=Glossary() if any(arm.counted for arm in results.arms) else None,
            rankings=list(rankings(groups, results.sequential)),
            most_listed=MOST_NOTES,
            budget_lines=budget_lines,
            first_figure=first_figure,
            sweeps=sweeps,
            trials_counted=sum(arm.outcome.counted for arm in results.arms),
            sections=shown,
            measured=measured,
            groups_left_out=len(sections) - len(shown),
            caveats=list(caveats_of(groups)),
            tested=tested,
            leading=leading_headings([section.verdicts for section in shown]),
            selection=selection,
            excerpts=excerpts,
            embedded=embedded,
            plots_left_out=every_plot - len(embedded),
            method=method(results, every_group, tested),
            commands=commands,
            links=dict.fromkeys((group.setup.arm.link_key, group.link) for group in groups),
        )
        return page.encode(errors="replace")  # a folder's name need not be valid Unicode

    shown, most_text = sections, int(_TEXT_SHARE * BUDGET_BYTES)
    while len(text := render(shown, {}, set())) > most_text and shown:
        shown = shown[: len(shown) * most_text // len(text)]
    groups, room = [section.group for section in shown], BUDGET_BYTES - len(text)
    excerpts: dict[str, Excerpt] = {}
    remove_linked_clips(file)
    if selection:
        media = {group.slug: group.media for group in groups}
        for slug, excerpt in excerpts_of(groups, int(_EXCERPT_SHARE * room), player).items():
            excerpts[slug] = link_own_media(excerpt, media[slug], file)
        room -= sum(excerpt.page_bytes for excerpt in excerpts.values())
    of_groups = (plot for each in shown for plot in each.plots)
    embedded = _plots_that_fit([*of_the_run, *of_groups], room)
    file.write_bytes(render(shown, excerpts, embedded) if selection else text)


def _plots_that_fit(plots: Sequence[Plot], room: int) -> set[Plot]:
    fitting = set()
    for plot in sorted(plots, key=lambda plot: plot.rank):
        assert plot.drawings
        # Escaping makes at most five bytes of a character, and each drawing has the title.
        size = plot.drawings.page_bytes + _MARKUP_BYTES + 10 * len(plot.title)
        if size <= room:
            room -= size
            fitting.add(plot)
    return fitting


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


_TEMPLATES = page_environment()
_TEMPLATES.filters |= {"in_use": _in_use, "in_words": _in_words}
