"""What preparing a medium takes, and what it gives."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple, TypeVar

from curvecall_analysis.format.manifest import MediaRecord
from curvecall_analysis.format.settings import MAX_MTU, Settings

from .._common.errors import BadInput
from .._jvm.catalogue import Protection
from .._jvm.launch import ask_tool
from .._jvm.orders import MediaFormat

_T = TypeVar("_T")


@dataclass(frozen=True)
class Packets:
    file: Path  # see packet_file.py; for a live source, it serves only the warm-up
    max_payload: int  # the longest that fits the MTU once it is sealed


class Pictures(NamedTuple):
    """How FFmpeg gets exactly one picture for each frame that is sent."""

    input: tuple[str, ...]
    track: int
    filters: str


@dataclass(frozen=True)
class Prepared:
    packets: Mapping[Protection, Packets]
    format: MediaFormat
    record: MediaRecord
    warnings: tuple[str, ...] = ()  # those of the record's conversions that a user would not expect
    capture: tuple[str, ...] = ()  # the command that gives a live source's media
    pictures: Pictures | None = None  # from which H.264 or VP8 was encoded
    write_spoken: Callable[[Path], None] | None = None  # a file's sound before its codec, as WAV
    file: Path | None = None  # that it was read from
    bit_rate: int | None = None  # that its encoder was told to keep

    def notices(self, label: str) -> list[str]:
        """Lines for the terminal: one for all the ordinary steps, and one for each warning."""
        steps = [step for step in self.record.conversion if step not in self.warnings]
        lines = [f"Media {label}: {'; '.join(steps)}."] if steps else []
        return lines + [f"warning: media {label}: {warning}" for warning in self.warnings]


@dataclass(frozen=True)
class Target:
    """The calls that a medium is prepared for."""

    name: str  # by which a caller asks for the medium; it lengthens the handshake
    folder: Path
    settings: Settings
    protections: tuple[Protection, ...]
    replayed: MediaFormat | None = None  # the handshake then says more about the stream
    swept_bitrate: str | None = None  # for the audio codecs that have that option

    @property
    def max_payloads(self) -> list[int]:
        return self._fit().max_payloads

    def packets(self, file_for: Callable[[int], Path]) -> dict[Protection, Packets]:
        """Calls `file_for` once for each different longest payload, for its packet file."""
        shared = {size: Packets(file_for(size), size) for size in set(self.max_payloads)}
        return dict(zip(self.protections, map(shared.__getitem__, self.max_payloads), strict=True))

    def first_payload_that_fits(self, payloads: Sequence[int], what: str) -> int:
        """The payloads come longest first, and must fit under every protection."""
        mtu, handshake = self.settings.mtu, self._fit().handshake
        fitting = [payload for payload in payloads if payload <= self._fit().longest]
        if fitting and handshake <= mtu:
            return fitting[0]
        needed = max(handshake, self._fit(payloads[-1]).datagram)
        cause = "the handshake's messages" if needed == handshake else f"packets of {what}"
        if needed > MAX_MTU:
            raise BadInput(f"{cause} take {needed} bytes, more than any UDP datagram holds")
        raise MtuTooSmall(cause, mtu, needed, is_captured=bool(self.replayed))

    def _fit(self, payload: int = 1) -> "_Fit":
        wire = self.replayed
        return _ask_fit(
            self.protections,
            payload=payload,
            mtu=max(self.settings.mtu, 0),
            media=self.name,
            codec=wire.codec if wire else "PCMU",
            replay_parameters=wire.replay.parameters if wire and wire.replay else None,
        )


class _Fit(NamedTuple):
    handshake: int  # its longest datagram, under any of the protections
    datagram: int  # the same, for the payload that was asked about
    max_payloads: list[int]  # under each protection; where frames are sealed, of a piece
    longest: int  # the payload that all can send


@cache
def _ask_fit(protections: tuple[Protection, ...], **call: object) -> _Fit:
    call["protections"] = [each.model_dump() for each in protections]
    return _Fit(**ask_tool("fit", call))


class MtuTooSmall(BadInput):
    def __init__(self, cause: str, mtu: int, needed: int, *, is_captured: bool) -> None:
        super().__init__(f"{cause} do not fit --mtu {mtu}; --mtu {needed} would work")
        self.needed, self.is_captured = needed, is_captured


def under_one_mtu(preparations: Iterable[Callable[[], _T]]) -> list[_T]:
    """Runs them all even after one is refused, so that the advised --mtu is enough for all."""
    prepared, refusals = [], []
    for prepare in preparations:
        try:
            prepared.append(prepare())
        except MtuTooSmall as refusal:
            refusals.append(refusal)
    if refusals:
        raise max(refusals, key=lambda refusal: refusal.needed)
    return prepared
