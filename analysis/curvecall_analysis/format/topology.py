"""The shape of a call: its endpoints, and the streams between them.

The server is endpoint 0. The parties dial it, and count from 1. Every listener hears every speaker
but itself. A server that neither speaks nor listens forwards the parties' streams.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, NamedTuple

from .settings import HANDSHAKES_PER_S

SERVER = 0


class Route(NamedTuple):
    sender: int
    receiver: int


@dataclass(frozen=True)
class Topology:
    name: str  # only to word a title
    speakers: tuple[int, ...]
    listeners: tuple[int, ...]
    plays: bool = True  # if not, a call ends once its streams have their keys
    calls: int = 1  # in a trial

    @property
    def parties(self) -> int:
        return max(*self.speakers, *self.listeners)

    @property
    def connections(self) -> int:
        """How many times a trial dials the server."""
        return self.calls * self.parties

    @property
    def has_forwarder(self) -> bool:
        return SERVER not in (*self.speakers, *self.listeners)

    @property
    def streams(self) -> list[Route]:
        pairs = product(self.speakers, self.listeners) if self.plays else ()
        return [Route(sender, receiver) for sender, receiver in pairs if sender != receiver]

    @property
    def speaking_parties(self) -> set[int]:
        return {route.sender for route in self.streams} - {SERVER}

    def name_of(self, endpoint: int) -> str:
        if endpoint == SERVER:
            return "server"
        return "client" if self.parties == 1 else f"party {endpoint}"

    def name_of_route(self, route: Route) -> str:
        return " to ".join(map(self.name_of, route))


ONE_WAY = Topology("one-way", speakers=(SERVER,), listeners=(1,))
TWO_WAY = Topology("two-way", speakers=(SERVER, 1), listeners=(SERVER, 1))


def conference(parties: int) -> Topology:
    everyone = tuple(range(1, parties + 1))
    return Topology("conference", speakers=everyone, listeners=everyone)


def topology_of(settings: Mapping[str, Any]) -> Topology:
    """The one place that reads the kind of call from the settings."""
    if parties := settings.get("parties"):
        return conference(parties)
    call = TWO_WAY if settings.get("two_way") else ONE_WAY
    if not settings.get("setup_only"):
        return call
    calls = max(round(HANDSHAKES_PER_S * settings["duration"]), 1)
    return replace(call, name=f"{call.name} handshakes", plays=False, calls=calls)
