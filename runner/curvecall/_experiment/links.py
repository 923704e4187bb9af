"""Finds the link that the user means: a built-in profile, one of their own, or a netem string."""

from collections.abc import Mapping, Sequence

from curvecall_netem import Link, LinkError, Profile, built_in_profiles, starts_like_netem

from .._common.console import say
from .._common.errors import BadInput, choose
from .loading import REAL_PATH


def all_profiles(own: Mapping[str, Profile]) -> dict[str, Profile]:
    profiles = built_in_profiles()
    for name, profile in own.items():
        try:
            taken = choose("link", name, profiles)
        except BadInput:
            if not _link(name, profile).shapes:
                raise BadInput(f"link {name!r} shapes nothing: give it netem, down or up") from None
            profiles[name] = profile
        else:
            raise BadInput(f"the link name {name!r} is taken by {taken!r}: choose another")
    return profiles


def resolve_links(
    spellings: Sequence[str], own: Mapping[str, Profile], *, real_path: bool = False
) -> dict[str, Link]:
    """Each link once, under the name as the user first spelled it."""
    profiles = all_profiles(own) | ({REAL_PATH: Profile()} if real_path else {})
    first_spelling: dict[str, str] = {}
    links = {}
    for spelled in spellings:
        try:
            name = choose("link", spelled, profiles)
        except BadInput as error:
            if not starts_like_netem(spelled) and " " not in spelled:
                raise BadInput(f"{error}, or a netem string such as 'delay 50ms loss 1%'") from None
            name = spelled
        if first_spelling.setdefault(name, spelled) == spelled:
            links[spelled] = _link(spelled, profiles.get(name, Profile(netem=name)))
    return links


def warn_about(links: Mapping[str, Link]) -> None:
    for name, link in links.items():
        if warning := link.warning():
            say(f"warning: on link {name!r}, {warning}")


def _link(name: str, profile: Profile) -> Link:
    try:
        return profile.link()
    except LinkError as error:
        raise BadInput(f"link {name!r}: {error}") from None
