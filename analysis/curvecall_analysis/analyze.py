"""From results folders to the tables, the plots and report.html."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ._grouping import grouped
from ._look.naming import renamed
from ._metrics.experiment import ExperimentResults, measure_experiment
from ._metrics.outcome import Trouble
from ._metrics.sheets import stream_sheet, summary_sheet, trial_sheet
from ._plots.selection import Drawn, PlotOptions, PlotSelection, select_plots
from ._report.answer.sweeps.breaks import break_records
from ._report.answer.whole import Answer, answer
from ._report.budgets import breach, budget_lines, budget_records
from ._report.latex import notes_on_latex, write_curves_latex, write_latex
from ._report.page import section_for, write_report
from ._report.terminal import TerminalTable, terminal_table
from ._stats.budgets import check_budgets, parse_budget, refuse_unknown_arms
from ._stats.comparisons import Comparison, compare, comparison_sheet
from ._stats.curve_order import curve_orders
from ._stats.findings import ranked_findings
from ._stats.groups import Group, group_arms
from ._stats.sweeps import Sweep, sweeps_of
from .format import files
from .format.listening import Scorer, scores_wanted
from .format.playing import Player
from .format.settings import Buffer
from .sheet import Sheet

if TYPE_CHECKING:
    import pandas as pd

__all__ = [
    "Analysis",
    "PlotOptions",
    "analyze",
    "breaks_a_budget",
    "parse_budget",
    "refuse_unknown_arms",
]

PARTIAL = "partial"  # the folder of an analysis that lacks some of what is already there

_EVERY_PLOT = PlotOptions()


@dataclass(frozen=True)
class Analysis:
    sheet: Sheet  # summary.csv
    report: Path
    notes: list[str]  # a line each: what was left out and why, saturation, damaged logs
    table: TerminalTable
    answer: Answer | None  # None if no trial is usable
    budget_lines: list[str]
    breach: str | None  # a line on the first budget that is not kept
    as_json: dict[str, object]
    lack: str | None  # a line, if no trial counts
    fault: str | None  # a line, if the testbed failed any trial

    @property
    def summary(self) -> "pd.DataFrame":
        return self.sheet.frame()

    @property
    def verdicts(self) -> list[str]:
        return self.answer.lines if self.answer else []


def analyze(
    folders: Sequence[Path],
    out: Path,
    margin_ms: float | None = None,
    playout_ms: Buffer | None = None,
    plots: PlotOptions | None = _EVERY_PLOT,
    budgets: Sequence[str] = (),
    player: Player | None = None,
    scorer: Scorer | None = None,
    scores: Sequence[str] = (),
    *,
    labels: Sequence[str] = (),
    with_other_shards: bool = True,
) -> Analysis:
    """Raises ResultsError, before it writes anything, if the folders or the options are wrong.

    Without a player, the report has no films and no original. Without a scorer, the sound has
    only the scores that its run saved. Each of `labels` is NAME=TEXT.
    """
    for budget in budgets:  # before the logs are read, which can take a while
        parse_budget(budget)
    results = measure_experiment(
        folders,
        margin_ms,
        playout_ms,
        scores=scores_wanted(scores, budgets),
        scorer=scorer,
        with_other_shards=with_other_shards,
    )
    summary, groups = summary_sheet(results.arms), renamed(group_arms(results.arms), labels)
    comparisons, sweeps = compare(groups, results), sweeps_of(groups, results.sequential)
    checked, compared = check_budgets(results, budgets), comparison_sheet(comparisons)
    selection = select_plots(groups, plots) if plots else None
    notes = results.all_notes
    if why := _why_beside(out, results, selection):
        out /= PARTIAL
        notes.append(f"This analysis is in {out}, as it would replace {why}.")
    out.mkdir(parents=True, exist_ok=True)
    streams = stream_sheet(results.arms)
    summary.write(out / files.SUMMARY)
    compared.write(out / files.COMPARISONS)
    trial_sheet(results.arms).write(out / files.TRIAL_TABLE)
    streams.write(out / files.STREAM_TABLE)
    drawn = _draw(results, groups, sweeps, comparisons, selection, out / files.PLOTS)
    notes += [*drawn.notes, *notes_on_latex(groups)]
    by_group = grouped((each.group, each) for each in comparisons)
    sections = [
        section_for(g, by_group.get(g, []), results.playout_ms, drawn.by_group.get(g, []))
        for g in groups
    ]
    summaries = [(s.title, s.tables.summary) for s in sections]
    write_latex(summaries, out / files.SUMMARY_LATEX)
    typical = [(s.title, s.tables.typical) for s in sections]
    write_latex(typical, out / files.TYPICAL_LATEX)
    report, lines = out / files.REPORT, list(budget_lines(checked))
    orders = curve_orders(groups, results.sequential)
    findings = ranked_findings(groups, comparisons, sweeps, orders, results.sequential)
    is_measured = any(arm.counted for arm in results.arms)
    found = answer(results, groups, comparisons, sweeps, orders, findings) if is_measured else None
    write_curves_latex(found.curve_tables if found else [], out / files.CURVES_LATEX)
    write_report(
        results, found, lines, drawn.first, drawn.sweeps, sections, selection, report, player
    )
    as_json: dict[str, object] = {
        "folder": str(out),
        "report": str(report),
        "answer": [found.subject, *found.lines] if found else [],
        "findings": [finding.as_json() for finding in findings],
        "summary": summary.records(),
        "streams": streams.records(),
        "comparisons": compared.records(),
        "breaks": list(break_records(sweeps)),
        "budgets": list(budget_records(checked)),
        "notes": notes,
    }
    has_failed = any(arm.outcome.count(Trouble.FAILED) for arm in results.arms)
    return Analysis(
        summary,
        report,
        notes,
        terminal_table(groups, summary),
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
        with (out / files.TRIAL_TABLE).open(newline="", encoding="utf-8") as file:
            trials_before = len(list(csv.DictReader(file)))
    except (OSError, ValueError, csv.Error):
        trials_before = trials
    if trials != trials_before:
        return "one of more trials" if trials < trials_before else None
    lacks_plots = not selection or selection.hidden
    return (
        "the plots of the whole run" if lacks_plots and any((out / files.PLOTS).glob("*")) else None
    )


def _draw(
    results: ExperimentResults,
    groups: Sequence[Group],
    sweeps: Sequence[Sweep],
    comparisons: Sequence[Comparison],
    selection: PlotSelection | None,
    folder: Path,
) -> Drawn:
    if not selection and not folder.exists():
        return Drawn()
    # Imported only if there are plots to draw or delete, as matplotlib is slow to load.
    from ._plots.drawing import draw_all
    from ._plots.kinds import remove_plots

    remove_plots(folder)
    return (
        draw_all(results, groups, sweeps, comparisons, selection, folder) if selection else Drawn()
    )
