"""What the runner must know of a payload format. formats.py registers them."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Literal

from curvecall_analysis.format.records import Stream

from .ffmpeg import Source, Track
from .prepared import Prepared, Target


@dataclass(frozen=True)
class PayloadFormat(ABC):
    kind: ClassVar[Literal["audio", "video"]]
    name: str  # RTP's name for the encoding, in lower case
    gst_decoder: str  # the GStreamer elements from its packets to raw sound or pictures

    @abstractmethod
    def prepare(self, source: Source, track: Track, target: Target) -> Prepared: ...

    @abstractmethod
    def sdp_attributes(self, stream: Stream) -> list[str]: ...

    def gst_caps(self, stream: Stream) -> str:
        return (
            f"application/x-rtp,media={self.kind},encoding-name={self.name.upper()},"
            f"clock-rate={stream.clock_rate},payload={stream.payload_type}"
        )

    def ptime_ms(self, stream: Stream) -> float | None:
        return None

    def make_playable(self, folder: Path, stream: Stream) -> None:
        """Only for a format that the client stores as received.packets."""
        return
