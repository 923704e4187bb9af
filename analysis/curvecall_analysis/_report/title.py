"""What tells a report from the others that are open."""

from collections.abc import Sequence
from typing import NamedTuple

from .._metrics.experiment import ExperimentResults
from .._stats.groups import Group
from .._text import listed, one_line

_MOST_NAMED = 3


class Title(NamedTuple):
    folder: str  # first in a tab, which shows only a title's start
    subject: str
    written: str


def title_of(results: ExperimentResults, groups: Sequence[Group]) -> Title:
    folders = _few([folder.path.resolve().name for folder in results.folders], "folders")
    subject = "No calls"
    if groups:
        arms = _few(
            [member.name for group in groups for member in group.members], "ways to encrypt"
        )
        subject = f"{arms} on {_few([group.link_name for group in groups], 'links')}"
        kinds = {"setup-only": "handshakes", "two-way": "two-way", "conference": "conference"}
        details = [kinds[group.call] for group in groups if group.call in kinds]
        details += [f"by {group.point.quantity}" for group in groups if group.point]
        subject = ", ".join([subject, *dict.fromkeys(details)])
    written = results.folders[0].manifest.created.replace("T", " ")
    return Title(
        *map(one_line, (folders, subject, written.replace("+00:00", "Z").replace("Z", " UTC")))
    )


def _few(names: Sequence[str], plural: str) -> str:
    distinct = set(names)
    return listed(names) if len(distinct) <= _MOST_NAMED else f"{len(distinct)} {plural}"
