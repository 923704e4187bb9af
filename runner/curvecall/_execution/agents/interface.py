"""What an agent can be asked. A request holds names and numbers, never a command or a path."""

from pathlib import Path
from typing import Protocol

from pydantic import BaseModel, Field

from curvecall_analysis.format.manifest import Host
from curvecall_analysis.format.records import ShaperRecord
from curvecall_netem import Link

from ..._common.address import Endpoint
from ..._jvm.orders import BaseOffer, ServerSettings


class StoredOffer(BaseOffer, frozen=True):
    packets_id: str = Field(pattern=r"^[0-9a-f]{64}$")  # from ServerAgent.store


class ServerRequest(ServerSettings, frozen=True):
    offers: list[StoredOffer]


class LinkRequest(BaseModel, frozen=True, extra="forbid"):
    link: Link
    netem: bool
    warmup: bool = True
    seed: int = Field(ge=0, lt=2**31)


class LinkReport(BaseModel, frozen=True):
    counts: ShaperRecord | None = None  # None if it never connected, or they could not be read
    warning: str | None = None
    java_options: list[str] | None = None  # the relay's


class RunningServer(Protocol):
    def await_ready(self) -> Endpoint:
        """Waits for the end of the warm-up, and says where the server listens."""

    def stop(self, logs: Path) -> list[str]:
        """Moves the call's logs into the folder, and returns the options that the JVM ran with.

        If the server had failed, it raises after moving the logs.
        """


class RunningLink(Protocol):
    def connect(self, server: Endpoint) -> Endpoint:
        """Returns the address that the client must call."""

    def stop(self) -> LinkReport:
        """Raises if the relay had failed."""


class ServerAgent(Protocol):
    call_key: bytes

    def host(self) -> Host: ...

    def store(self, packets: Path) -> str:
        """Takes a file of prepared packets, and returns its id."""

    def start(self, request: ServerRequest) -> RunningServer:
        """Returns at once, so that a trial's processes warm up side by side."""


class LinkAgent(Protocol):
    def netem_obstacle(self) -> str | None: ...

    def start(self, request: LinkRequest) -> RunningLink:
        """Returns at once. For an unshaped link it only makes sure that nothing shapes it."""
