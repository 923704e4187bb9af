"""A trial's JSON files. A field that release 0.2.0 lacked has a default."""

from enum import StrEnum, auto
from typing import Literal

from pydantic import Base64Bytes, BaseModel, Field, PositiveInt, model_validator


class Health(BaseModel, frozen=True):
    warmup_packets: int
    jit_ms: float
    gc_ms: float
    gc_count: int
    cpu_ms: float
    jit_cpu_ms: float = 0  # the compiler's part of that, where the system tells
    peak_rss_mb: float | None = None
    pause_max_ms: float | None = None  # None in an older folder

    @property
    def work_ms(self) -> float:
        return max(self.cpu_ms - self.jit_cpu_ms, 0)

    @property
    def stall_ms(self) -> float:
        """The longest pause, less the collector's time, which is the arm's own cost."""
        return max((self.pause_max_ms or 0) - self.gc_ms, 0)


class SenderRecord(BaseModel, frozen=True):
    call_id: str
    packets_sent: int
    packets_resent: int = 0
    packets_precomputed: int = 0
    packets_refused: int = 0
    last_refusal: str | None = None
    completed: bool
    health: Health  # of its whole process


class ServerRecord(SenderRecord, frozen=True):
    suite: str = ""
    curve: str = ""
    media: str = ""
    source_failure: str | None = None  # why a live source stopped
    failure: str | None = None


class FrameType(StrEnum):
    """What a packet's frame depends on. A packet file has its place in this order."""

    INDEPENDENT = auto()  # on nothing, like sound and JPEG
    KEY = auto()  # on nothing, and no later frame depends on an earlier one
    DELTA = auto()  # on the frames back to the last key frame
    DISPOSABLE = auto()  # the same, but no frame depends on it
    UNKNOWN = auto()
    SIDE = auto()  # it is no part of a frame: comfort noise, a telephone event, padding, repair
    HIDDEN = auto()  # as DELTA, but it only serves other frames, and is never shown
    UNDECODABLE = auto()  # on a packet that the capture itself lacks
    REFRESH = auto()  # as DELTA, but from it on, each frame renews a part of the picture
    REFRESHED = auto()  # it renews the last part, so it depends only on those back to the REFRESH


STARTS = (FrameType.KEY, FrameType.REFRESH)  # a decoder can begin, or begin again, at these
# Later frames depend on these.
REFERENCES = (
    FrameType.KEY,
    FrameType.DELTA,
    FrameType.HIDDEN,
    FrameType.REFRESH,
    FrameType.REFRESHED,
)


class Replay(BaseModel, frozen=True):
    """Of a capture or a copied stream, whose packets keep a schedule of their own."""

    payload_type: int = Field(ge=0, le=127)
    video: bool
    parameters: str = Field(default="", pattern=r"^[A-Za-z0-9+/=,;-]{0,200}$")  # as in SDP's fmtp

    def parameter(self, name: str) -> str:
        return dict(each.partition("=")[::2] for each in self.parameters.split(";")).get(name, "")


class Stream(BaseModel, frozen=True):
    clock_rate: PositiveInt
    ticks: PositiveInt
    codec: str = ""
    channels: int = 1
    payload_type: int = 0
    ticks_per_unit: float = 0  # of a packet of audio or a frame of video
    ssrc: int = 0
    first_seq: int = 0
    first_timestamp: int = 0
    replay: Replay | None = None
    repair_ms: int = 0

    @property
    def seconds(self) -> float:
        return self.ticks / self.clock_rate

    @property
    def unit_ms(self) -> float:
        return 1000 * self.ticks_per_unit / self.clock_rate


class ReceiverRecord(BaseModel, frozen=True):
    call_id: str
    stream: Stream
    unit: Literal["packet", "frame"] = "packet"  # what was sealed at one go
    packets_opened: int
    requests_sent: int = 0  # for repair
    request_bytes: int = 0
    packets_withheld: int = 0  # given up on, as asking would have more than doubled the rate
    overflowed: int
    health: Health  # of its whole process


class ClientRecord(ReceiverRecord, frozen=True):
    packets_announced: int = 0  # as the server counted them
    ended_early: bool = False
    setup_ms: float
    strangers: int


class ClientsRecord(BaseModel, frozen=True):
    """Of the process that made many calls: a conference's parties, or handshakes alone."""

    call_id: str
    calls: int
    failures: dict[int, str]  # by the call's number, from 1
    silent: list[int] | None = None  # those of the failures that were a silence; None if older
    misrouted: int  # packets of no stream to the party that got them
    strangers: int
    health: Health


class ForwarderRecord(BaseModel, frozen=True):
    """Of a conference's server."""

    call_id: str
    vanished: list[int]
    packets_received: int
    packets_opened: int
    packets_forwarded: int
    packets_rejected: int
    packets_resent: int = 0
    packets_spare: int = 0
    requests_sent: int = 0
    request_bytes: int = 0
    packets_withheld: int = 0
    overflowed: int
    socket_overflowed: int
    busy_ms: float  # that its one forwarding thread spent on packets
    span_ms: float  # from the first packet to the last
    health: Health


class PictureRecord(BaseModel, frozen=True):
    """How like the source the frames were that a viewer would have seen."""

    ssim: float
    shown_sha256: str  # of which frames those were, as that depends on the playout buffer


class Stall(BaseModel, frozen=True):
    start_ns: int
    end_ns: int


class WitnessRecord(BaseModel, frozen=True):
    """When each end's core stood still, on that end's clock."""

    server: list[Stall]
    client: list[Stall]


class Stretch(BaseModel, frozen=True):
    """The part of a recording that a call met on its way down."""

    start_ms: float  # in the recording
    quantity: Literal["delay_ms", "capacity_kbps"]
    times_ms: list[float]  # from the call's first media packet
    values: list[float | None]  # None: loss


class DirectionCounts(BaseModel, frozen=True):
    packets: int | None = None
    dropped: int
    queue_dropped: int | None = None  # None where netem cannot tell it from random loss


class TamperedStream(BaseModel, frozen=True):
    """The packets of a stream that the relay altered, and that its link then delivered."""

    client: int  # whose link it crossed, from 1
    ssrc: int
    first_seq: int  # the first that the relay saw, in 16 bits
    packets: Base64Bytes  # bit n, from the first byte's lowest, is for first_seq + n


class ShaperRecord(BaseModel, frozen=True):
    shaper: str | None = None
    seeded: bool  # the nth media packet met the same draws as in any call with this seed
    media_apart: bool | None = None  # media had a netem to itself on its way down
    header_bytes: int | None = None  # which the rate counted beside each UDP payload
    down: DirectionCounts
    up: DirectionCounts | None = None
    # The relay's own faults.
    overflowed: int = 0  # packets that came from the server faster than it could read them
    overflowed_up: int = 0  # the same, from the client
    refused: int = 0  # packets that its host would not send
    late_max_ms: float | None = None  # the longest that it held a packet too long, or paused
    stalls: list[Stall] | None = None  # the times in which it did either, on the client's clock
    cpu_ms: float = 0  # of the relay's process, without its compiler, while this link was open
    tampered: list[TamperedStream] = []

    @model_validator(mode="before")
    @classmethod
    def _seeded_in_an_older_folder(cls, fields: object) -> object:
        """Up to release 0.3.0, control messages took some of a seeded netem's draws."""
        if isinstance(fields, dict) and fields.get("shaper") == "netem":
            return fields if fields.get("media_apart") else fields | {"seeded": False}
        return fields
