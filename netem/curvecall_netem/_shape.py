"""One direction of a link, and what each shaper is told about it."""

import random
from typing import Annotated

from pydantic import BaseModel, Field, JsonValue

from ._jitter import Distribution, quantiles

UNCHECKED_BYTES = 6  # the sender's MAC address, where a flipped bit goes unnoticed
# The limit counts packets that are only being delayed, so netem's default of 1,000 would make
# a long, busy link lose packets.
DEFAULT_LIMIT = 50_000
MAX_DELAY_MS = 10_000
MAX_JITTER_MS = 2_000  # the kernel keeps it in 32 bits of nanoseconds
MIN_RATE_BPS = 16_000  # enough to carry a call's clock probes
MAX_RATE_BPS = 100 * 10**9
_TC_TIME_UNIT_MS = 0.001

Percent = Annotated[float, Field(ge=0, le=100)]


class GilbertElliott(BaseModel, frozen=True, extra="forbid"):
    to_bad: Percent
    to_good: Percent
    loss_when_bad: Percent
    loss_when_good: Percent

    @property
    def bad_share(self) -> float:
        """Of the packets, in the long run."""
        return self.to_bad / (self.to_bad + self.to_good) if self.to_bad else 0

    @property
    def mean_percent(self) -> float:
        bad = self.bad_share
        return bad * self.loss_when_bad + (1 - bad) * self.loss_when_good


class Shape(BaseModel, frozen=True, extra="forbid"):
    delay_ms: float = Field(default=0, ge=0, le=MAX_DELAY_MS)
    jitter_ms: float = Field(default=0, ge=0, le=MAX_JITTER_MS)
    distribution: Distribution = "uniform"
    loss: Percent | GilbertElliott = 0
    duplicate: Percent = 0
    corrupt: Percent = 0
    reorder: Percent = 0
    gap: int = Field(default=1, ge=1, le=DEFAULT_LIMIT)
    rate_bps: int | None = Field(default=None, ge=MIN_RATE_BPS, le=MAX_RATE_BPS)
    limit: int = Field(default=DEFAULT_LIMIT, ge=1, le=DEFAULT_LIMIT)

    @property
    def shapes(self) -> bool:
        return self != Shape()

    @property
    def in_order(self) -> bool:
        """With a rate, netem makes each packet wait for the one before it."""
        return not self.reorder and (not self.jitter_ms or self.rate_bps is not None)

    @property
    def loss_model(self) -> GilbertElliott:
        """Random loss is the model that never leaves its good state."""
        if isinstance(self.loss, GilbertElliott):
            return self.loss
        return GilbertElliott(to_bad=0, to_good=100, loss_when_bad=0, loss_when_good=self.loss)

    @property
    def unclipped_delays_ms(self) -> list[float]:
        """Equally likely delays, in ascending order. Some may be negative."""
        return [self.delay_ms + self.jitter_ms * q for q in quantiles(self.distribution)]

    def begun_anywhere(self, seed: int) -> "Shape":
        """For netem, which starts in the state that it calls good.

        As often as the link is in a burst, this is the same link with its states' names swapped.
        """
        model = self.loss_model
        if random.Random(seed).random() >= model.bad_share:
            return self
        swapped = GilbertElliott(
            to_bad=model.to_good,
            to_good=model.to_bad,
            loss_when_bad=model.loss_when_good,
            loss_when_good=model.loss_when_bad,
        )
        return self.model_copy(update={"loss": swapped})

    def longest_ms(self, payload_bytes: int) -> float:
        """The most that one packet takes when no other is queued."""
        bits = 8 * (payload_bytes + header_bytes(ipv6=True))
        return self.unclipped_delays_ms[-1] + (1000 * bits / self.rate_bps if self.rate_bps else 0)

    def words(self) -> list[str]:
        """netem's arguments, built from parsed values so that no user's text reaches tc."""
        # tc cuts times to whole microseconds, and refuses a distribution or reordering with 0.
        return self._words(shortest_ms=_TC_TIME_UNIT_MS)

    def _words(self, shortest_ms: float) -> list[str]:
        words = []
        if self.delay_ms or self.jitter_ms:
            words += ["delay", f"{_number(max(self.delay_ms, shortest_ms))}ms"]
        if self.jitter_ms:
            words.append(f"{_number(max(self.jitter_ms, shortest_ms))}ms")
        if self.distribution != "uniform":
            words += ["distribution", self.distribution]
        if isinstance(self.loss, GilbertElliott):
            words += ["loss", "gemodel", *(f"{_number(chance)}%" for _, chance in self.loss)]
        for name in ("loss", "duplicate", "corrupt", "reorder"):
            chance = getattr(self, name)
            if chance and not isinstance(chance, GilbertElliott):
                words += [name, f"{_number(chance)}%"]
        if self.gap > 1:
            words += ["gap", str(self.gap)]
        if self.rate_bps:
            words += ["rate", _rate(self.rate_bps)]
        if self.limit != DEFAULT_LIMIT:
            words += ["limit", str(self.limit)]
        return words

    def __str__(self) -> str:
        return " ".join(self._words(shortest_ms=0))

    def for_relay(self, ipv6: bool) -> dict[str, JsonValue]:
        return {
            "delay_ns": round(self.delay_ms * 1e6),
            "jitter_table_ns": [
                round(self.jitter_ms * 1e6 * q) for q in quantiles(self.distribution)
            ],
            **{name: percent / 100 for name, percent in self.loss_model},
            "duplicate": self.duplicate / 100,
            "corrupt": self.corrupt / 100,
            "reorder": self.reorder / 100,
            "gap": self.gap,
            "rate_bps": self.rate_bps or 0,
            "header_bytes": header_bytes(ipv6),
            "unchecked_bytes": UNCHECKED_BYTES,
            "limit": self.limit,
        }


def header_bytes(ipv6: bool) -> int:
    """netem counts its rate over the whole Ethernet frame: these bytes and the UDP payload."""
    return 14 + (40 if ipv6 else 20) + 8


def chance_header_bytes(ipv6: bool) -> int:
    """Mahimahi counts 4 bytes of its tunnel in place of Ethernet's 14."""
    return header_bytes(ipv6) - 14 + 4


def _number(value: float) -> str:
    return f"{value:.6f}".rstrip("0").rstrip(".")


def _rate(bps: int) -> str:
    for unit, size in (("gbit", 10**9), ("mbit", 10**6), ("kbit", 10**3)):
        if bps % size == 0:
            return f"{bps // size}{unit}"
    return f"{bps}bit"
