"""A link is a shape for each direction. It comes from a profile or from a netem string."""

import math
import tomllib
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, Field, SkipValidation

from ._errors import LinkError
from ._parse import checked_shape, parse_netem
from ._shape import MAX_RATE_BPS, GilbertElliott, Shape

if TYPE_CHECKING:
    from .recordings import Recording
else:
    Recording = Any  # so that a link without one does not load NumPy

_CLIPPED_SHARE_WORTH_A_WARNING = 0.005


class Link(BaseModel, frozen=True, extra="forbid"):
    down: Shape
    up: Shape
    # Packets meet it before the shapes. An agent gets its data as a file, not in a request.
    recording: SkipValidation[Recording | None] = Field(default=None, exclude=True)

    @property
    def shapes(self) -> bool:
        return self.down.shapes or self.up.shapes or self.recording is not None

    @property
    def in_order(self) -> bool:
        return self.down.in_order and self.up.in_order

    @property
    def longest_round_trip_ms(self) -> float:
        """Without any time spent in queues."""
        shaped_ms = self.down.unclipped_delays_ms[-1] + self.up.unclipped_delays_ms[-1]
        ways = (self.recording.down, self.recording.up) if self.recording else ()
        return shaped_ms + sum(way.longest_ms for way in ways if way)

    def longest_down_ms(self, payload_bytes: int) -> float:
        """The most that one packet takes when no other is queued."""
        recorded_ms = self.recording.down.longest_ms if self.recording else 0
        return self.down.longest_ms(payload_bytes) + recorded_ms

    def with_option(self, keyword: str, value: float) -> "Link":
        """Sets one of netem's options both ways. Times are in ms, and a rate is in bit/s."""
        down, up = (_with_option(shape, keyword, value) for shape in (self.down, self.up))
        return Link(down=down, up=up, recording=self.recording)

    def with_more(self, netem: str) -> "Link":
        """As if packets also crossed a link of that netem string."""
        more = parse_netem(netem)
        down, up = (_in_series(shape, more) for shape in (self.down, self.up))
        return Link(down=down, up=up, recording=self.recording)

    def warning(self) -> str | None:
        for shape in (self.down, self.up):
            delays = shape.unclipped_delays_ms
            clipped = sum(delay < 0 for delay in delays) / len(delays)
            if clipped > _CLIPPED_SHARE_WORTH_A_WARNING:
                mean = sum(max(delay, 0) for delay in delays) / len(delays)
                return (
                    f"jitter above the mean delay is clipped: {clipped:.0%} of packets get no "
                    f"delay, and the mean is {mean:.3g} ms, not {shape.delay_ms:g} ms"
                )
        return None


def _in_series(shape: Shape, more: Shape) -> Shape:
    """One netem has one jitter and one model of bursts, so those are replaced."""
    changed = {name: getattr(more, name) for name in more.model_fields_set}
    changed["delay_ms"] = shape.delay_ms + more.delay_ms
    changed["rate_bps"] = min(filter(None, (shape.rate_bps, more.rate_bps)), default=None)
    if not more.jitter_ms:
        changed |= {"jitter_ms": shape.jitter_ms, "distribution": shape.distribution}
    bursts = next((x for x in (more.loss, shape.loss) if isinstance(x, GilbertElliott)), None)
    steady = [x or 0 for x in (shape.loss, more.loss) if not isinstance(x, GilbertElliott)]
    changed["loss"] = _either(*steady)
    if bursts:
        states = ("loss_when_good", "loss_when_bad")
        update = {state: _either(getattr(bursts, state), *steady) for state in states}
        changed["loss"] = bursts.model_copy(update=update)
    return checked_shape(dict(shape) | changed)


def _either(*percents: float) -> float:
    return round(100 - 100 * math.prod(1 - each / 100 for each in percents), 6)


def _with_option(shape: Shape, keyword: str, value: float) -> Shape:
    field = {"delay": "delay_ms", "jitter": "jitter_ms", "rate": "rate_bps"}.get(keyword, keyword)
    changed: dict[str, object] = {field: round(value) if keyword == "rate" else value}
    if keyword == "jitter" and not value:
        changed["distribution"] = "uniform"  # tc takes none without a jitter
    if keyword == "loss" and isinstance(shape.loss, GilbertElliott) and 0 < value < 100:
        changed["loss"] = _with_mean(shape.loss, value)
    return checked_shape(dict(shape) | changed)


def _with_mean(bursts: GilbertElliott, percent: float) -> GilbertElliott:
    """The bursts keep their length, and come more or less often."""
    above, below = percent - bursts.loss_when_good, bursts.loss_when_bad - percent
    if above < 0 or below <= 0 or not 0 < (to_bad := bursts.to_good * above / below) <= 100:
        raise LinkError(f"its bursts of loss cannot make a mean of {percent:g}%")
    return bursts.model_copy(update={"to_bad": round(to_bad, 6)})


class Profile(BaseModel, frozen=True, extra="forbid", str_strip_whitespace=True):
    description: str = ""
    source: str = ""
    netem: str = ""
    down: str | None = None
    up: str | None = None
    in_order: bool | None = None
    recording: str = ""  # a file and how to read it; the shapes apply on top

    def link(self) -> Link:
        if self.netem and self.down is not None and self.up is not None:
            raise LinkError("'netem' has no effect beside both 'down' and 'up'")
        link = Link(down=self._shape(self.down), up=self._shape(self.up))
        if self.in_order is False and link.in_order:
            raise LinkError(
                "in_order is false, but nothing reorders: that takes 'reorder', "
                "or jitter without a rate"
            )
        return link

    def _shape(self, own: str | None) -> Shape:
        shape = parse_netem(self.netem if own is None else own)
        if not self.in_order or shape.in_order:
            return shape
        if shape.reorder:
            raise LinkError("in_order is true, but 'reorder' is set")
        # netem keeps packets in order only under a rate, and this one is too high to delay them.
        return shape.model_copy(update={"rate_bps": MAX_RATE_BPS})


def built_in_profiles() -> dict[str, Profile]:
    text = files("curvecall_netem").joinpath("profiles.toml").read_text(encoding="utf-8")
    return {name: Profile(**fields) for name, fields in tomllib.loads(text).items()}
