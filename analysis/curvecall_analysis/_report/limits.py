"""Every note and caveat of a run, as the method's last paragraph."""

import re
from collections.abc import Iterator, Sequence

from .._metrics.experiment import ExperimentResults
from .._stats.groups import Group
from .._text import listed, one_line
from .caveats import caveats

MOST_NOTES = 300  # in a page

# A paper's reader has neither the results folder nor the host.
_FOR_THE_USER = re.compile(r"(?<=\.) (?:[\w ]+\.csv says which|On Linux, .* helps with bursts)\.")


def limits(results: ExperimentResults, groups: Sequence[Group]) -> Iterator[str]:
    for note in results.notes[:MOST_NOTES]:
        for path in (folder.path for folder in results.folders if folder.path.is_absolute()):
            note = note.replace(str(path), path.name)
        yield _FOR_THE_USER.sub("", one_line(note))
    if more := results.notes[MOST_NOTES:]:
        yield f"The analysis made {len(more):,} more such notes."
    measured = [group for group in groups if group.measured]
    holds_for: dict[str, list[Group]] = {}
    for group in measured:
        for caveat in caveats(group):
            holds_for.setdefault(caveat, []).append(group)
    for caveat, own in holds_for.items():
        yield caveat if len(own) == len(measured) else f"For {_places(own, measured)}: {caveat}"


def _places(some: Sequence[Group], every: Sequence[Group]) -> str:
    """A sweep's points are named only if some of them are left out."""
    slugs = {group.slug for group in some}
    partial = {group.place for group in every if group.slug not in slugs}
    return listed(group.title if group.place in partial else group.place for group in some)
