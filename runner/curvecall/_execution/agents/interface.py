"""What an agent can be asked. A request holds names and numbers, never a command or a path."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from pydantic import BaseModel, Field

from curvecall_analysis.format.manifest import Host
from curvecall_analysis.format.records import ShaperRecord
from curvecall_analysis.format.settings import MAX_MTU
from curvecall_netem import Link

from ..._common.address import Endpoint
from ..._host.watch import WatchReport
from ..._jvm.catalogue import Protection
from ..._jvm.launch import MORE_MEMORY_FLAGS
from ..._jvm.orders import MOST_HANDSHAKES, BaseReplay, MediaFormat, NextCall, ServerSettings


class StoredOffer(BaseModel, frozen=True, extra="forbid"):
    """One medium under one protection, as a caller can ask for it."""

    protection: Protection
    media: str = Field(max_length=4096)
    format: MediaFormat
    max_payload: int = Field(ge=0, le=MAX_MTU)
    packets_id: str = Field(pattern=r"^[0-9a-f]{64}$")  # from ServerAgent.store


class ServerRequest(ServerSettings, frozen=True):
    offers: list[StoredOffer]

    def with_room(self, flags: Sequence[str]) -> tuple[str, ...]:
        """Java's flags for either end, with more memory if there may be several connections."""
        return tuple(dict.fromkeys([*flags, *(MORE_MEMORY_FLAGS if self.max_calls > 1 else ())]))


class StoredReplay(BaseReplay, frozen=True):
    series_id: str = Field(pattern=r"^[0-9a-f]{64}$")  # from LinkAgent.store


class LinkRequest(BaseModel, frozen=True, extra="forbid"):
    link: Link
    call_key: str = Field(pattern=r"^[0-9a-f]{64}$", repr=False)  # to tell clients from strangers
    netem: bool
    warmup: bool = True
    seed: int = Field(ge=0, lt=2**31)
    replay_down: StoredReplay | None = None
    replay_up: StoredReplay | None = None
    clients: int = Field(default=1, ge=1, le=MOST_HANDSHAKES)  # on the relay, each has its own link
    two_way: bool = False  # media goes up too
    tamper: float = Field(default=0, ge=0, le=1)  # the share of the media packets


class LinkReport(BaseModel, frozen=True):
    counts: ShaperRecord | None = None  # None if it never connected, or they could not be read
    warning: str | None = None
    java_options: list[str] | None = None  # the relay's


class CoreRequest(BaseModel, frozen=True, extra="forbid"):
    taken: list[int]  # by the call's other processes on the same host


class Core(BaseModel, frozen=True):
    number: int | None  # None if none is left, or processes cannot be pinned
    obstacle: str | None  # to pinning a process, or else to keeping its core awake
    is_sibling: bool = False  # of one that is taken, as no other was left


class WatchRequest(BaseModel, frozen=True, extra="forbid"):
    pinned: bool  # to the core that the agent has claimed
    awake: bool


class RunningWatch(Protocol):
    def stop(self) -> WatchReport: ...


class RunningServer(Protocol):
    def await_ready(self) -> Endpoint:
        """Waits for the end of the warm-up, and says where the server listens."""

    def set_offset(self, order: NextCall) -> None: ...

    def is_alive(self) -> bool:
        """It sends nothing, so as to leave a call's path alone."""

    def collect(self, logs: Path) -> list[str]:
        """Ends the call, moves its logs into the folder, and returns the JVM's options.

        If the call or the server had failed, it raises after moving the logs.
        """

    def stop(self, logs: Path) -> list[str]:
        """The same, but it ends the server too."""


class RunningLink(Protocol):
    def connect(self, server: Endpoint) -> list[Endpoint]:
        """Returns the address that each client must call, or one that serves them all."""

    def is_alive(self) -> bool: ...

    def stop(self) -> LinkReport:
        """Raises if the relay had failed."""


class ServerAgent(Protocol):
    call_key: bytes

    def host(self) -> Host: ...

    def plugins(self) -> dict[str, str]:
        """The names of the libraries that its own command gave it, by their digests."""

    def store(self, packets: Path, /) -> str:
        """Takes a file of prepared packets, and returns its id."""

    def start(self, request: ServerRequest) -> RunningServer:
        """Returns at once, so that a trial's processes warm up side by side."""


class CoreAgent(Protocol):
    """Looks after the core on which the servers, the clients or the relay run."""

    def claim(self, request: CoreRequest) -> Core: ...

    def watch(self, request: WatchRequest) -> RunningWatch:
        """Comes after the warm-up, which is quicker on all cores."""


class LinkAgent(Protocol):
    def netem_obstacle(self) -> str | None: ...

    def store(self, series: Path, /) -> str:
        """Takes one direction of a recording, and returns its id."""

    def start(self, request: LinkRequest) -> RunningLink:
        """Returns at once. For an unshaped link it only makes sure that nothing shapes it."""
