"""What a report is about: its title, and the words for its media or else its handshakes."""

from collections.abc import Sequence
from typing import NamedTuple

from .._look.titles import call_words
from .._metrics.experiment import ExperimentResults
from .._stats.groups import Group
from .._text import listed, one_line

_MOST_NAMED = 3


class Subject(NamedTuple):
    figures: str
    trial: str  # what one is
    protected: str  # before the list of protections
    replicated: str  # the unit of replication
    awaited: str  # by --repeats auto
    with_plots: str  # what the report then has besides
    on_health: str


_MEDIA = Subject(
    figures="Delay and jitter",
    trial="one call",
    protected="Packets were sent with",
    replicated="The call, not the packet,",
    awaited="typical figures",
    with_plots=" and what arrived",
    on_health="Timer error is how late the sender woke when it had been idle.",
)
_HANDSHAKES = Subject(
    figures="The handshakes",
    trial="many handshakes",
    protected="Keys were agreed for",
    replicated="The trial, not the handshake,",
    awaited="mean times",
    with_plots="",
    on_health="",
)


def subject_of(results: ExperimentResults) -> Subject:
    return _MEDIA if results.media else _HANDSHAKES


class Title(NamedTuple):
    folder: str  # first in a tab, which shows only a title's start
    subject: str
    written: str


def report_title(results: ExperimentResults, groups: Sequence[Group]) -> Title:
    folders = _few([folder.path.resolve().name for folder in results.folders], "folders")
    subject = "No calls"
    if groups:
        purpose = "make a call" if any(group.setup.arm.commands for group in groups) else "encrypt"
        names = [member.name for group in groups for member in group.members]
        arms = _few(names, f"ways to {purpose}")
        subject = f"{arms} on {_few([group.link_name for group in groups], 'links')}"
        details = [detail for group in groups if (detail := call_words(group.place).detail)]
        details += [f"by {group.point.quantity}" for group in groups if group.point]
        subject = ", ".join([subject, *dict.fromkeys(details)])
    written = results.folders[0].manifest.created.replace("T", " ")
    return Title(
        *map(one_line, (folders, subject, written.replace("+00:00", "Z").replace("Z", " UTC")))
    )


def _few(names: Sequence[str], plural: str) -> str:
    distinct = set(names)
    return listed(names) if len(distinct) <= _MOST_NAMED else f"{len(distinct)} {plural}"
