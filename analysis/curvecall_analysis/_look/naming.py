"""Finds the arms that a user's word means, and gives arms the names of `--label`."""

from collections.abc import Sequence
from dataclasses import replace

from .._errors import ResultsError
from .._stats.groups import Group, Member
from .._text import one_line


def labels_named(name: str, members: Sequence[Member]) -> list[str]:
    """The arms with this label or name; failing that, this curve, suite or engine."""
    wanted = name.strip().casefold()
    exact = [m for m in members if wanted in map(str.casefold, (m.results.label, m.name))]
    loose = [m for m in members if wanted in map(str.casefold, _aliases(m))]
    return [member.results.label for member in exact or loose]


def require_named(name: str, members: Sequence[Member], flag: str) -> list[str]:
    if found := labels_named(name, members):
        return found
    valid = [n for m in members for n in (m.name, *_aliases(m))]
    listed = ", ".join(dict.fromkeys([*valid, *(member.results.label for member in members)]))
    raise ResultsError(one_line(f"{flag} names no arm: {name!r}. Valid: {listed}"))


def renamed(groups: Sequence[Group], entries: Sequence[str]) -> list[Group]:
    """Each entry is NAME=TEXT."""
    members = [member for group in groups for member in group.members]
    names: dict[str, str] = {}
    for entry in entries:
        names |= _renaming(entry, members)
    return [Group(group.slug, _renamed_members(group, names)) for group in groups]


def _renamed_members(group: Group, names: dict[str, str]) -> list[Member]:
    members = [
        replace(member, name=name, is_renamed=True)
        if (name := names.get(member.results.label))
        else member
        for member in group.members
    ]
    taken = [member.name for member in members]
    if twice := [name for name in names.values() if taken.count(name) > 1]:
        place = f"{group.media_name} on {group.link_name}"
        raise ResultsError(f"--label would call two arms of {place} {twice[0]!r}")
    return members


def _aliases(member: Member) -> list[str]:
    arm = member.results.setup.arm
    aliases = [arm.curve, arm.suite, arm.engine] if arm.chosen_curve else [arm.suite]
    return [*aliases, arm.point.key] if arm.point else aliases


def _renaming(entry: str, members: Sequence[Member]) -> dict[str, str]:
    """A suite's options hold equals signs too, so the longest name that exists wins."""
    splits = [(entry[:at], entry[at + 1 :]) for at, char in enumerate(entry) if char == "="]
    known = [split for split in splits if labels_named(split[0], members)]
    name, text = known[-1] if known else splits[0] if splits else (entry, "")
    if not text.strip():
        raise ResultsError(f"--label takes NAME=TEXT, not {entry!r}")
    return dict.fromkeys(require_named(name, members, "--label"), text.strip())
