"""The short table and the verdicts that the runner prints."""

from collections.abc import Iterator

import pandas as pd

from .._metrics.arm import ArmResults
from .._metrics.declarations import METRICS
from .._stats.comparisons import Comparison
from .._text import one_line
from .page import Section
from .sentences import sentence


def terminal_columns(arms: list[ArmResults], summary: pd.DataFrame) -> dict[str, list[str]]:
    """Each column's cells, by its heading. A heading has its unit on a second line."""
    columns = {"arm": [arm.marked(arm.label) for arm in arms]}
    shown = [(metric.terminal, metric) for metric in METRICS if metric.terminal]
    for column, metric in sorted(shown, key=lambda pair: pair[0].place):
        values = summary[metric.key]
        if values.any() or not column.unless_all_zero:
            heading = f"{column.heading}\n{metric.unit.symbol}".strip()
            columns[heading] = ["-" if pd.isna(v) else f"{v:.{column.decimals}f}" for v in values]
    return columns


def terminal_verdicts(comparisons: list[Comparison], sections: list[Section]) -> Iterator[str]:
    for each in comparisons:
        if each.metric.terminal and each.metric.terminal.verdict and each.interval:
            yield one_line(f"{each.group.title}: {sentence(each)}")
    for section in sections:
        if section.verdicts.why_none and section.verdicts.candidates:
            yield one_line(f"{section.group.title}: {section.verdicts.why_none}")
