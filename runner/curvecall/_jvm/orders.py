"""What each Java process is told. Java reads the same fields into records, and refuses others."""

from base64 import b64encode
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Self

from pydantic import BaseModel, Field, JsonValue, PlainSerializer

from curvecall_analysis.format import records
from curvecall_analysis.format.settings import MOST_SLOWDOWN
from curvecall_analysis.format.topology import Topology

from .._common.address import Endpoint
from .catalogue import Protection

MAX_CALLS = 10_000  # at once: each has its own files, and a thread that mostly sleeps
MOST_HANDSHAKES = 1000  # in a trial: each has a socket, and two more at the relay
MOST_PATIENCE_MS = 120_000
MOST_REPAIR_MS = 10_000
CODEC_PATTERN = r"^[A-Z0-9][A-Z0-9-]{0,15}$"

_Uri = Annotated[Path, PlainSerializer(lambda path: path.resolve().as_uri())]
_Key = Annotated[bytes, PlainSerializer(lambda key: b64encode(key).decode()), Field(repr=False)]


class Order(BaseModel, frozen=True, extra="forbid"):
    pass


class MediaFormat(Order, frozen=True):
    """A stream is `ticks` long. A packet of audio or a frame of video lasts `ticks_per_unit`."""

    codec: str = Field(pattern=CODEC_PATTERN)
    clock_rate: int = Field(gt=0, lt=2**31)
    channels: int = Field(ge=1, le=255)
    ticks_per_unit: float = Field(ge=1, lt=2**31)
    ticks: int = Field(ge=1, lt=2**32)
    replay: records.Replay | None = None
    repair_ms: int = Field(default=0, ge=0, le=MOST_REPAIR_MS)  # see MediaRecord

    @property
    def unit_ms(self) -> float:
        return 1000 * self.ticks_per_unit / self.clock_rate

    def ns_at(self, tick: int) -> int:
        return tick * 10**9 // self.clock_rate


class CallTopology(Order, frozen=True):
    """Java checks that such a call can be."""

    speakers: tuple[int, ...]
    listeners: tuple[int, ...]
    plays: bool

    @classmethod
    def of(cls, topology: Topology) -> Self:
        return cls(speakers=topology.speakers, listeners=topology.listeners, plays=topology.plays)


class Options(Order, frozen=True):
    """What both ends are told alike."""

    topology: CallTopology  # which the process warms up for
    precompute: bool
    keylog: bool
    warmup: bool
    slowdown: float = Field(ge=1, le=MOST_SLOWDOWN)
    supervised: bool  # the runner watches the other end, so no silence cuts media short


class Medium(Order, frozen=True):
    name: str
    format: MediaFormat
    packets: _Uri
    capture: tuple[str, ...] = ()  # the command that gives live media
    max_payload: int


class Offer(Order, frozen=True):
    protection: Protection
    medium: Medium


class ServerSettings(Order, frozen=True):
    """The part of the server's order that an agent takes from a request."""

    options: Options
    patience_ms: int = Field(ge=1, le=MOST_PATIENCE_MS)
    max_calls: int = Field(default=1, ge=1, le=2 * MAX_CALLS)  # parties at once
    total_calls: int | None = None


class ServerOrder(ServerSettings, frozen=True):
    listen: Endpoint
    call_key: _Key
    offers: list[Offer]
    folder: _Uri  # each call's logs go into a folder under it, named by the call's id


class NextCall(Order, frozen=True):
    """Makes the server end any call that is running. It then says that it is ready."""

    offset_ns: int | None = Field(default=None, ge=0, lt=2**63)  # when in a period packets are due


class ClientOrder(Order, frozen=True):
    call_key: _Key
    protection: Protection
    options: Options
    media: Sequence[Medium]  # that it may send
    mtu: int
    pcap: bool


class CallTerms(Order, frozen=True):
    media: str
    topology: CallTopology
    patience_ms: int
    linger_ms: int
    lag: float  # the share of a packet's time by which a party's own stream is put off


class CallsOrder(Order, frozen=True):
    """One call for each folder, which several may share."""

    servers: Sequence[Endpoint]  # which the parties dial in rotation
    terms: CallTerms
    folders: Sequence[_Uri]
    ramp_ms: int = 0  # over which the calls start, one after another
    in_turn: bool = False  # if so, a call starts only when the one before it has ended
    held: bool = False  # if so, they say when they have their keys, and wait for a PlayOrder
    tolerant: bool = False  # if so, failures go into clients.json, and do not end the process


class PlayOrder(Order, frozen=True):
    forward_to: Sequence[Endpoint]


class RelayOrder(Order, frozen=True):
    warmup: bool
    recorded: bool = False  # the warm-up then replays too


class BaseReplay(Order, frozen=True):
    """One direction of a recording."""

    chances: bool  # Mahimahi's, or else delays
    period_ns: int = Field(ge=1, lt=2**53)
    start_ns: int = Field(ge=0, lt=2**53)


class Replay(BaseReplay, frozen=True):
    file: _Uri
    header_bytes: int


class RelayLink(Order, frozen=True):
    listen_host: str
    server: Endpoint
    call_key: _Key  # by which it tells its clients from strangers
    down: dict[str, JsonValue]  # from Shape.for_relay
    up: dict[str, JsonValue]
    replay_down: Replay | None = None
    replay_up: Replay | None = None
    seed: int
    clients: int = 1  # each gets a port and a link of its own
    tamper: float = 0  # the share of the media packets


class LinkOrder(Order, frozen=True):
    """One of the two."""

    open: RelayLink | None = None
    close: int | None = None  # the first port of a link that is open


class CarrierOrder(Order, frozen=True):
    """For the link between two programs. The devices are descriptors that it inherits."""

    server_device: int
    client_device: int
    are_sockets: bool  # connected UDP sockets, or else TUN devices
    down: dict[str, JsonValue]
    up: dict[str, JsonValue]
    replay_down: Replay | None
    replay_up: Replay | None
    seed: int
    journal: _Uri
    kept_bytes: int  # of each packet, in the journal


class DrainOrder(Order, frozen=True):
    pass


class ProberOrder(Order, frozen=True):
    listen_host: str
    call_key: _Key


class ProbeTrain(Order, frozen=True):
    count: int
    gap_ns: int
    bytes: int


class ProbeOrder(Order, frozen=True):
    """One of the three."""

    greet: Endpoint | None = None
    send: ProbeTrain | None = None
    collect: int | None = None  # how long to wait for the last probes, in milliseconds
