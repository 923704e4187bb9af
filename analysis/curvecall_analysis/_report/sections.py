"""The report's part on each group, and the most bytes that its text can take."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from markupsafe import escape

from .._look.titles import title_of
from .._plots.selection import Plot
from .._stats.comparisons import Comparison
from .._stats.groups import Group
from .caveats import caveats
from .tables import GroupTables, tables_for
from .verdicts import VerdictSection, verdict_section

# The templates' own text and markup around each, at the most.
_GROUP_BYTES, _TABLE_BYTES, _ROW_BYTES, _CELL_BYTES, _SENTENCE_BYTES = 4000, 200, 120, 45, 120
_MORE_TITLES, _MORE_ROWS = 6, 6  # than the tables of figures have, of a group and of an arm


@dataclass(frozen=True)
class Section:
    group: Group
    title: str
    verdicts: VerdictSection
    tables: GroupTables
    caveats: list[str]
    plots: Sequence[Plot]

    @property
    def text_bytes(self) -> int:
        group, tables = self.group, self.tables.every
        total = _GROUP_BYTES + _MORE_TITLES * bytes_of([self.title])
        total += bytes_of([repr(group.link), repr(group.media), *self.caveats])
        total += bytes_of(plot.png.name for plot in self.plots)
        for member in group.members:
            names = [member.results.label, member.name, *member.results.marks]
            total += (len(tables) + _MORE_ROWS) * (_ROW_BYTES + bytes_of(names, _CELL_BYTES))
        for table in tables:
            total += bytes_of([table.title, table.note], _TABLE_BYTES)
            # Each cell has its heading too, for when its row becomes a card.
            total += (1 + len(table.rows)) * bytes_of(map(str, table.headings), _CELL_BYTES)
            total += sum(len(cell.text + cell.bound) for _, row in table.rows for cell in row)
        for each in self.verdicts.candidates:
            verdicts = 2 * each.headline + each.definite + each.others
            total += bytes_of(verdict.sentence for verdict in verdicts)
        return total


@dataclass(frozen=True)
class SweepSection:
    title: str
    plots: Sequence[Plot]


def section_for(
    group: Group, comparisons: Sequence[Comparison], playout_ms: float, plots: Sequence[Plot]
) -> Section:
    verdicts, tables = verdict_section(group, comparisons), tables_for(group, playout_ms)
    return Section(group, title_of(group), verdicts, tables, caveats(group), plots)


def bytes_of(texts: Iterable[str], markup_bytes: int = _SENTENCE_BYTES) -> int:
    """In a page, with markup around each."""
    return sum(len(escape(text).encode(errors="replace")) + markup_bytes for text in texts)
