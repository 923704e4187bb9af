"""What `compare` found, whether the folders hold runs or benches."""

from dataclasses import dataclass
from pathlib import Path

from .._read.likeness import Difference
from .._report.sentences import amount
from .._stats.unpaired import Change
from .._text import counted
from ..sheet import DECIMALS
from .gate import Objection, worst_first


@dataclass(frozen=True)
class Table:
    title: str
    first_heading: str
    rows: list[list[str]]
    sentence: str

    @property
    def headings(self) -> list[str]:
        return [self.first_heading, "verdict", "before", "after", "change", "95% interval"]


@dataclass(frozen=True)
class BeforeAndAfter:
    folders: tuple[Path, Path]
    differences: list[Difference]
    tables: list[Table]
    comparisons: list[dict[str, object]]
    outcomes: list[dict[str, object]]
    unmatched: tuple[list[str], list[str]]
    objections: list[Objection]
    margin_ms: float
    margin_in_words: str
    notes: list[str]

    @property
    def gate_lines(self) -> list[str]:
        return [f"{each.arm}: {each.reason}." for each in worst_first(self.objections)]

    @property
    def failure(self) -> str | None:
        """A line on the worst objection. None if the gate passes."""
        if not self.objections:
            return None
        first, *others = self.gate_lines
        more = f" The gate has {counted(len(others), 'more objection')}." if others else ""
        return first + more

    def as_json(self) -> dict[str, object]:
        return {
            "ok": not self.failure,
            "failure": self.failure,
            "objections": [each._asdict() for each in worst_first(self.objections)],
            "before": str(self.folders[0]),
            "after": str(self.folders[1]),
            "differences": [each._asdict() for each in self.differences],
            "margin_ms": self.margin_ms,
            "comparisons": self.comparisons,
            "outcomes": self.outcomes,
            "only_before": self.unmatched[0],
            "only_after": self.unmatched[1],
            "notes": self.notes,
        }


def row_of(name: str, found: Change, decimals: int) -> list[str]:
    scale = found.half or abs(found.difference) or abs(found.before) / 100
    scale = min(scale, 10 ** (1 - decimals)) if scale else 0
    figures = [amount(value, scale) for value in (found.before, found.after)]
    gap, *ends = (amount(v, scale, signed=True) for v in (found.difference, *(found.ends or ())))
    interval = "exact" if found.half == 0 else " to ".join(ends) or "-"
    return [name, found.verdict or "no verdict", *figures, gap, interval]


def record_of(found: Change, worse_when: str) -> dict[str, object]:
    low, high = found.ends or (None, None)
    figures = {"before": found.before, "after": found.after, "difference": found.difference}
    figures_and_ends = {**figures, "ci_low": low, "ci_high": high, "margin": found.margin}
    return {
        **{name: value and round(value, DECIMALS) for name, value in figures_and_ends.items()},
        "verdict": found.verdict,
        "worse_when": worse_when,
    }
