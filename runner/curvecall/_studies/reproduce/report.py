"""Writes claims.json, and a report.html that holds its own images."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import groupby
from pathlib import Path
from typing import get_args

from curvecall_analysis.format.files import PLOTS, REPORT, write_atomically
from curvecall_analysis.style import Drawings, page_environment

from ..._execution.agents.host import this_host
from ..._execution.folder import now
from .claims import Claim, Value, Verdict
from .parts import Outcome
from .plot import draw_ratios
from .sampling import Sampling

VERDICTS: tuple[Verdict, ...] = get_args(Verdict)

_drawn: dict[Path, Drawings | None] = {}  # as the page is written again after each part


def rows_of(outcomes: Sequence[Outcome]) -> list[dict[str, object]]:
    return [
        {"part": outcome.part.name, "paper": outcome.part.paper, **asdict(claim)}
        for outcome in outcomes
        for claim in outcome.claims
    ]


def tally(outcome: Outcome) -> list[int]:
    return [sum(claim.verdict == verdict for claim in outcome.claims) for verdict in VERDICTS]


def shown(value: Value | None) -> str:
    match value:
        case None:
            return "not measured"
        case str():
            return value
        case float() | int():
            return f"{value:.3f}" if 0.1 <= abs(value) < 10 and value % 1 else f"{value:.3g}"
        case _:
            return ", ".join(f"{each:g}" for each in value)


def write_report(folder: Path, sampling: Sampling, outcomes: Sequence[Outcome]) -> None:
    write_atomically(folder / "claims.json", json.dumps(rows_of(outcomes), indent=2) + "\n")
    environment = page_environment("curvecall._studies.reproduce")
    environment.filters |= {"shown": shown, "tally": tally}
    page = environment.get_template("claims.html").render(
        outcomes=outcomes,
        sections={outcome.part.name: _sections(outcome, folder) for outcome in outcomes},
        verdicts=VERDICTS,
        sampling=sampling,
        host=this_host(),
        written=now(),
        folder=folder.resolve().name,
    )
    write_atomically(folder / REPORT, page)


def _sections(outcome: Outcome, folder: Path) -> Iterator[tuple[str, list[Claim], Drawings | None]]:
    """Each source, its claims, and their plot."""
    for number, (source, group) in enumerate(groupby(outcome.claims, lambda c: c.source), start=1):
        claims, stem = list(group), folder / PLOTS / f"{outcome.part.name}-{number}"
        if stem not in _drawn:
            _drawn[stem] = draw_ratios(claims, stem)
        yield source, claims, _drawn[stem]
