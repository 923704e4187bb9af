"""From results folders to the tables, the plots and report.html."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from ._csv import records, write_csv
from ._metrics.data_frames import stream_frame, summary_frame, trial_frame
from ._metrics.experiment import ExperimentResults, measure_experiment
from ._metrics.outcome import Trouble
from ._plots.selection import PlotOptions, PlotSelection, select_plots
from ._report.answer.breaks import break_records
from ._report.answer.budgets import breach, budget_lines, budget_records
from ._report.answer.whole import Answer, answer
from ._report.latex import write_latex
from ._report.page import Section, SweepSection, section_for, write_report
from ._report.terminal import terminal_columns
from ._stats.budgets import check_budgets, parse_budget
from ._stats.comparisons import Comparison, compare, comparison_frame
from ._stats.findings.ranking import ranked_findings
from ._stats.groups import Group, group_arms
from ._stats.sweeps import Sweep, sweeps_of
from .format import files
from .format.playing import Player

__all__ = ["Analysis", "PlotOptions", "analyze", "breaks_a_budget", "parse_budget"]

PARTIAL = "partial"  # the folder of an analysis that lacks some of what is already there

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
    lack: str | None = None  # a line, if no trial counts
    fault: str | None = None  # a line, if the testbed failed any trial


def analyze(
    folders: Sequence[Path],
    out: Path,
    margin_ms: float | None = None,
    playout_ms: float | None = None,
    plots: PlotOptions | None = _EVERY_PLOT,
    budgets: Sequence[str] = (),
    player: Player | None = None,
    *,
    with_other_shards: bool = True,
) -> Analysis:
    """Raises ResultsError, before it writes anything, if the folders or the options are wrong.

    Without a player, the report has no films and no original.
    """
    for budget in budgets:  # before the logs are read, which can take a while
        parse_budget(budget)
    results = measure_experiment(
        folders, margin_ms, playout_ms, with_other_shards=with_other_shards
    )
    summary, groups = summary_frame(results.arms), group_arms(results.arms)
    comparisons, sweeps = compare(groups, results), sweeps_of(groups, results.sequential)
    checked, compared = check_budgets(results, budgets), comparison_frame(comparisons)
    selection = select_plots(groups, plots) if plots else None
    notes = results.all_notes
    if why := _why_beside(out, results, selection):
        out /= PARTIAL
        notes.append(f"This analysis is in {out}, as it would replace {why}.")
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
    report, lines = out / files.REPORT, list(budget_lines(checked))
    findings = ranked_findings(groups, comparisons, sweeps, results.sequential)
    is_measured = any(arm.counted for arm in results.arms)
    found = answer(results, groups, comparisons, sweeps, findings) if is_measured else None
    write_report(results, found, lines, swept, sections, selection, report, player)
    verdicts = found.lines if found else []
    as_json = {
        "folder": str(out),
        "report": str(report),
        "answer": [found.subject, *verdicts] if found else [],
        "findings": [finding.as_json() for finding in findings],
        "summary": records(summary),
        "streams": records(streams),
        "comparisons": records(compared),
        "breaks": list(break_records(sweeps)),
        "budgets": list(budget_records(checked)),
        "notes": notes,
    }
    has_failed = any(arm.outcome.count(Trouble.FAILED) for arm in results.arms)
    return Analysis(
        summary,
        report,
        notes,
        verdicts,
        terminal_columns(results.arms, summary),
        found,
        lines,
        breach(checked),
        as_json,
        lack=None if is_measured else "no trial could be used; the report says why",
        fault="some trials were left out of the figures; the report says why"
        if has_failed
        else None,
    )


def breaks_a_budget(folder: Path) -> bool:
    """Whether the run that has just ended breaks one of its own. It writes nothing."""
    results = measure_experiment([folder], with_other_shards=False)
    return breach(check_budgets(results, ())) is not None


def _why_beside(
    out: Path, results: ExperimentResults, selection: PlotSelection | None
) -> str | None:
    """What is in that folder that this analysis lacks. A partial one never replaces it."""
    trials = sum(arm.outcome.counted for arm in results.arms)
    try:
        trials_before = len(pd.read_csv(out / files.TRIAL_TABLE))
    except (OSError, ValueError):
        trials_before = trials
    if trials != trials_before:
        return "one of more trials" if trials < trials_before else None
    lacks_plots = not selection or selection.hidden
    return (
        "the plots of the whole run" if lacks_plots and any((out / files.PLOTS).glob("*")) else None
    )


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
