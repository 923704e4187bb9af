"""What the runner asks of two browsers, and what they report. A page's times are its own ms."""

from pathlib import Path
from typing import Any, Literal, NamedTuple

from pydantic import Base64Bytes, BaseModel

from curvecall_analysis.format.browser import Viewing

LONGEST_DRAIN_S = 300


class PeerOrder(BaseModel, frozen=True):
    relay_socket: int  # a descriptor of the socket that faces this peer
    direction: Literal["sendonly", "recvonly", "sendrecv"]
    sealer: dict[str, Any] | None = None
    opener: dict[str, Any] | None = None


class PeersOrder(BaseModel, frozen=True):
    server: PeerOrder
    client: PeerOrder
    group: str | None  # of DTLS's key agreement; None for no encryption
    kind: Literal["audio", "video"]
    codec: str  # its MIME type
    opus_options: str  # as in SDP's fmtp
    ptime_ms: float | None
    max_bitrate: int | None
    media_file: Path | None  # None for handshakes alone
    page_files: dict[str, Path]  # by the names that the page asks for
    calls: int
    duration_s: float
    patience_s: float
    linger_s: float
    quiet_s: float  # without any media, after which no more will come
    report_file: Path


class Handshake(BaseModel, frozen=True):
    began_ns: int
    server_keys_ns: int | None
    client_keys_ns: int | None

    @property
    def has_ended(self) -> bool:
        return None not in (self.server_keys_ns, self.client_keys_ns)


class Frame(BaseModel, frozen=True):
    """As a transform sealed or opened it."""

    timestamp: int
    start: float
    end: float
    ok: bool
    key: bool
    before: int  # bytes
    after: int
    captured_us: int | None = None  # of a frame of video that was sealed; see Captured
    data: Base64Bytes = b""  # of one that was opened


class Sound(BaseModel, frozen=True):
    rate: int
    times: list[float]  # at which each chunk was handed over
    lengths: list[int]
    samples: Base64Bytes  # 32-bit floats


class Captured(BaseModel, frozen=True):
    captured_us: int  # on the monotonic clock
    digest: Base64Bytes


class Decoded(BaseModel, frozen=True):
    timestamp: int
    height: int
    time: float


class OnScreen(BaseModel, frozen=True):
    timestamp: int | None = None
    time: float


class Screen(BaseModel, frozen=True):
    decoded: list[Decoded]
    on_screen: list[OnScreen]


class PeerReport(BaseModel, frozen=True):
    origin_ns: int  # of its page's clock, on the monotonic one
    cpu_ms: float
    statistics: list[dict[str, Any]]  # getStats, as the call ends
    last_statistics: list[dict[str, Any]]  # and once the link is empty
    seal: list[Frame]
    open: list[Frame]
    spoken: Sound | None = None
    heard: Sound | None = None
    camera: list[Captured] | None = None
    screen: Screen | None = None

    def ns(self, ms: float) -> int:
        return self.origin_ns + round(ms * 1e6)

    def ms(self, ns: int) -> float:
        return (ns - self.origin_ns) / 1e6

    def stated(self, kind: str, *, last: bool = False) -> dict[str, Any]:
        """Its statistics of that type. Empty if it has none."""
        every = self.last_statistics if last else self.statistics
        return next((each for each in every if each["type"] == kind), {})


class PeersReport(BaseModel, frozen=True):
    handshakes: list[Handshake]
    peers: list[PeerReport]  # the server and the client; none unless media flowed
    client_cpu_ms: float


class Played(NamedTuple):
    """What the reports of a stream's two ends show together."""

    frames: list[Frame]  # those that were sealed of the medium's own length
    end_to_end_ms: float | None
    viewing: Viewing | None = None
