"""The words that name a group of arms, and its kind of call."""

from typing import NamedTuple

from .._read.setup import ArmSetup
from .._stats.groups import Group, Place
from ..format.settings import Buffer


class CallWords(NamedTuple):
    measured: str  # in a group's title
    topic: str  # to begin a sentence with
    detail: str  # in the report's title
    purpose: str  # after "two ways to"
    plural: str  # in the method


def call_words(place: Place) -> CallWords:
    name, parties = place.call, place.parties
    is_named = place.codec in place.media.split(":")[1:]  # as one of a list of codecs is
    media = place.media if is_named or not place.codec else f"{place.media} ({place.codec})"
    # A file's name keeps its case.
    topic = place.media.capitalize() if place.media in ("audio", "video") else place.media
    match name.split():
        case ["one-way"]:
            return CallWords(media, topic, "", "encrypt a call", f"{name} RTP calls")
        case ["two-way"]:
            purpose = f"encrypt a {name} call"
            return CallWords(f"{name} {media}", topic, name, purpose, f"{name} RTP calls")
        case [way, "handshakes"]:
            plural = f"the handshakes of {way} calls"
            return CallWords("handshakes", "Handshakes", "handshakes", "set up a call", plural)
    if not parties:
        return CallWords(media, topic, name, f"encrypt a {name}", f"RTP {name}s")
    purpose, plural = f"encrypt a {name} of {parties}", f"RTP {name}s of {parties} parties"
    return CallWords(f"{media} among {parties} parties", topic, name, purpose, plural)


def buffer_in_words(buffer: Buffer) -> str:
    return (
        "an adaptive playout buffer"
        if buffer == "adaptive"
        else f"a playout buffer of {buffer:g} ms"
    )


def place_in_words(group: Group) -> str:
    """Its title, without the point of a sweep."""
    place = group.place
    title = f"{call_words(place).measured} on {place.link}"
    return f"{title}, {place.processor}" if place.processor else title


def title_of(group: Group) -> str:
    place = place_in_words(group)
    return f"{place}, at {group.point.key}" if group.point else place


def media_in_words(group: Group) -> str:
    return call_words(group.place).topic


def link_in_words(group: Group) -> str:
    return ", ".join(filter(None, [group.link_name, group.setup.processor]))


def pooled_in_words(setup: ArmSetup) -> str:
    """What a call's figure is a mean over. Empty unless it has several streams."""
    if len(setup.topology.streams) < 2:
        return ""
    return "both directions" if setup.directions else "all streams"
