"""What the Java processes report, one JSON object a line.

The object's `event` is the name of its class here, in snake case.
"""

import json
from collections.abc import Mapping

from pydantic import BaseModel
from pydantic.alias_generators import to_snake

from curvecall_analysis.format.records import (
    DirectionCounts,
    ServerRecord,
    Stall,
    Stream,
    TamperedStream,
)

from .._common.errors import FailureCode


class Event(BaseModel, frozen=True, extra="forbid"):
    pass


class Launched(Event, frozen=True):
    java_options: list[str]


class Busy(Event, frozen=True):
    """Sent during slow work, so that the wait for the next event starts again."""


class Ready(Event, frozen=True):
    port: int | None


class Failed(Event, frozen=True):
    code: FailureCode
    message: str


class CallAnswered(Event, frozen=True):
    """From the server, before the stream, so that a call is on record even if it is killed."""

    call_id: str
    suite: str
    curve: str
    media: str


class CallEnded(Event, frozen=True):
    summary: ServerRecord
    failure_code: FailureCode | None


class Finished(Event, frozen=True):
    """The server's last call is over."""


class CallStarted(Event, frozen=True):
    """From a held client, once both ends have their keys."""

    call_id: str
    stream: Stream


class Forwarded(Event, frozen=True):
    dropped: int


class Done(Event, frozen=True):
    """All the calls of the client's last order are over."""


class Listening(Event, frozen=True):
    ports: list[int]  # one for each client


class Counts(Event, frozen=True):
    """From the relay as it closes a link. link.json has these fields."""

    down: DirectionCounts
    up: DirectionCounts
    overflowed: int
    overflowed_up: int
    refused: int
    late_max_ms: float
    stalls: list[Stall]
    cpu_ms: float
    tampered: list[TamperedStream]


class MediaBegan(Event, frozen=True):
    """From the carrier, once for each direction."""

    up: bool


class Drained(Event, frozen=True):
    pass


class Greeted(Event, frozen=True):
    answered: bool


class Sent(Event, frozen=True):
    sent_ns: list[int]


class Collected(Event, frozen=True):
    arrivals: list[int]  # in pairs: a probe's number, then when it came in nanoseconds
    overflowed: int


_BY_NAME: Mapping[str, type[Event]] = {to_snake(e.__name__): e for e in Event.__subclasses__()}


def parse_event(line: str) -> Event:
    fields = json.loads(line)
    return _BY_NAME[fields.pop("event")].model_validate(fields)
