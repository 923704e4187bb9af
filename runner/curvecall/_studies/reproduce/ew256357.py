"""Sen, Dantu and Morozov: EW256357 against P-256, in arithmetic, in security and in calls."""

from collections.abc import Iterator
from pathlib import Path

from .calls import data_rate, delay_and_jitter
from .claims import LESS, SAME, Claim, estimated
from .effort import Effort
from .properties import table_3
from .race import Entrant, race

_CURVES = ("EW256357", "P-256", "numsp256d1")
_ENGINES = {"affine": "textbook affine arithmetic", "generic": "generic", "tuned": "tuned"}

# In ms, for each of the curves. Its ECDSA takes three multiplications: it signs and verifies.
_TABLES = {
    "add": (1, "point addition", (0.0169, 0.0198, 0.0200)),
    "double": (1, "point doubling", (0.0196, 0.0254, 0.0269)),
    "multiply": (1, "scalar multiplication", (6.9298, 6.9564, 7.1362)),
    "fixed-window": (1, "fixed-window multiplication", (5.7132, 5.7505, 5.9063)),
    "ecdhe": (2, "ECDHE", (12.2958, 12.3144, 12.3964)),
    "ecdsa-sign+ecdsa-verify": (2, "ECDSA", (18.5187, 18.5280, 18.6591)),
}


def claims(effort: Effort, out: Path) -> Iterator[Claim]:
    for engine in _ENGINES:
        yield from _tables_1_and_2(engine, effort)
    yield from table_3(effort)
    yield from data_rate(effort, out)
    for engine in ("generic", "tuned"):
        yield from delay_and_jitter(engine, effort, out)


def _tables_1_and_2(engine: str, effort: Effort) -> Iterator[Claim]:
    source = f"Tables 1 and 2, on {_ENGINES[engine]}"
    ops = "+".join(_TABLES).split("+")
    times = race(source, [Entrant(op, curve, engine) for op in ops for curve in _CURVES], effort)
    for op, (table, name, (own_ms, *rivals_ms)) in _TABLES.items():
        for rival, rival_ms in zip(_CURVES[1:], rivals_ms, strict=True):
            found = times.ratio(times.of(op, "EW256357", engine), times.of(op, rival, engine))
            claim = f"Table {table}: {name} is faster on EW256357 than on {rival}"
            yield estimated(source, claim, own_ms / rival_ms, found, LESS)
            if (op, rival) == ("multiply", "P-256"):
                claim = f"Table {table}: {name} takes nearly as long on EW256357 as on P-256"
                yield estimated(source, claim, own_ms / rival_ms, found, SAME)
    if engine == "affine":  # the other engines always multiply by windows
        window, plain = "fixed-window", "multiply"
        found = times.ratio(
            times.of(window, "EW256357", engine), times.of(plain, "EW256357", engine)
        )
        claim = "Table 1: on EW256357, the fixed window is faster than double-and-add"
        yield estimated(source, claim, _TABLES[window][2][0] / _TABLES[plain][2][0], found, LESS)
