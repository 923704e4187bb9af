"""summary.tex, typical.tex and curves.tex."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from .._grouping import grouped
from .._stats.groups import Group
from ..latex import tabular, unset_characters, write_tabular
from .answer.table import AnswerTable
from .tables import Column, Table


def write_latex(tables: Sequence[tuple[str, Table]], file: Path) -> None:
    """Takes each group's title and table. Those with the same columns share a tabular."""
    alike = grouped((tuple(table.columns), (title, _rows(table))) for title, table in tables)
    text = "\n".join(tabular(_headings(columns), parts) for columns, parts in alike.items())
    file.write_text(text, encoding="utf-8")


def notes_on_latex(groups: Sequence[Group]) -> Iterator[str]:
    names = "".join(member.name for group in groups for member in group.members)
    if unset := unset_characters(names):
        yield (
            f"The LaTeX tables have code points for {unset}, as pdfLaTeX has no font for that. "
            "With XeLaTeX or LuaLaTeX, you can put the text back."
        )


def _headings(columns: Sequence[Column]) -> list[list[str]]:
    words = [column.heading.partition(" ") for column in columns]
    units = [column.metric.unit.symbol for column in columns]
    return [
        ["Arm", *(first for first, _, _ in words)],
        ["", *(rest for _, _, rest in words)],
        ["", *(f"({unit})" if unit else "" for unit in units)],
    ]


def _rows(table: Table) -> Iterator[list[str]]:
    for member, readings in table.rows:
        cells = (f"{reading.text} {reading.bound}" for reading in readings)
        yield [member.results.marked(member.name), *cells]


def write_curves_latex(tables: Sequence[AnswerTable], file: Path) -> None:
    """Each table's title says which time it has, as that may differ between links."""
    if not tables:
        file.unlink(missing_ok=True)
        return
    *facts, _, gap = tables[0].page_headings
    gap = gap._replace(unit=f"{gap.unit}, 95% interval")
    headings = [*facts, gap._replace(name="Time"), gap]
    names = [heading.name for heading in headings]
    units = [f"({heading.unit})" if heading.unit else "" for heading in headings]
    parts = ((f"{t.title}, by {t.page_headings[-2].name.lower()}", t.rows) for t in tables)
    write_tabular([names, units], parts, file, tables[0].name_columns)
