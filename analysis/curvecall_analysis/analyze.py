"""From results folders to the tables, the plots and report.html."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from curvecall_analysis._compare import compare, tabulate
from curvecall_analysis._csv import write_csv
from curvecall_analysis._groups import group_arms
from curvecall_analysis._latex import write_latex
from curvecall_analysis._plots import draw_plots, remove_plots
from curvecall_analysis._report import section_for, write_report
from curvecall_analysis._results import load_results
from curvecall_analysis._summary import summarize, trial_table
from curvecall_analysis._text import one_line
from curvecall_analysis._verdicts import sentence
from curvecall_analysis._view import PlotOptions, choose_view

_EVERY_PLOT = PlotOptions()


@dataclass(frozen=True)
class Analysis:
    summary: pd.DataFrame  # the rows of summary.csv, names unescaped, pd.NA for an empty cell
    report: Path
    notes: list[str]  # a line each: what was left out and why, saturation, damaged logs
    verdicts: list[str]  # on delay and added delay, or why there is none
    marks: dict[str, list[str]]  # by arm


def analyze(
    folders: Sequence[Path],
    out: Path,
    margin_ms: float | None = None,
    playout_ms: float | None = None,
    plots: PlotOptions | None = _EVERY_PLOT,
) -> Analysis:
    """Raises ResultsError, before it writes anything, if the folders or the options are wrong."""
    results = load_results(folders, margin_ms, playout_ms)
    summary, groups = summarize(results.arms), group_arms(results.arms)
    comparisons = compare(groups, results.margin_ms)
    view = choose_view(groups, plots) if plots else None
    out.mkdir(parents=True, exist_ok=True)
    write_csv(summary, out / "summary.csv")
    write_csv(tabulate(comparisons), out / "comparisons.csv")
    write_csv(trial_table(results.arms), out / "trials.csv")
    folder, playout_ms = out / "plots", results.playout_ms
    remove_plots(folder)
    sections = []
    for group in groups:
        own = [each for each in comparisons if each.group is group]
        drawn = draw_plots(group, own, playout_ms, view, folder) if view else []
        sections.append(section_for(group, own, playout_ms, drawn))
    write_latex([(s.group.title, s.tables.summary) for s in sections], out / "summary.tex")
    report = out / "report.html"
    write_report(results, sections, view, report)
    verdicts = [
        one_line(f"{each.group.title}: {sentence(each)}")
        for each in comparisons
        if each.metric.key in ("delay_mean_ms", "added_delay_ms") and each.interval
    ]
    verdicts += [
        one_line(f"{section.group.title}: {section.findings.limit}")
        for section in sections
        if section.findings.limit and section.findings.candidates
    ]
    marks = {arm.label: arm.marks for arm in results.arms}
    return Analysis(summary, report, results.notes, verdicts, marks)
