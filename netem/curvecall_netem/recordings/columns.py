"""Finds the times and the delays among a table's columns."""

import re
from collections.abc import Mapping

import numpy as np

from .._errors import LinkError
from .._parse import TIME_UNITS
from .dates import moments_ms
from .series import Floats, Recording, delays_of, halved
from .table import Table

_UNITS = TIME_UNITS | {"μs": 1e-3, "seconds": 1e3, "milliseconds": 1.0}
_WORDS = {
    "time": {"time", "timestamp", "t", "ts", "elapsed", "sent", "date", "datetime", "epoch"},
    "delay": {"delay", "owd"},
    "rtt": {"rtt", "ping", "roundtrip", "round"},
}
_EITHER = {"latency"}  # people mean one way or a round trip by it
_HOW = "time=COLUMN, and delay=COLUMN for one way or rtt=COLUMN for a round trip"


def read_columns(table: Table, options: Mapping[str, str]) -> Recording:
    if "delay" in options and "rtt" in options:
        raise LinkError("give delay= for one way or rtt= for a round trip, not both")
    kinds = [kind for kind in ("rtt", "delay") if kind in options]
    found = [(kind, at) for kind in kinds or ("rtt", "delay") for at in _find(table, kind, options)]
    if table.width == 1 and not found:
        found = [("delay", 0)]
    taken = {at for _, at in found} if "time" not in options else set()
    times = [at for at in _find(table, "time", options) if at not in taken]
    if len(found) != 1 or (len(times) != 1 and "step" not in options):
        what = "which column has the time" if len(found) == 1 else "which columns to use"
        raise LinkError(f"it is not clear {what}. After its name, write {_HOW}. {_names(table)}")
    [(kind, column)] = found
    delays_ms = table.numbers(column, may_be_lost=True) * _unit(table, column, kind, options)
    if "step" in options:
        step_ms = milliseconds("step", options["step"])
        times_ms: Floats = np.arange(len(delays_ms), dtype=np.float64) * step_ms
    elif times == [column]:
        raise LinkError("the time and the delay are the same column")
    elif table.has_dates(times[0]):
        times_ms = moments_ms(table.columns[times[0]], table.lines)
    else:
        times_ms = table.numbers(times[0])
        times_ms = (times_ms - times_ms[0]) * _unit(table, times[0], "time", options)
    series = delays_of(times_ms, delays_ms / (2 if kind == "rtt" else 1), table.lines, "line")
    if kind == "rtt":
        return halved(series, "table")
    return Recording("table", series, series, ("Its delays are taken as one way, both ways.",))


def milliseconds(option: str, text: str) -> float:
    found = re.fullmatch(r"(\d{1,9}(?:\.\d{1,9})?)(\w+)", text.lower())
    if not found or found[2] not in _UNITS or not float(found[1]):
        raise LinkError(f"{option}= takes a time above zero, such as 10ms, not {text!r}")
    return float(found[1]) * _UNITS[found[2]]


def _words(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    # A byte that could not be decoded stays in its word, so that it is not taken for seconds.
    return re.findall(r"(?:[^\W_]|\ufffd)+", spaced.lower())


def _find(table: Table, kind: str, options: Mapping[str, str]) -> list[int]:
    names = [_words(name) for name in table.header]
    if kind not in options:
        others = _EITHER | (_WORDS["rtt"] if kind == "delay" else set())
        return [at for at, w in enumerate(names) if _WORDS[kind] & {*w} and not others & {*w}]
    wanted = options[kind].partition(":")[0]
    if re.fullmatch("[0-9]{1,4}", wanted) and 1 <= int(wanted) <= table.width:
        return [int(wanted) - 1]
    for without_unit in (False, True):
        spelled = ["".join(w[:-1] if without_unit and _has_unit(w) else w) for w in names]
        if spelled.count(key := "".join(_words(wanted))) == 1:
            return [spelled.index(key)]
    raise LinkError(f"{kind}={wanted} names no one column. {_names(table)}")


def _has_unit(words: list[str]) -> bool:
    return bool(words) and words[-1] in _UNITS


def _unit(table: Table, column: int, kind: str, options: Mapping[str, str]) -> float:
    """In milliseconds."""
    words = _words(table.header[column]) if table.header else []
    given = options.get(kind, "").partition(":")[2].lower()
    if given and given not in _UNITS:
        raise LinkError(f"{kind}= takes the unit s, ms, us or ns, not {given!r}")
    if given or _has_unit(words):
        return _UNITS[given or words[-1]]
    if table.width == 1:
        return 1
    name = "_".join(words) or column + 1
    raise LinkError(
        f"the unit of column {name} is not clear. After the file's name, write {kind}={name}:ms, "
        "or the same with s, us or ns"
    )


def _names(table: Table) -> str:
    if table.header:
        return f"Its columns are {', '.join(name[:40] for name in table.header[:30])}"
    return f"Its columns have no names, so count them from 1 to {table.width}, as in time=1:s"
