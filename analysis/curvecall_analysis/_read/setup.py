"""What must be the same for trials of several folders to count as one arm."""

from dataclasses import dataclass, replace
from itertools import permutations
from typing import Literal

from pydantic import JsonValue

from .._errors import ResultsError
from ..format.folder import Folder
from ..format.manifest import Arm, LinkRecord, MediaRecord
from ..format.settings import SETTINGS, CallKind, Merge, call_kind, default_of

Route = tuple[str, str]  # a stream's sender and receiver
DOWNLINK, UPLINK = ("server", "client"), ("client", "server")

_USUAL_FRAME_MS = 40


@dataclass(frozen=True)
class ArmSetup:
    arm: Arm
    media: MediaRecord
    link: LinkRecord
    client_engine: str  # differs from arm.engine only between `serve` and `call`
    settings: dict[str, JsonValue]  # those whose rule is REFUSE; one end alone knows only its own
    real_path: bool
    server_cpu: str | None
    client_cpu: str | None
    processor: str | None  # as in Folder
    server_native_path: str | None = None
    client_native_path: str | None = None
    client_cores: int | None = None

    @property
    def call(self) -> CallKind:
        return call_kind(self.settings)

    @property
    def parties(self) -> int:
        return count if isinstance(count := self.settings.get("parties"), int) else 2

    @property
    def routes(self) -> list[Route]:
        """Of the streams that each of its calls should have."""
        if self.call == "conference":
            return list(permutations((f"party {n}" for n in range(1, self.parties + 1)), 2))
        return {"setup-only": [], "one-way": [DOWNLINK], "two-way": [DOWNLINK, UPLINK]}[self.call]

    @property
    def hides_jitter(self) -> bool:
        """Whether its link is a recording that is too coarse to show the link's jitter."""
        recording, packet_ms = self.link.recording, self.media.ptime_ms or _USUAL_FRAME_MS
        return recording is not None and recording.hides_jitter(packet_ms)

    @property
    def tamper(self) -> str | None:
        """Each packet's chance of being altered, such as "5%"."""
        return share if isinstance(share := self.settings.get("tamper"), str) else None

    def slowdown(self, end: Literal["client", "server"]) -> float:
        factor = self.settings.get(f"{end}_slowdown")
        return factor if isinstance(factor, int | float) else 1

    @property
    def is_slowed(self) -> bool:
        return max(self.slowdown("client"), self.slowdown("server")) > 1


def setup_of(folder: Folder, arm: Arm) -> ArmSetup:
    manifest = folder.manifest
    recorded = {**manifest.settings(), **(arm.point.settings if arm.point else {})}
    return ArmSetup(
        arm,
        manifest.media[arm.media_key],
        manifest.links[arm.link_key],
        arm.engine,
        {name: recorded[name] for name in _must_agree() if name in recorded},
        manifest.real_path,
        manifest.server_host.cpu if manifest.server_host else None,
        manifest.client_host.cpu if manifest.client_host else None,
        folder.processor,
        manifest.server_host.native_path if manifest.server_host else None,
        manifest.client_host.native_path if manifest.client_host else None,
        manifest.client_host.cores if manifest.client_host else None,
    )


def joint_setup(server: ArmSetup, client: ArmSetup) -> ArmSetup:
    """Of a call from `call` to `serve`. A setting counts as changed if either end changed it."""
    settings: dict[str, JsonValue] = {}
    for name in _must_agree():
        default = default_of(name)
        ours, theirs = (end.settings.get(name, default) for end in (server, client))
        agreed = theirs if ours == default != theirs else ours
        # If the ends changed it to different values, both are kept.
        settings[name] = agreed if theirs in (agreed, default) else [ours, theirs]
    constant_time = server.arm.constant_time and client.arm.constant_time
    arm = client.arm.model_copy(
        update={"engine": server.arm.engine, "constant_time": constant_time}
    )
    return replace(
        client,
        arm=arm,
        media=server.media,
        settings=settings,
        server_cpu=server.server_cpu,
        server_native_path=server.server_native_path,
    )


def check_same(known: ArmSetup, setup: ArmSetup, folder: Folder) -> None:
    """Raises ResultsError if `setup`, which is from `folder`, differs from `known`."""
    expected = _by_name(known)
    for name, value in _by_name(setup).items():
        if value != expected[name]:
            raise ResultsError(
                f"cannot merge the arm {setup.arm.label!r}: its {name} is {value!r} in "
                f"{folder.path} but {expected[name]!r} elsewhere; analyse the folders apart"
            )


def _must_agree() -> list[str]:
    return [name for name, each in SETTINGS.items() if each.merge is Merge.REFUSE and each.recorded]


def _by_name(setup: ArmSetup) -> dict[str, object]:
    return {
        **setup.arm.model_dump(exclude={"algorithms"}),  # an older folder lacks them
        **{f"media {key}": value for key, value in setup.media.model_dump().items()},
        **{f"link {key}": value for key, value in setup.link.model_dump().items()},
        "client engine": setup.client_engine,
        **setup.settings,
        "real_path": setup.real_path,
        "server CPU": setup.server_cpu,
        "client CPU": setup.client_cpu,
    }
