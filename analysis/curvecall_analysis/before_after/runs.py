"""The like arms of two results folders."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .._errors import ResultsError
from .._metrics.arm import ArmResults
from .._metrics.declarations import METRICS, metric_named
from .._metrics.experiment import measure_experiment
from .._metrics.focus import Focus, focus_of
from .._metrics.metric import Compared, Metric
from .._metrics.outcome import GAPS, OVERLOADS, RUINS, Outcome
from .._read.likeness import like_arms, run_differences
from .._report.sentences import amount
from .._stats.paired import Level
from .._stats.unpaired import Change, change
from .._text import counted, listed, one_line
from ..format import files
from ..format.listening import Scorer
from ..format.settings import Buffer
from .changes import BeforeAndAfter, Table, record_of, row_of
from .gate import gaps_in, missing, objections_to

_TROUBLES = {"ruined": RUINS, "overloaded": OVERLOADS, "missing": GAPS}
_PLAYED = Compared(0, "the share played in time", "percentage points")
_MOVES = ("lower", "higher")


@dataclass(frozen=True)
class _ArmChanges:
    before: ArmResults
    after: ArmResults
    changes: dict[Metric, Change]

    @property
    def focus(self) -> Focus:
        return focus_of(self.before.setup, self.after.setup)

    def table(self) -> Table:
        """A metric that is not in focus is shown only if it moved."""
        old, new = self.before.marked(self.before.label), self.after.marked(self.after.label)
        title = one_line(new if old == new else f"{old}, and then {new}")
        rows = [
            row_of(metric.key, found, metric.unit.decimals)
            for metric, found in self.changes.items()
            if metric.key in _keys_of(self.focus) or found.verdict in _MOVES
        ]
        return Table(title, "metric", rows, self._sentence())

    def records(self) -> Iterator[dict[str, object]]:
        for metric, found in self.changes.items():
            assert metric.worse
            yield {
                "metric": metric.key,
                "baseline": self.before.label,
                "candidate": self.after.label,
                "media": self.after.setup.arm.media,
                "link": self.after.setup.arm.link,
                **record_of(found, metric.worse.when),
                "trials_before": found.counts[0],
                "trials_after": found.counts[1],
            }

    def _sentence(self) -> str:
        """The worst news comes first."""
        runs = {"first": self.before.outcome, "second": self.after.outcome}
        troubles = [
            f"In the {run} run, {count} of {counted(outcome.planned, 'trial')} "
            f"{'was' if count == 1 else 'were'} {word}."
            for run, outcome in runs.items()
            for word, count in _counts(outcome).items()
            if count
        ]
        return " ".join([*troubles, self._on_figures()])

    def _rules(self, metric: Metric) -> Compared:
        roles = (metric.role(arm.setup) for arm in (self.before, self.after))
        unnamed = _PLAYED if metric.key == "played_pct" else Compared(0, metric.key)
        return next((role.compared for role in roles if role.compared), unnamed)

    def _on_figures(self) -> str:
        if not self.changes:
            return "The two runs have no figure in common."
        if all(found.half is None for found in self.changes.values()):
            return "A verdict needs at least two usable trials in each run, and no overload."
        moved: list[str] = []
        focus = self.focus
        words: dict[str, list[str]] = {"equivalent": [], "inconclusive": []}
        for metric, found in self.changes.items():
            rules = self._rules(metric)
            name, unit = rules.name, rules.unit or metric.unit.symbol
            if moved and metric.key not in _keys_of(focus):
                break  # the others mostly follow from those, and are in the table
            if found.verdict in _MOVES:
                size = amount(abs(found.difference), found.half or abs(found.difference))
                moved.append(f"{name} is {size} {unit} {found.verdict}")
            elif found.verdict and metric.key in focus.leading:
                words[found.verdict].append(name)
        parts = [f"In the second run, {listed(moved)}." if moved else "No change is shown."]
        if any(arm.outcome.count(*OVERLOADS) for arm in (self.before, self.after)):
            parts = [*parts[: bool(moved)], "What depends on the call's length gets no verdict."]
        if same := words["equivalent"]:
            parts.append(f"Within the margin: {listed(same)}.")
        if undecided := words["inconclusive"]:
            parts.append(f"Undecided, without more repeats: {listed(undecided)}.")
        return " ".join(parts)


def compare_folders(
    before: Path,
    after: Path,
    margin_ms: float | None = None,
    playout_ms: Buffer | None = None,
    scorer: Scorer | None = None,
    *,
    for_gate: bool = False,
) -> BeforeAndAfter:
    """Both are measured with the first one's margin and playout buffer, unless those are given.

    For a gate, having nothing to compare is a failure and not a mistake.
    """
    old = measure_experiment(_folders_in(before), margin_ms, playout_ms, scorer=scorer)
    new = measure_experiment(_folders_in(after), old.margin_ms, old.playout_ms, scorer=scorer)
    places = like_arms(*([arm.setup for arm in run.arms] for run in (old, new)))
    pairs = [(old.arms[first], new.arms[second]) for first, second in places]
    usable = [pair for pair in pairs if all(arm.counted for arm in pair)]
    if not usable and not for_gate:
        why = "no like arms with usable trials" if pairs else "no arms that are alike"
        has = (f"{run.arms[0].label if run.arms else 'none'}" for run in (old, new))
        raise ResultsError(f"{before} and {after} have {why}; their first are {' and '.join(has)}")
    level = Level(len(usable), old.sequential or new.sequential)
    arms = [_ArmChanges(*pair, _changes(pair, level, old.margin_ms)) for pair in usable]
    only_old = [arm.label for arm in old.arms if all(arm is not own for own, _ in usable)]
    only_new = [arm.label for arm in new.arms if all(arm is not own for _, own in usable)]
    return BeforeAndAfter(
        folders=(before, after),
        differences=list(run_differences(old.folders[0].manifest, new.folders[0].manifest)),
        tables=[arm.table() for arm in arms],
        comparisons=[record for arm in arms for record in arm.records()],
        outcomes=[
            {"before": _outcome_record(arm.before), "after": _outcome_record(arm.after)}
            for arm in arms
        ],
        unmatched=(only_old, only_new),
        objections=[
            *(each for arm in arms for each in objections_to(arm.before, arm.after, arm.changes)),
            *gaps_in(new.arms, "second"),
            *gaps_in(old.arms, "first"),
            *(missing(arm.label) for arm in old.arms if all(arm is not own for own, _ in pairs)),
        ],
        margin_ms=old.margin_ms,
        margin_in_words=f"the margin of {old.margin_ms:g} ms",
        notes=[
            f"{p}: {note}" for p, run in ((before, old), (after, new)) for note in run.all_notes
        ],
    )


def _changes(
    pair: tuple[ArmResults, ArmResults], of_arms: Level, margin_ms: float
) -> dict[Metric, Change]:
    """The leading metrics of all arms share 5%, the lesser 4%, and those out of focus 1%.

    Half of that lies in the bad direction, so like runs seem worse at most once in twenty.
    """
    focus = focus_of(*(arm.setup for arm in pair))
    tested = [
        metric
        for metric in dict.fromkeys([*map(metric_named, _keys_of(focus)), *METRICS])
        if metric.worse and all(metric.applies_to(arm.setup) for arm in pair)
    ]
    leading = [metric for metric in tested if metric.key in focus.leading]
    others = [metric for metric in tested if metric.key not in _keys_of(focus)]
    lesser = [metric for metric in tested if metric not in (*leading, *others)]
    changes = {}
    for family, percent in ((leading, 5), (lesser, 4), (others, 1)):
        sharing = math.ceil(of_arms.comparisons * len(family) * 5 / percent)
        level = Level(sharing, of_arms.sequential)
        for metric in family:
            if found := change(metric, pair, level, margin_ms):
                changes[metric] = found
    return changes


def _keys_of(focus: Focus) -> tuple[str, ...]:
    return *focus.leading, *focus.lesser, *focus.if_any


def _folders_in(path: Path) -> list[Path]:
    """A results folder, or else those that it holds, as a run's shards are kept."""
    inner = sorted(file.parent for file in path.glob(f"*/{files.MANIFEST}"))
    return inner if inner and not (path / files.MANIFEST).exists() else [path]


def _counts(outcome: Outcome) -> dict[str, int]:
    return {word: outcome.count(*troubles) for word, troubles in _TROUBLES.items()}


def _outcome_record(arm: ArmResults) -> dict[str, object]:
    return {"arm": arm.label, "planned": arm.outcome.planned, **_counts(arm.outcome)}
