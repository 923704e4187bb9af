"""Works out how wide a table must be. With less room, report.css makes a card of each row."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from markupsafe import Markup

# Of a wide typeface, as the reader's is unknown.
_CHARACTER_EM, _HEADING_CHARACTER_EM, _PADDING_EM = 0.64, 0.6, 0.85
_SWATCH = 2  # characters
_LONG_TEXT = 22  # characters; longer text breaks anywhere, and in a card has a line to itself
_SHORT_LINE = 14  # characters; the least that such text is given


class Heading(NamedTuple):
    name: str
    unit: str = ""
    is_number: bool = False

    def __str__(self) -> str:
        return f"{self.name} ({self.unit})" if self.unit else self.name


class Columns:
    """The macros of table.html show it each cell, row by row."""

    def __init__(self, headings: Sequence[Heading | str]) -> None:
        self.headings = [Heading(each) if isinstance(each, str) else each for each in headings]
        self._labels = [str(each) for each in headings]
        self._widths_em = [_HEADING_CHARACTER_EM * _longest_word(each) for each in self._labels]
        self._next = 0

    def fill(self, content: object, span: int = 1, has_swatch: bool = False) -> tuple[str, bool]:
        """Widens the next column to hold it. Gives its label in a card, and if it is long."""
        text = content.striptags() if isinstance(content, Markup) else str(content)
        is_long = len(text) > _LONG_TEXT
        characters = _SHORT_LINE if is_long else _longest_word(text) + _SWATCH * has_swatch
        column = self._next
        self._widths_em[column] = max(self._widths_em[column], _CHARACTER_EM * characters)
        self._next = (column + span) % len(self._labels)
        return ", ".join(self._labels[column : column + span]), is_long

    @property
    def width_em(self) -> int:
        return 2 * math.ceil(sum(width + _PADDING_EM for width in self._widths_em) / 2)


def _longest_word(text: str) -> int:
    return max(map(len, text.split()), default=0)
