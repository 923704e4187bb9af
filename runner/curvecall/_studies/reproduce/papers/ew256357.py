"""Sen, Dantu and Morozov: EW256357 against P-256, in arithmetic, in security and in calls."""

from collections.abc import Iterator
from pathlib import Path

from ..claims import LESS, SAME, Claim, estimated
from ..interleaved import PaperCase, time_cases
from ..sampling import Sampling
from .ew256357_calls import data_rate, delay_and_jitter
from .properties import table_3

_CURVES = ("EW256357", "P-256", "numsp256d1")
_ENGINES = {"affine": "textbook affine arithmetic", "generic": "generic", "tuned": "tuned"}

# The table, the operation, and its ms on each curve. The paper's ECDSA both signs and verifies.
_TABLES = {
    "add": (1, "point addition", (0.0169, 0.0198, 0.0200)),
    "double": (1, "point doubling", (0.0196, 0.0254, 0.0269)),
    "multiply": (1, "scalar multiplication", (6.9298, 6.9564, 7.1362)),
    "fixed-window": (1, "fixed-window multiplication", (5.7132, 5.7505, 5.9063)),
    "ecdhe": (2, "ECDHE", (12.2958, 12.3144, 12.3964)),
    "ecdsa-sign+ecdsa-verify": (2, "ECDSA", (18.5187, 18.5280, 18.6591)),
}


def claims(sampling: Sampling, out: Path) -> Iterator[Claim]:
    for engine in _ENGINES:
        yield from _tables_1_and_2(engine, sampling)
    yield from table_3(sampling)
    yield from data_rate(sampling, out)
    for engine in ("generic", "tuned"):
        yield from delay_and_jitter(engine, sampling, out)


def _tables_1_and_2(engine: str, sampling: Sampling) -> Iterator[Claim]:
    source = f"Tables 1 and 2, on {_ENGINES[engine]}"
    ops = "+".join(_TABLES).split("+")
    cases = [PaperCase(op, curve, engine) for op in ops for curve in _CURVES]
    times = time_cases(source, cases, sampling)
    for op, (table, name, (own_ms, *others_ms)) in _TABLES.items():
        for other, other_ms in zip(_CURVES[1:], others_ms, strict=True):
            found = times.ratio(PaperCase(op, "EW256357", engine), PaperCase(op, other, engine))
            claim = f"Table {table}: {name} is faster on EW256357 than on {other}"
            yield estimated(source, claim, own_ms / other_ms, found, LESS)
            if (op, other) == ("multiply", "P-256"):
                claim = f"Table {table}: {name} takes nearly as long on EW256357 as on P-256"
                yield estimated(source, claim, own_ms / other_ms, found, SAME)
    if engine == "affine":  # the other engines always multiply by windows
        window, plain = (PaperCase(op, "EW256357", engine) for op in ("fixed-window", "multiply"))
        published = _TABLES[window.op][2][0] / _TABLES[plain.op][2][0]
        claim = "Table 1: on EW256357, the fixed window is faster than double-and-add"
        yield estimated(source, claim, published, times.ratio(window, plain), LESS)
