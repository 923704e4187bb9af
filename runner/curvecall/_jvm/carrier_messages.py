"""TEMPORARY: moves to orders.py and events.py."""

from pydantic import JsonValue

from . import events
from .orders import Order, Replay, _Uri


class CarrierOrder(Order, frozen=True):
    """For the link between two programs. The devices are descriptors that it inherits."""

    server_device: int
    client_device: int
    down: dict[str, JsonValue]
    up: dict[str, JsonValue]
    replay_down: Replay | None
    replay_up: Replay | None
    seed: int
    journal: _Uri
    kept_bytes: int  # of each packet, in the journal


class DrainOrder(Order, frozen=True):
    pass


class MediaBegan(events.Event, frozen=True):
    up: bool


class Drained(events.Event, frozen=True):
    pass


events._BY_NAME.update(media_began=MediaBegan, drained=Drained)  # type: ignore[attr-defined]
