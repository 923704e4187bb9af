"""Finds the link that the user means: a profile, a netem string or a recording."""

from collections.abc import Mapping, Sequence

from curvecall_netem import Link, LinkError, Profile, built_in_profiles, starts_like_netem

from .._common.console import say
from .._common.errors import BadInput, choose
from .loading import REAL_PATH
from .recorded_links import file_and_rest, looks_like_a_file, read_recorded


def all_profiles(own: Mapping[str, Profile]) -> dict[str, Profile]:
    profiles = built_in_profiles()
    for name, profile in own.items():
        try:
            taken = choose("link", name, profiles)
        except BadInput:
            if not profile.recording and not _link(name, profile).shapes:
                raise BadInput(
                    f"link {name!r} shapes nothing: give it netem, down or up, or a recording"
                ) from None
            profiles[name] = profile
        else:
            raise BadInput(f"the link name {name!r} is taken by {taken!r}: choose another")
    return profiles


def resolve_links(
    spellings: Sequence[str], own: Mapping[str, Profile], *, real_path: bool = False
) -> dict[str, Link]:
    """Each link once, as the user first spelled it. A recording's name leaves out its folder."""
    profiles = all_profiles(own) | ({REAL_PATH: Profile()} if real_path else {})
    first_spelling: dict[str, str] = {}
    links = {}
    files = {spelled: file_and_rest(spelled) for spelled in spellings}
    short = [f"{found[0].name} {found[1]}".strip() for found in files.values() if found]
    for spelled, found in files.items():
        try:
            name = choose("link", spelled, profiles)
        except BadInput as error:
            if found and (not found[1] or not starts_like_netem(spelled)):
                name = f"{found[0].name} {found[1]}".strip()
                is_unique = short.count(name) == 1 and name not in profiles
                links[name if is_unique else spelled] = _link(spelled, Profile(recording=spelled))
                continue
            if changed := _profile_with_more(spelled, profiles):
                links[spelled] = changed
                continue
            if looks_like_a_file(spelled):
                raise BadInput(f"there is no recording named {spelled!r}") from None
            if not starts_like_netem(spelled) and " " not in spelled:
                raise BadInput(
                    f"{error}, a recording's file, or a netem string such as 'delay 50ms loss 1%'"
                ) from None
            name = spelled
        if first_spelling.setdefault(name, spelled) == spelled:
            links[spelled] = _link(spelled, profiles.get(name, Profile(netem=name)))
    return links


def _profile_with_more(spelled: str, profiles: Mapping[str, Profile]) -> Link | None:
    """For a profile's name and then netem's words, as in "lte loss 3%"."""
    words = spelled.split()
    at = next((n for n, word in enumerate(words) if starts_like_netem(word)), 0)
    try:
        name = choose("link", " ".join(words[:at]), profiles)
        return _link(name, profiles[name]).with_more(" ".join(words[at:]))
    except BadInput:
        return None
    except LinkError as error:
        raise BadInput(f"link {spelled!r}: {error}") from None


def warn_about(links: Mapping[str, Link]) -> None:
    for name, link in links.items():
        if warning := link.warning():
            say(f"warning: on link {name!r}, {warning}")


def _link(name: str, profile: Profile) -> Link:
    recording, netem = read_recorded(profile.recording) if profile.recording else (None, "")
    try:
        on_top = profile.model_copy(update={"netem": f"{netem} {profile.netem}".strip()})
        return on_top.link().model_copy(update={"recording": recording})
    except LinkError as error:
        raise BadInput(f"link {name!r}: {error}") from None
