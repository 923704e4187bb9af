"""--budget: limits on the summary's columns, which every arm must keep."""

import difflib
import re
from collections.abc import Sequence
from dataclasses import dataclass

from .._errors import ResultsError
from .._metrics.declarations import METRICS
from .._metrics.experiment import ExperimentResults
from .estimates import RELATIONS, Check, Limit, check

_NUMBER = r"[-+]?(?:\d{1,15}(?:\.\d{0,15})?|\.\d{1,15})(?:e[-+]?\d\d?)?"
_BUDGET = re.compile(rf"(\w+) *({'|'.join(RELATIONS)}) *({_NUMBER}) *(\S*)", re.ASCII)


@dataclass(frozen=True)
class Budget:
    limit: Limit
    checks: list[Check]  # without the arms that cannot have the figure, as video has no MOS

    @property
    def breaches(self) -> list[Check]:
        return [each for each in self.checks if not each.is_kept]

    @property
    def is_kept(self) -> bool:
        """A budget that checked nothing must not pass a build."""
        return bool(self.checks) and not self.breaches


def parse_budget(text: str) -> Limit:
    if not (found := _BUDGET.fullmatch(text.strip().lower())):
        raise ResultsError(
            f"a budget is a column, one of < <= > >=, and a number, all in quotes, such as "
            f"'typical_added_delay_ms<1.2'; not {text!r}"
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
    return Limit(columns[key], relation, float(number))


def check_budgets(results: ExperimentResults, given: Sequence[str]) -> list[Budget]:
    """With none given, it takes those of the folders' own runs."""
    recorded = (folder.manifest.experiment.get("budget") for folder in results.folders)
    own = [str(text) for texts in recorded if isinstance(texts, list) for text in texts]
    arms = [arm for arm in results.arms if arm.outcome.planned]
    budgets = []
    for limit in dict.fromkeys(map(parse_budget, given or own)):
        able = (arm for arm in arms if limit.metric.applies_to(arm.setup))
        budgets.append(Budget(limit, [check(limit, arm, results.sequential) for arm in able]))
    return budgets
