"""Gives recordings to the link's agent, and asks it for a stretch of one."""

import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from curvecall_analysis.format import files
from curvecall_analysis.format.records import Stretch
from curvecall_analysis.format.topology import ONE_WAY, Topology
from curvecall_netem import Link, chance_header_bytes

from .._jvm.orders import Replay
from .agents.interface import LinkRequest, StoredReplay
from .testbed import Testbed

if TYPE_CHECKING:
    from curvecall_netem.recordings import Series


@dataclass
class LinkRequests:
    testbed: Testbed
    scratch: Path  # must last as long as the testbed
    tamper: float = 0  # the share of the media packets
    _files: "dict[Series, Path]" = field(default_factory=dict)
    _ids: dict[Path, str] = field(default_factory=dict)

    def request(
        self,
        link: Link,
        seed: int,
        duration_s: float,
        warmup: bool = True,
        topology: Topology = ONE_WAY,
    ) -> LinkRequest:
        down, up = (each and self._stored(each) for each in self.replays(link, seed, duration_s))
        netem = self.testbed.choice.shaper == "netem"
        return LinkRequest(
            link=link,
            call_key=self.testbed.server.call_key.hex(),
            netem=netem,
            warmup=warmup,
            seed=seed,
            replay_down=down,
            replay_up=up,
            clients=topology.connections,
            two_way=bool(topology.speaking_parties),
            tamper=self.tamper,
        )

    def replays(
        self, link: Link, seed: int, duration_s: float
    ) -> tuple[Replay | None, Replay | None]:
        """Down and up, for a link on this host."""
        if not (recording := link.recording):
            return None, None
        start_ms = recording.start_ms(seed, duration_s)
        up = self._replay(recording.up, start_ms) if recording.up else None
        return self._replay(recording.down, start_ms), up

    def _replay(self, series: "Series", start_ms: float) -> Replay:
        if series not in self._files:
            self._files[series] = Path(tempfile.mkdtemp(dir=self.scratch), "series")
            self._files[series].write_bytes(series.for_relay())
        return Replay(
            file=self._files[series],
            header_bytes=chance_header_bytes(ipv6=False),
            chances=series.quantity == "capacity_kbps",
            period_ns=round(series.period_ms * 1e6),
            start_ns=round(start_ms * 1e6),
        )

    def _stored(self, replay: Replay) -> StoredReplay:
        if replay.file not in self._ids:
            self._ids[replay.file] = self.testbed.link.store(replay.file)
        timing = replay.model_dump(exclude={"file", "header_bytes"})
        return StoredReplay(series_id=self._ids[replay.file], **timing)


def write_stretch(link: Link, seed: int, duration_s: float, folder: Path) -> None:
    """So that the report can draw it without the recording."""
    if recording := link.recording:
        start_ms = recording.start_ms(seed, duration_s)
        times_ms, values = recording.down.stretch(start_ms, 1000 * duration_s)
        stretch = Stretch(
            start_ms=start_ms,
            quantity=recording.down.quantity,
            times_ms=times_ms.round(3).tolist(),
            values=values.round(3).tolist(),
        )
        (folder / files.STRETCH).write_text(stretch.model_dump_json() + "\n")
