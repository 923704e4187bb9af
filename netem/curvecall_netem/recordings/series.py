"""What a recording holds for each direction, and what that does to packets."""

import random
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._errors import LinkError
from .._shape import MAX_DELAY_MS, chance_header_bytes

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

CHANCE_BYTES = 1504
LONGEST_DAYS = 30
LONGEST_MS = LONGEST_DAYS * 86_400_000
_MOST_BINS = 250
_LEAST_BIN_MS = 100


@dataclass(frozen=True, eq=False)
class Chances:
    """Mahimahi's model: at each time, so many bytes may leave a queue. The last is the period."""

    quantity: ClassVar[Literal["capacity_kbps"]] = "capacity_kbps"
    times_ms: Ints

    @property
    def period_ms(self) -> float:
        return float(self.times_ms[-1])

    @cached_property
    def longest_ms(self) -> float:
        """Without a queue."""
        return float(min(np.diff(self.times_ms, prepend=0).max(), MAX_DELAY_MS))

    def for_relay(self) -> bytes:
        return (self.times_ms * 1_000_000).astype("<i8").tobytes()

    def count_until(self, at_ms: Floats) -> Ints:
        periods, within_ms = np.divmod(at_ms, self.period_ms)
        within = np.searchsorted(self.times_ms, within_ms, side="right")
        return periods.astype(np.int64) * len(self.times_ms) + within

    def departures_ms(self, sent_ms: Floats, payload_bytes: int) -> Floats:
        """Of packets of one size, in an unlimited queue. Times are the recording's."""
        size = payload_bytes + chance_header_bytes(ipv6=False)
        before = size * np.arange(len(sent_ms))
        ends = np.maximum.accumulate(CHANCE_BYTES * self.count_until(sent_ms) - before) + before
        periods, index = np.divmod((ends + size - 1) // CHANCE_BYTES, len(self.times_ms))
        departures: Floats = periods * self.period_ms + self.times_ms[index]
        return departures

    def stretch(self, start_ms: float, length_ms: float) -> tuple[Floats, Floats]:
        """The start of each bin from the stretch's own, and its capacity in kbit/s."""
        width_ms = max(_LEAST_BIN_MS, length_ms / _MOST_BINS)
        edges = np.arange(0, length_ms + width_ms, width_ms, dtype=np.float64)
        return edges[:-1], np.diff(self.count_until(start_ms + edges)) * CHANCE_BYTES * 8 / width_ms


@dataclass(frozen=True, eq=False)
class Delays:
    """Each sample holds until the next. A delay of NaN is loss."""

    quantity: ClassVar[Literal["delay_ms"]] = "delay_ms"
    times_ms: Floats
    delays_ms: Floats
    period_ms: float

    @cached_property
    def longest_ms(self) -> float:
        return float(np.nanmax(self.delays_ms))

    @property
    def step_ms(self) -> float:
        """The usual time between samples, for which the last one holds."""
        return self.period_ms - float(self.times_ms[-1])

    def for_relay(self) -> bytes:
        delays_ns = np.nan_to_num(self.delays_ms * 1e6, nan=-1)
        return np.rint(np.append(self.times_ms * 1e6, delays_ns)).astype("<i8").tobytes()

    def at(self, at_ms: Floats) -> Floats:
        return self.delays_ms[np.searchsorted(self.times_ms, at_ms % self.period_ms, "right") - 1]

    def departures_ms(self, sent_ms: Floats, payload_bytes: int) -> Floats:
        """NaN for a lost packet. None overtakes another."""
        own = sent_ms + self.at(sent_ms)
        return np.where(np.isnan(own), np.nan, np.fmax.accumulate(own))

    def stretch(self, start_ms: float, length_ms: float) -> tuple[Floats, Floats]:
        """Evenly spaced times from the stretch's start, and the delay at each."""
        times_ms = np.linspace(0, length_ms, 4 * _MOST_BINS, endpoint=False, dtype=np.float64)
        return times_ms, self.at(start_ms + times_ms)


Series = Chances | Delays


@dataclass(frozen=True, eq=False)
class Recording:
    format: str
    down: Series
    up: Series | None  # None: that way is not replayed
    notes: tuple[str, ...]  # how it was read, a sentence each
    name: str = ""
    sha256: str = ""
    up_sha256: str | None = None

    @property
    def step_ms(self) -> float | None:
        return self.down.step_ms if isinstance(self.down, Delays) else None

    def start_ms(self, seed: int, duration_s: float) -> float:
        """A stretch that fits does not wrap round."""
        period_ms = self.down.period_ms
        room_ms = period_ms - 1000 * duration_s
        start_ms = random.Random(seed).random() * (room_ms if room_ms >= 1 else period_ms)
        # Packets keep their phase against the chances' whole milliseconds, so that must be random.
        # If a delay's sample began just as a packet is due, the arms could meet different ones.
        return round(start_ms, 3) if isinstance(self.down, Chances) else int(start_ms) + 0.5


def delays_of(times_ms: ArrayLike, delays_ms: ArrayLike, lines: ArrayLike, word: str) -> Delays:
    """A refusal names a sample by that word and its entry in `lines`."""
    times, delays = np.asarray(times_ms, np.float64), np.asarray(delays_ms, np.float64)
    if not len(times):
        raise LinkError("it holds no measurements")
    for wrong, why in (
        (np.diff(times, prepend=times[0]) < 0, "its time goes backwards"),
        (delays < 0, "its delay is negative"),
        (delays > MAX_DELAY_MS, f"its delay is over the limit of {MAX_DELAY_MS // 1000} s one way"),
        (~(times - times[0] <= LONGEST_MS), f"it is over the limit of {LONGEST_DAYS} days"),
    ):
        if wrong.any():
            raise LinkError(f"{why} at {word} {np.asarray(lines)[wrong.argmax()]}")
    if np.isnan(delays).all():
        raise LinkError("every packet in it was lost")
    steps = np.diff(np.unique(times))
    if len(times) > 1 and not len(steps):
        raise LinkError("its time never advances")
    last_ms = float(np.median(steps)) if len(steps) else 1000
    return Delays(times - times[0], delays, max(float(times[-1] - times[0]) + last_ms, 1e-6))


def halved(round_trips: Delays, kind: str, *notes: str) -> Recording:
    """The delays must be halved already."""
    said = ["It holds round trips, and each way gets half."]
    if np.isnan(round_trips.delays_ms).any():
        said.append("It does not say which way a packet was lost, so both ways lose it.")
    return Recording(kind, round_trips, round_trips, (*said, *notes))
