"""What became of the packets that --tamper altered."""

from collections import Counter
from collections.abc import Sequence

from ..._grouping import grouped
from ..._metrics.declarations import figure_of
from ..._stats.groups import Group
from ..._text import listed


def tampering_sentences(groups: Sequence[Group]) -> str:
    """For all media and links together, as a count needs no interval."""
    tampered: Counter[str] = Counter()
    opened: Counter[str] = Counter()
    for member in (member for group in groups for member in group.measured):
        tampered[member.name] += int(figure_of(member.results, "tampered") or 0)
        opened[member.name] += int(figure_of(member.results, "tampered_opened") or 0)
    alike = grouped(((opened[name], count), name) for name, count in tampered.items())
    return " ".join(_sentence(names, *counts) for counts, names in alike.items())


def _sentence(names: list[str], opened: int, tampered: int) -> str:
    if not tampered:
        return (
            f"With {listed(names)}, no packet happened to be altered; longer calls would have some."
        )
    if tampered == 1:
        what = f"the one altered packet {'got through unnoticed' if opened else 'was stopped'}"
    elif not opened:
        what = f"none of the {tampered:,} altered packets got through"
    else:
        some = "all" if opened == tampered else f"{opened:,} of the"
        what = f"{some} {tampered:,} altered packets got through unnoticed"
    return f"With {'each of ' * (len(names) > 1)}{listed(names)}, {what}."
