"""--budget: limits on the summary's columns, which every arm must keep."""

import difflib
import re
from collections.abc import Sequence
from dataclasses import dataclass

from .._errors import ResultsError
from .._metrics.arm import ArmResults
from .._metrics.declarations import METRICS
from .._metrics.experiment import ExperimentResults
from .estimates import RELATIONS, Estimate, Limit, deciding_estimate

_NUMBER = r"[-+]?(?:\d{1,15}(?:\.\d{0,15})?|\.\d{1,15})(?:e[-+]?\d\d?)?"
_BUDGET = re.compile(rf"(\w+) *({'|'.join(RELATIONS)}) *({_NUMBER}) *(\S*)", re.ASCII)


@dataclass(frozen=True)
class Check:
    arm: ArmResults
    found: Estimate | None  # None if too little arrived


@dataclass(frozen=True)
class Budget:
    limit: Limit
    checks: list[Check]  # without the arms that cannot have the figure, as video has no MOS

    @property
    def breaches(self) -> list[Check]:
        return [c for c in self.checks if not c.found or not self.limit.is_kept(c.found)]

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
    # A shard lists the other shards' arms too.
    is_shard = any(folder.manifest.experiment.get("shard") for folder in results.folders)
    arms = [arm for arm in results.arms if arm.trials or arm.left_out or not is_shard]
    budgets = []
    for limit in dict.fromkeys(map(parse_budget, given or own)):
        checks = (Check(a, deciding_estimate(limit, a, results.sequential)) for a in arms)
        budgets.append(Budget(limit, [c for c in checks if c.found or _should_have(limit, c.arm)]))
    return budgets


def _should_have(limit: Limit, arm: ArmResults) -> bool:
    """A call in which nothing was played has no delay, and must not pass for that."""
    metric = limit.metric
    is_of_frames = metric.key.startswith("frame") and arm.setup.media.kind != "video"
    return not arm.trials or bool(metric.compared and metric.unit.per_ms and not is_of_frames)
