"""What the SDP in a capture's signalling says about its payload types (RFC 8866)."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from ipaddress import ip_address
from typing import NamedTuple

from ..._jvm.orders import CODEC_PATTERN

MEDIA_LINE = b"\nm="

_MOST_PARAMETER_BYTES = 200
# What a depacketizer needs. All else stays behind, as it could name someone.
_PARAMETERS = {
    *("octet-align", "mode", "sprop-parameter-sets", "sprop-stereo", "config", "cpresent"),
    *("sizelength", "indexlength", "indexdeltalength", "streamtype"),
}


class Mapped(NamedTuple):
    """A payload type, by its rtpmap and fmtp lines."""

    codec: str
    clock_rate: int
    channels: int
    video: bool
    parameters: str = ""


class MediaSection(NamedTuple):
    secure: bool | None  # None if it leaves that to the ends
    types: Mapping[int, Mapped]


class Signalling:
    def __init__(self) -> None:
        self._latest: dict[tuple[bytes, int], MediaSection] = {}  # by address, or b"", and port
        self._meanings: dict[int, set[Mapped]] = {}

    def learn(self, message: bytes) -> None:
        for body in message.decode("latin-1").split("\nv=0"):
            session, *sections = body.split(MEDIA_LINE.decode())
            for text in sections:
                if not (found := re.match(r"(audio|video) ([0-9]{1,5})\S* (\S*RTP\S*)", text)):
                    continue
                lines = tuple(re.findall(r"\na=((?:rtpmap|fmtp):[^\r\n]*)", text))
                has_keys = re.search(r"\na=(crypto|zrtp-hash|fingerprint):", session + text)
                secure = "SAVP" in found[3] or (None if has_keys else False)
                section = _section(found[1] == "video", secure, lines)
                for address in (_address(text) or _address(session), b""):
                    self._latest[address, int(found[2])] = section
                for payload_type, mapped in section.types.items():
                    meanings = self._meanings.setdefault(payload_type, set())
                    if len(meanings) < 2:
                        meanings.add(mapped)

    def section_for(self, ends: Iterable[tuple[bytes, int]]) -> MediaSection | None:
        """The receiver comes first, as it chooses the types. Behind NAT, only ports match."""
        keys = [*(ends := list(ends)), *((b"", port) for _, port in ends)]
        return next((self._latest[key] for key in keys if key in self._latest), None)

    def only_meaning(self, payload_type: int) -> Mapped | None:
        meanings = self._meanings.get(payload_type, set())
        return next(iter(meanings)) if len(meanings) == 1 else None


def _address(text: str) -> bytes:
    with suppress(ValueError):
        if found := re.search(r"\nc=IN IP[46] ([0-9A-Fa-f.:]+)", text):
            return ip_address(found[1]).packed
    return b""


@lru_cache(maxsize=1000)  # a capture's calls mostly offer the same, and then share one object
def _section(video: bool, secure: bool | None, lines: tuple[str, ...]) -> MediaSection:
    types, parameters = {}, {}
    for line in lines:
        if found := re.match(r"rtpmap:([0-9]{1,3}) +([^/]+)/([0-9]{1,9})(?:/([1-8])\b)?", line):
            if re.fullmatch(CODEC_PATTERN, codec := found[2].upper().replace(".", "")):
                codec = re.sub(r"(?<=^G729)[AB]+$", "", codec)  # its annexes share one format
                types[int(found[1])] = Mapped(codec, int(found[3]), int(found[4] or 1), video)
        elif found := re.match(r"fmtp:([0-9]{1,3}) (.*)", line):
            parameters[int(found[1])] = _needed(found[2])
    return MediaSection(
        secure, {n: each._replace(parameters=parameters.get(n, "")) for n, each in types.items()}
    )


def _needed(fmtp: str) -> str:
    kept = ""
    for name, _, value in (each.strip().partition("=") for each in fmtp.split(";")):
        longer = f"{kept};{name.lower()}={value}".lstrip(";")
        plain = re.fullmatch(r"[A-Za-z0-9+/=,-]+", value)
        if name.lower() in _PARAMETERS and plain and len(longer) <= _MOST_PARAMETER_BYTES:
            kept = longer
    return kept
