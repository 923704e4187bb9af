"""Writes claims.json, and a report.html that holds its own images."""

import base64
import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple, get_args

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from curvecall_analysis.format.files import PLOTS, REPORT

from ..._execution.folder import now
from ..._execution.host import this_host
from .claims import Claim, Value, Verdict
from .parts import Outcome
from .plot import draw_ratios
from .sampling import Sampling

VERDICTS: tuple[Verdict, ...] = get_args(Verdict)


class _Section(NamedTuple):
    source: str
    claims: list[Claim]
    png_base64: str | None


def rows_of(outcomes: Sequence[Outcome]) -> list[dict[str, Any]]:
    return [
        {"part": outcome.part.name, "paper": outcome.part.paper, **asdict(claim)}
        for outcome in outcomes
        for claim in outcome.claims
    ]


def tally(outcome: Outcome) -> list[int]:
    counts = Counter(claim.verdict for claim in outcome.claims)
    return [counts[verdict] for verdict in VERDICTS]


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
    _replace(folder / "claims.json", json.dumps(rows_of(outcomes), indent=2) + "\n")
    environment = Environment(
        # The second has the style sheet.
        loader=ChoiceLoader(
            [PackageLoader("curvecall._studies.reproduce"), PackageLoader("curvecall_analysis")]
        ),
        autoescape=True,
        undefined=StrictUndefined,
    )
    environment.filters |= {"shown": shown, "tally": tally}
    page = environment.get_template("claims.html").render(
        outcomes=outcomes,
        sections={outcome.part.name: _sections(outcome, folder) for outcome in outcomes},
        verdicts=VERDICTS,
        sampling=sampling,
        host=this_host(),
        written=now(),
    )
    _replace(folder / REPORT, page)


def _sections(outcome: Outcome, folder: Path) -> list[_Section]:
    sections: list[_Section] = []
    for source, group in groupby(outcome.claims, lambda claim: claim.source):
        claims = list(group)
        png = folder / PLOTS / f"{outcome.part.name}-{len(sections) + 1}.png"
        drawn = png.exists() or draw_ratios(claims, png.with_suffix(""))
        image = base64.b64encode(png.read_bytes()).decode() if drawn else None
        sections.append(_Section(source, claims, image))
    return sections


def _replace(file: Path, text: str) -> None:
    """Renames a draft, so that an interruption cannot leave half a file."""
    draft = file.with_suffix(".new")
    draft.write_text(text, encoding="utf-8", errors="replace")
    draft.replace(file)
