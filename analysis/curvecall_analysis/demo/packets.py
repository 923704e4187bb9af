"""One packet of speech: its bytes field by field, and its delay part by part."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .._metrics.stream import RTP_HEADER_BYTES, StreamResults
from .._read.packets import PARTS
from .._stats.groups import Member

_SHOWN_BYTES = 6


class EciesSizes(NamedTuple):
    point: int
    tag: int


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
    def sizes(self) -> list[tuple[str, int]]:
        return [(field.kind, field.size) for field in self.fields]


@dataclass(frozen=True)
class Delay:
    member: Member
    parts_ms: dict[str, float]

    @property
    def total_ms(self) -> float:
        return sum(self.parts_ms.values())

    @property
    def added_ms(self) -> float:
        return self.total_ms - self.parts_ms["network"]


def median_delay(member: Member) -> Delay:
    """Of the one packet whose delay is the call's median, so that the parts add up."""
    opened = member.results.streams[0].opened
    at = np.argsort(opened.delay_ms)[len(opened.seq) // 2]
    return Delay(member, {part: float(getattr(opened, f"{part}_ms")[at]) for part in PARTS})


def layout_of(member: Member, captured: Sequence[bytes], ecies: EciesSizes) -> Layout:
    """Of the middle packet in the arm's capture."""
    trial, packet = member.results.trials[0], captured[len(captured) // 2]
    assert trial.shaper
    assert trial.shaper.header_bytes
    fields = [Field("header", "Ethernet, IP and UDP headers", trial.shaper.header_bytes, "")]
    offset = 0
    for kind, name, size in _parts(member, trial.streams[0], len(packet), ecies):
        own = packet[offset : offset + size]
        fields.append(Field(kind, name, size, own[:_SHOWN_BYTES].hex(" ")))
        offset += size
    return Layout(member, fields)


def _parts(
    member: Member, stream: StreamResults, length: int, ecies: EciesSizes
) -> list[tuple[str, str, int]]:
    suite, plain = member.results.setup.arm.suite, int(stream.sent.plain_bytes[0])
    rest = length - RTP_HEADER_BYTES - plain
    rtp, sealed = ("rtp", "RTP header", RTP_HEADER_BYTES), ("sealed", "Speech, encrypted", plain)
    if suite == "ecies":
        return [
            rtp,
            ("point", "A new public key", ecies.point),
            sealed,
            ("padding", "The cipher's padding", rest - ecies.point - ecies.tag),
            ("tag", "Tag, against tampering", ecies.tag),
        ]
    if suite == "srtp":
        return [rtp, sealed, ("tag", "Tag, against tampering", rest)]
    return [rtp, ("plain", "Speech", plain)]
