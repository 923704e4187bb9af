"""Makes every table of a page fit: where one has too little room, each row becomes a card."""

import html
import math
import re
from importlib.resources import files

# The markup is our own and users' text in it is escaped, so patterns are enough to read it.
_TABLE = re.compile(r'<table(?: class="([^"]*)")?>(.*?</thead>)(.*?)</table>', re.S)
_ROW = re.compile(r"<tr\b.*?</tr>", re.S)
_CELL = re.compile(r"<(t[hd])\b([^>]*)>(.*?)</\1>", re.S)

# Of a wide typeface, as the reader's is unknown.
_CHARACTER_EM, _HEADING_CHARACTER_EM, _PADDING_EM = 0.64, 0.6, 0.85
_SWATCH = 2  # characters
_LONG_TEXT = 22  # characters; longer text breaks anywhere, and in a card has a line to itself
_SHORT_LINE = 14  # characters; the least that such text is given


def fit_tables(page: str) -> str:
    """Takes a page with report.css, whose tables each have a thead and stand in a `.scroll`."""
    needs: set[int] = set()

    def fitted(table: re.Match[str]) -> str:
        classes, head, body = table.groups("")
        headings = [_text(cell[3]) for cell in _CELL.finditer(head)]
        widths = [_HEADING_CHARACTER_EM * _longest_word(heading) for heading in headings]
        body = _ROW.sub(lambda row: _labelled(row[0], headings, widths), body)
        needs.add(need := 2 * math.ceil(sum(width + _PADDING_EM for width in widths) / 2))
        return f'<table class="{classes} needs-{need}">{head}{body}</table>'

    page = _TABLE.sub(fitted, page)
    cards = (files("curvecall_analysis") / "templates" / "cards.css").read_text(encoding="utf-8")
    rules = (f"@container (width < {n}em) {{ .needs-{n} {{ {cards} }} }}\n" for n in sorted(needs))
    return page.replace("</style>", f"{''.join(rules)}</style>", 1)


def _labelled(row: str, headings: list[str], widths: list[float]) -> str:
    """Gives each cell its column's heading, and widens `widths` to hold it."""
    column = 0

    def labelled(cell: re.Match[str]) -> str:
        nonlocal column
        tag, attributes, content = cell.groups()
        span = int(found[1]) if (found := re.search(r' colspan="(\d+)"', attributes)) else 1
        text, label = _text(content), ", ".join(headings[column : column + span])
        characters = _SHORT_LINE if len(text) > _LONG_TEXT else _longest_word(text)
        characters += _SWATCH * ('class="swatch"' in content and len(text) <= _LONG_TEXT)
        widths[column] = max(widths[column], _CHARACTER_EM * characters)
        column += span
        attributes += f' data-label="{html.escape(label)}"' * (tag == "td")
        attributes += " data-long" * (len(text) > _LONG_TEXT)
        return f"<{tag}{attributes}>{content}</{tag}>"

    return _CELL.sub(labelled, row)


def _text(markup: str) -> str:
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", markup)).split())


def _longest_word(text: str) -> int:
    return max(map(len, text.split()), default=0)
