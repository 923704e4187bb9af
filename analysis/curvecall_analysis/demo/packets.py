"""One packet of speech: its bytes field by field, and its delay part by part."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .._metrics.stream import StreamResults
from .._read.packets import PARTS, RTP_HEADER_BYTES
from .._stats.groups import Member

PART_NAMES = {
    "lateness": "Waiting to be sealed",
    "seal": "Sealing",
    "network": "On the link",
    "queue": "Waiting to be opened",
    "open": "Opening",
}
_SHOWN_BYTES = 4

Piece = tuple[str, float, str, str]  # of a bar: its kind, its size, its name, and its size in words


class Sizes(NamedTuple):
    """In bytes, as Java's catalogue has them."""

    ecies_point: int
    ecies_tag: int
    srtp_overhead: int


class Field(NamedTuple):
    kind: str  # for its colour
    name: str
    size: int
    start: str  # its first bytes in hex; empty if the capture does not have them


@dataclass(frozen=True)
class Layout:
    member: Member
    fields: list[Field]

    @property
    def size(self) -> int:
        return sum(field.size for field in self.fields)

    @property
    def pieces(self) -> list[Piece]:
        return [(each.kind, each.size, each.name, str(each.size)) for each in self.fields]


@dataclass(frozen=True)
class Delay:
    member: Member
    parts_ms: dict[str, float]

    @property
    def total_ms(self) -> float:
        return sum(self.parts_ms.values())

    @property
    def work_ms(self) -> float:
        return self.parts_ms["seal"] + self.parts_ms["open"]

    def pieces(self, *parts: str) -> list[Piece]:
        """Of all its parts, if none is named."""
        times_ms = ((part, self.parts_ms[part]) for part in parts or PARTS)
        return [(part, ms, PART_NAMES[part], f"{ms:.2f} ms") for part, ms in times_ms]


def typical_delay(member: Member) -> Delay:
    """Of the one packet that is nearest to the call's median in all its parts."""
    opened = member.results.streams[0].opened
    parts_ms = np.array([getattr(opened, f"{part}_ms") for part in PARTS]).T
    at = np.abs(parts_ms - np.median(parts_ms, axis=0)).sum(axis=1).argmin()
    return Delay(member, dict(zip(PARTS, parts_ms[at].tolist(), strict=True)))


def layout_of(member: Member, captured: Sequence[bytes], sizes: Sizes) -> Layout:
    """Of the middle packet in the arm's capture."""
    trial, packet = member.results.trials[0], captured[len(captured) // 2]
    assert trial.shaper
    assert trial.shaper.header_bytes
    fields = [Field("header", "Ethernet, IP, UDP", trial.shaper.header_bytes, "")]
    offset = 0
    for kind, name, size in _parts(member, trial.streams[0], len(packet), sizes):
        own = packet[offset : offset + size]
        fields.append(Field(kind, name, size, own[:_SHOWN_BYTES].hex(" ")))
        offset += size
    return Layout(member, fields)


def _parts(
    member: Member, stream: StreamResults, length: int, sizes: Sizes
) -> list[tuple[str, str, int]]:
    rtp, plain = ("rtp", "RTP header", RTP_HEADER_BYTES), int(stream.sent.plain_bytes[0])
    if member.results.setup.arm.suite == "none":
        return [rtp, ("plain", "Speech", plain)]
    padding = length - RTP_HEADER_BYTES - sizes.ecies_point - plain - sizes.ecies_tag
    return [
        rtp,
        ("point", "A new public key", sizes.ecies_point),
        ("sealed", "Speech, encrypted", plain),
        ("padding", "The cipher's padding", padding),
        ("tag", "Tag, against tampering", sizes.ecies_tag),
    ]
