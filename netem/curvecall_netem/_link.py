"""A link is a shape for each direction. It comes from a profile or from a netem string."""

import tomllib
from importlib.resources import files

from pydantic import BaseModel

from ._errors import LinkError
from ._parse import parse_netem
from ._shape import MAX_RATE_BPS, Shape

_CLIPPED_SHARE_WORTH_A_WARNING = 0.005


class Link(BaseModel, frozen=True, extra="forbid"):
    down: Shape
    up: Shape

    @property
    def shapes(self) -> bool:
        return self.down.shapes or self.up.shapes

    @property
    def in_order(self) -> bool:
        return self.down.in_order and self.up.in_order

    @property
    def longest_round_trip_ms(self) -> float:
        """Without any time spent in queues."""
        return self.down.unclipped_delays_ms[-1] + self.up.unclipped_delays_ms[-1]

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


class Profile(BaseModel, frozen=True, extra="forbid", str_strip_whitespace=True):
    description: str = ""
    source: str = ""
    netem: str = ""
    down: str | None = None
    up: str | None = None
    in_order: bool | None = None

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
