"""One sound or film, as a page holds it or links to it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Clip:
    media_type: str
    content: bytes
    waveform: str = ""  # of sound: an SVG path, in a box of 100 by 100
    poster: bytes = b""  # of a film: a JPEG, which is all that a printout can show


@dataclass(frozen=True)
class LinkedClip:
    """The same parts, as the addresses of files beside the page."""

    content: str
    waveform: str = ""
    poster: str = ""
