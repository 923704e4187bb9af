"""Writes a table so that every cell stays what it is, in a script, a spreadsheet or JSON."""

import json
from pathlib import Path

import pandas as pd

DECIMALS = 6  # a nanosecond, in milliseconds

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def write_csv(table: pd.DataFrame, file: Path) -> None:
    cells = table.copy()
    for name in table.columns:
        if pd.api.types.is_bool_dtype(table[name]):
            cells[name] = table[name].astype("string").str.lower()
        elif not pd.api.types.is_numeric_dtype(table[name]):
            cells[name] = table[name].map(_inert, na_action="ignore")
    # The writer quotes a name that holds a CR only if CR is part of its line end.
    text = cells.to_csv(index=False, float_format=f"%.{DECIMALS}f", lineterminator="\r\n")
    file.write_bytes(text.replace("\r\n", "\n").encode(errors="replace"))


def records(table: pd.DataFrame) -> object:
    """For JSON: an object for each row, with null for an empty cell."""
    return json.loads(table.to_json(orient="records", double_precision=DECIMALS))


def _inert(text: str) -> str:
    """Keeps a spreadsheet from running a name as a formula."""
    return f"'{text}" if text.startswith(_FORMULA_STARTS) else text
