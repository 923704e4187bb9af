"""What preparing a medium takes, and what it gives."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from curvecall_analysis.format.manifest import MediaRecord
from curvecall_analysis.format.settings import MAX_MTU

from .._common.errors import BadInput
from .._jvm.catalogue import Protection, longest_datagrams
from .._jvm.orders import MediaFormat

_T = TypeVar("_T")


class _MtuTooSmall(BadInput):
    def __init__(self, cause: str, mtu: int, needed: int) -> None:
        super().__init__(f"{cause} do not fit --mtu {mtu}; --mtu {needed} would work")
        self.needed = needed


def under_one_mtu(preparations: Iterable[Callable[[], _T]]) -> list[_T]:
    """Runs them all, so that the --mtu which a refusal advises serves every one."""
    prepared, refusals = [], []
    for prepare in preparations:
        try:
            prepared.append(prepare())
        except _MtuTooSmall as refusal:
            refusals.append(refusal)
    if refusals:
        raise max(refusals, key=lambda refusal: refusal.needed)
    return prepared


@dataclass(frozen=True)
class Prepared:
    file: Path
    format: MediaFormat
    record: MediaRecord
    capture: tuple[str, ...] = ()  # the command that gives a live source's media
    warnings: tuple[str, ...] = ()  # those of the record's conversions that a user would not expect

    def notices(self, label: str) -> list[str]:
        """Lines for the terminal: one for the conversion, if there is any, and one a warning."""
        steps = [step for step in self.record.conversion if step not in self.warnings]
        lines = [f"Media {label}: {'; '.join(steps)}."] if steps else []
        return lines + [f"warning: media {label}: {warning}" for warning in self.warnings]


@dataclass(frozen=True)
class Target:
    name: str  # as a hello will have it
    folder: Path
    duration_s: float
    mtu: int
    protections: Sequence[Protection]
    ptime_ms: float | None

    def first_payload_that_fits(self, payloads: Sequence[int], what: str) -> int:
        """The payloads come longest first, and must fit under every protection."""
        longest = longest_datagrams(self.name, payloads, self.protections)
        needed = max(longest.handshake, longest.packets[payloads[-1]])
        if needed > self.mtu:
            cause = (
                "the handshake's messages" if needed == longest.handshake else f"packets of {what}"
            )
            if needed > MAX_MTU:
                raise BadInput(f"{cause} take {needed} bytes, more than any UDP datagram holds")
            raise _MtuTooSmall(cause, self.mtu, needed)
        return next(payload for payload in payloads if longest.packets[payload] <= self.mtu)
