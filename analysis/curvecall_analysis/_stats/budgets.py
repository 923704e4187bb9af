"""--budget: limits on the summary's columns, which every arm must keep, or those that it names."""

import difflib
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from .._errors import ResultsError
from .._metrics.declarations import METRICS
from .._metrics.experiment import ExperimentResults
from .._text import one_line
from ..format.manifest import Arm, Manifest, MediaRecord
from .estimates import RELATIONS, Check, Limit, check

_NUMBER = r"[-+]?(?:\d{1,15}(?:\.\d{0,15})?|\.\d{1,15})(?:e[-+]?\d\d?)?"
_BUDGET = re.compile(rf"(\w+) *({'|'.join(RELATIONS)}) *({_NUMBER}) *(\S*)", re.ASCII)
_MOST_SUGGESTED = 12


class Rule(NamedTuple):
    limit: Limit
    name: str | None  # of the arms that must keep it; None for all

    def __str__(self) -> str:
        return f"{one_line(self.name)}:{self.limit}" if self.name else str(self.limit)

    def covers(self, arm: Arm, media: MediaRecord) -> bool:
        return not self.name or self.name.casefold() in map(str.casefold, _names_of(arm, media))


@dataclass(frozen=True)
class Budget:
    rule: Rule
    checks: list[Check]  # without the arms that cannot have the figure, as video has no MOS

    @property
    def limit(self) -> Limit:
        return self.rule.limit

    @property
    def breaches(self) -> list[Check]:
        return [each for each in self.checks if not each.is_kept]

    @property
    def is_kept(self) -> bool:
        """A budget that checked nothing must not pass a build."""
        return bool(self.checks) and not self.breaches


def parse_budget(text: str) -> Rule:
    name, colon, limit = text.rpartition(":")  # a name may hold colons, and a limit never does
    if colon and not name.strip():
        raise ResultsError(f"the budget {text!r} has no arm or medium before its colon")
    if not (found := _BUDGET.fullmatch(limit.strip().lower())):
        raise ResultsError(
            f"a budget is a column, one of < <= > >=, and a number, all in quotes, such as "
            f"'typical_added_delay_ms<1.2' or 'audio:wire_kbps<45'; not {text!r}"
        )
    key, relation, number, unit = found.groups()
    columns = {metric.key: metric for metric in METRICS if metric.value.of_arm}
    numeric = [key for key, each in columns.items() if each.value.dtype in ("Int64", "Float64")]
    if key not in numeric:
        nearest = difflib.get_close_matches(key, numeric, n=1)
        hint = f"; did you mean {nearest[0]}?" if nearest and key not in columns else ""
        what = "is not a number" if key in columns else "is no column of summary.csv"
        raise ResultsError(f"the budget {text!r} names {key!r}, which {what}{hint}")
    if unit not in ("", columns[key].unit.symbol, key.rpartition("_")[2]):
        raise ResultsError(
            f"the budget {text!r} must end in a plain number, with a decimal point if any, and in "
            f"the unit of {key}"
        )
    return Rule(Limit(columns[key], relation, float(number)), name.strip() or None)


def refuse_unknown_arms(budgets: Iterable[str], *manifests: Manifest) -> None:
    """Raises ResultsError if a budget names nothing in these runs."""
    arms = [(arm, each.media[arm.media_key]) for each in manifests for arm in each.arms]
    _refuse_unknown(map(parse_budget, budgets), arms)


def check_budgets(results: ExperimentResults, given: Sequence[str]) -> list[Budget]:
    """With none given, it takes those of the folders' own runs."""
    recorded = (folder.manifest.experiment.get("budget") for folder in results.folders)
    own = [str(text) for texts in recorded if isinstance(texts, list) for text in texts]
    rules = dict.fromkeys(map(parse_budget, given or own))
    if given:
        _refuse_unknown(rules, [(arm.setup.arm, arm.setup.media) for arm in results.arms])
    budgets = []
    for rule in rules:
        named = (arm for arm in results.arms if rule.covers(arm.setup.arm, arm.setup.media))
        able = [arm for arm in named if rule.limit.metric.applies_to(arm.setup)]
        here = [arm for arm in able if arm.outcome.planned]
        if here or not able:  # or else other shards have all of its arms
            budgets.append(Budget(rule, [check(rule.limit, a, results.sequential) for a in here]))
    return budgets


def _names_of(arm: Arm, media: MediaRecord) -> list[str]:
    names = (media.kind, arm.media, arm.title, arm.suite, arm.link, arm.label)
    # "none" is a suite, and also what an arm has in place of a curve.
    return [*filter(None, names), *({arm.curve} - {"none"})]


def _refuse_unknown(rules: Iterable[Rule], arms: Sequence[tuple[Arm, MediaRecord]]) -> None:
    for rule in rules:
        if rule.name and not any(rule.covers(*each) for each in arms):
            names = sorted({one_line(name) for each in arms for name in _names_of(*each)})
            nearest = difflib.get_close_matches(rule.name, names, n=1)
            shortest = ", ".join(sorted(names, key=len)[:_MOST_SUGGESTED])
            hint = f"; did you mean {nearest[0]}?" if nearest else f". It has {shortest}"
            raise ResultsError(
                f"the budget {str(rule)!r} names no arm, medium, suite, curve or link of this "
                f"run{hint}"
            )
