"""From results folders to the tables, the plots and report.html."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ._csv import write_csv
from ._metrics.data_frames import summary_frame, trial_frame
from ._metrics.experiment import measure_experiment
from ._plots.selection import PlotOptions, select_plots
from ._report.answer import Answer, answer
from ._report.latex import write_latex
from ._report.page import section_for, write_report
from ._report.terminal import terminal_columns
from ._stats.comparisons import compare, comparison_frame
from ._stats.groups import group_arms
from .format import files

__all__ = ["Analysis", "PlotOptions", "analyze"]

_EVERY_PLOT = PlotOptions()


@dataclass(frozen=True)
class Analysis:
    summary: pd.DataFrame  # the rows of summary.csv, names unescaped, pd.NA for an empty cell
    report: Path
    notes: list[str]  # a line each: what was left out and why, saturation, damaged logs
    verdicts: list[str]  # the answer's lines
    table: dict[str, list[str]]  # for the terminal: each column's cells, by its heading
    answer: Answer | None = None  # None if no trial is usable


def analyze(
    folders: Sequence[Path],
    out: Path,
    margin_ms: float | None = None,
    playout_ms: float | None = None,
    plots: PlotOptions | None = _EVERY_PLOT,
) -> Analysis:
    """Raises ResultsError, before it writes anything, if the folders or the options are wrong."""
    results = measure_experiment(folders, margin_ms, playout_ms)
    summary, groups = summary_frame(results.arms), group_arms(results.arms)
    comparisons = compare(groups, results)
    selection = select_plots(groups, plots) if plots else None
    out.mkdir(parents=True, exist_ok=True)
    write_csv(summary, out / files.SUMMARY)
    write_csv(comparison_frame(comparisons), out / files.COMPARISONS)
    write_csv(trial_frame(results.arms), out / files.TRIAL_TABLE)
    folder, playout_ms = out / files.PLOTS, results.playout_ms
    if selection or folder.exists():
        # Imported only if there are plots to draw or delete, as matplotlib is slow to load.
        from ._plots.kinds import draw_plots, remove_plots

        remove_plots(folder)
    sections = []
    for group in groups:
        own = [each for each in comparisons if each.group is group]
        drawn = draw_plots(group, own, playout_ms, selection, folder) if selection else []
        sections.append(section_for(group, own, playout_ms, drawn))
    summaries = [(s.group.title, s.tables.summary) for s in sections]
    write_latex("summary", summaries, out / files.SUMMARY_LATEX)
    typical = [(s.group.title, s.tables.typical) for s in sections]
    write_latex("typical", typical, out / files.TYPICAL_LATEX)
    report = out / files.REPORT
    found = answer(results, groups, comparisons) if any(g.measured for g in groups) else None
    write_report(results, found, sections, selection, report)
    table = terminal_columns(results.arms, summary)
    return Analysis(summary, report, results.all_notes, found.lines if found else [], table, found)
