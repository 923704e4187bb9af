"""The link between two programs: the relay's models, in a process that reads their TUN devices."""

from pathlib import Path

from curvecall_analysis.format.records import ShaperRecord
from curvecall_netem import Link, header_bytes

from ..._common.errors import Failure
from ..._jvm.events import Counts, Drained
from ..._jvm.launch import MEASURED_FLAGS
from ..._jvm.orders import CarrierOrder, DrainOrder, Replay
from ..._jvm.process import JavaProcess

_MAIN = "curvecall.netem.carrier.Main"
_FLAGS = (*MEASURED_FLAGS, "--add-opens=java.base/java.io=ALL-UNNAMED")
_HEADERS_BYTES = 160  # enough for RTP's with its extensions, and for the group in a ServerHello
_WHOLE_PACKET_BYTES = 65_535


class Carrier(JavaProcess):
    """It makes one call."""

    def __init__(
        self,
        devices: tuple[int, int],
        link: Link,
        replays: tuple[Replay | None, Replay | None],
        seed: int,
        journal: Path,
        *,
        keeps_payloads: bool,
        are_sockets: bool = False,
    ) -> None:
        """The server's device comes first, and so does the replay that goes down."""
        order = CarrierOrder(
            server_device=devices[0],
            client_device=devices[1],
            are_sockets=are_sockets,
            down=link.down.for_relay(False),
            up=link.up.for_relay(False),
            replay_down=replays[0],
            replay_up=replays[1],
            seed=seed,
            journal=journal,
            kept_bytes=_WHOLE_PACKET_BYTES if keeps_payloads else _HEADERS_BYTES,
        )
        super().__init__("netem", order, main_class=_MAIN, flags=_FLAGS, descriptors=devices)

    def drain(self) -> None:
        """Returns once all that has entered the link so far has left it."""
        self.send(DrainOrder())
        self.expect(Drained, timeout_s=None)

    def finish(self) -> ShaperRecord:
        """The journal is then whole."""
        for counts in [event for event in self.stop() if isinstance(event, Counts)]:
            header = header_bytes(ipv6=False)
            return ShaperRecord(shaper="relay", seeded=True, header_bytes=header, **dict(counts))
        raise Failure("the link ended early")
