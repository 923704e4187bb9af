"""From results folders to the tables, the plots and report.html."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from ._csv import records, write_csv
from ._metrics.data_frames import stream_frame, summary_frame, trial_frame
from ._metrics.experiment import measure_experiment
from ._plots.selection import PlotOptions, PlotSelection, select_plots
from ._report.answer.breaks import break_records
from ._report.answer.budgets import breach, budget_lines, budget_records
from ._report.answer.whole import Answer, answer
from ._report.latex import write_latex
from ._report.page import Section, SweepSection, section_for, write_report
from ._report.terminal import terminal_columns
from ._stats.budgets import check_budgets, parse_budget
from ._stats.comparisons import Comparison, compare, comparison_frame
from ._stats.groups import Group, group_arms
from ._stats.sweeps import Sweep, sweeps_of
from .format import files
from .format.playing import Player

__all__ = ["Analysis", "PlotOptions", "analyze", "breaks_a_budget", "parse_budget"]

_EVERY_PLOT = PlotOptions()


@dataclass(frozen=True)
class Analysis:
    summary: pd.DataFrame  # the rows of summary.csv, names unescaped, pd.NA for an empty cell
    report: Path
    notes: list[str]  # a line each: what was left out and why, saturation, damaged logs
    verdicts: list[str]  # the answer's lines
    table: dict[str, list[str]]  # for the terminal: each column's cells, by its heading
    answer: Answer | None = None  # None if no trial is usable
    budget_lines: list[str] = field(default_factory=list)
    breach: str | None = None  # a line on the first budget that is not kept
    as_json: dict[str, object] = field(default_factory=dict)


def analyze(
    folders: Sequence[Path],
    out: Path,
    margin_ms: float | None = None,
    playout_ms: float | None = None,
    plots: PlotOptions | None = _EVERY_PLOT,
    budgets: Sequence[str] = (),
    player: Player | None = None,
) -> Analysis:
    """Raises ResultsError, before it writes anything, if the folders or the options are wrong.

    Without a player, the report has no films and no original.
    """
    for budget in budgets:  # before the logs are read, which can take a while
        parse_budget(budget)
    results = measure_experiment(folders, margin_ms, playout_ms)
    summary, groups = summary_frame(results.arms), group_arms(results.arms)
    comparisons, sweeps = compare(groups, results), sweeps_of(groups, results.sequential)
    checked, compared = check_budgets(results, budgets), comparison_frame(comparisons)
    selection = select_plots(groups, plots) if plots else None
    out.mkdir(parents=True, exist_ok=True)
    write_csv(summary, out / files.SUMMARY)
    write_csv(compared, out / files.COMPARISONS)
    write_csv(trial_frame(results.arms), out / files.TRIAL_TABLE)
    write_csv(streams := stream_frame(results.arms), out / files.STREAM_TABLE)
    swept, sections = _sections(
        groups, sweeps, comparisons, results.playout_ms, selection, out / files.PLOTS
    )
    summaries = [(s.group.title, s.tables.summary) for s in sections]
    write_latex("summary", summaries, out / files.SUMMARY_LATEX)
    typical = [(s.group.title, s.tables.typical) for s in sections]
    write_latex("typical", typical, out / files.TYPICAL_LATEX)
    report, lines, notes = out / files.REPORT, list(budget_lines(checked)), results.all_notes
    is_measured = any(group.measured for group in groups)
    found = answer(results, groups, comparisons, sweeps) if is_measured else None
    write_report(results, found, lines, swept, sections, selection, report, player)
    verdicts = found.lines if found else []
    as_json = {
        "folder": str(out),
        "report": str(report),
        "answer": [found.subject, *verdicts] if found else [],
        "summary": records(summary),
        "streams": records(streams),
        "comparisons": records(compared),
        "breaks": list(break_records(sweeps)),
        "budgets": list(budget_records(checked)),
        "notes": notes,
    }
    table = terminal_columns(results.arms, summary)
    return Analysis(summary, report, notes, verdicts, table, found, lines, breach(checked), as_json)


def breaks_a_budget(folder: Path) -> bool:
    """Whether the run breaks one of its own. It writes nothing."""
    return breach(check_budgets(measure_experiment([folder]), ())) is not None


def _sections(
    groups: Sequence[Group],
    sweeps: Sequence[Sweep],
    comparisons: Sequence[Comparison],
    playout_ms: float,
    selection: PlotSelection | None,
    folder: Path,
) -> tuple[list[SweepSection], list[Section]]:
    """A sweep's points get plots of their own only if one point alone is shown."""
    if selection or folder.exists():
        # Imported only if there are plots to draw or delete, as matplotlib is slow to load.
        from ._plots.kinds import draw_plots, remove_plots
        from ._plots.sweep_plots import draw_sweep

        remove_plots(folder)
    by_group: dict[str, list[Comparison]] = {group.slug: [] for group in groups}
    for each in comparisons:
        by_group[each.group.slug].append(each)
    points = {group.point for group in groups if selection and selection.shown(group)} - {None}
    sections = []
    for group in groups:
        own, drawn = by_group[group.slug], []
        if selection and (not group.point or len(points) == 1):
            drawn = draw_plots(group, own, playout_ms, selection, folder)
        sections.append(section_for(group, own, playout_ms, drawn))
    swept = [
        SweepSection(sweep.groups[0].place, draw_sweep(sweep, selection, folder))
        for sweep in sweeps
        if selection
    ]
    return swept, sections
