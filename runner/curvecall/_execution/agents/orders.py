"""What an agent can be asked. Orders hold names and numbers, never a command or a path."""

from pathlib import Path
from typing import Annotated, Protocol

from pydantic import BaseModel, Field

from curvecall_analysis.format.manifest import Host
from curvecall_analysis.format.settings import MAX_MTU
from curvecall_netem._link import Link
from curvecall_netem._tc import LinkCounts

from ..._common.address import Endpoint
from ..._experiment.loading import MIN_MTU
from ..._jvm.catalogue import Protection
from ..._jvm.orders import MediaFormat

MediaId = Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]  # the prepared file's SHA-256

SERVER_LOGS = ("sent.csv", "server.json")


class ServerOrder(BaseModel, frozen=True, extra="forbid"):
    protection: Protection
    media_id: MediaId
    media_name: str = Field(max_length=64)
    format: MediaFormat
    precompute: bool
    warmup: bool = True
    mtu: int = Field(ge=MIN_MTU, le=MAX_MTU)
    patience_ms: int = Field(ge=1, le=120_000)


class LinkOrder(BaseModel, frozen=True, extra="forbid"):
    link: Link
    netem: bool
    warmup: bool = True
    seed: int = Field(ge=0, lt=2**31)


class LinkReport(BaseModel, frozen=True):
    """What a link has to say after a trial."""

    counts: LinkCounts | None = None  # None if it never connected, or they could not be read
    warning: str | None = None
    java_options: list[str] | None = None  # the relay's


class ServerAgent(Protocol):
    @property
    def call_key(self) -> bytes: ...

    def host(self) -> Host: ...

    def store(self, file: Path) -> str:
        """Takes a prepared medium, and returns its id."""

    def start(self, order: ServerOrder) -> Endpoint:
        """Returns once the server has warmed up."""

    def stop(self, logs: Path) -> list[str] | None:
        """Puts the server's logs into the folder, and then raises if it had failed.

        Returns the options that its JVM ran with, which an agent of release 0.2.0 does not tell.
        """


class LinkAgent(Protocol):
    def netem_obstacle(self) -> str | None: ...

    def start(self, order: LinkOrder) -> None:
        """Returns at once, so that the relay warms up beside the other processes.

        Every trial calls this. For an unshaped link it only makes sure that nothing shapes it.
        """

    def connect(self, server: Endpoint) -> Endpoint:
        """Returns what the client must call."""

    def stop(self) -> LinkReport:
        """Raises if the relay had failed."""
