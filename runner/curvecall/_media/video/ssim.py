"""How like the source the pictures are that a viewer would have seen, by FFmpeg's ssim filter."""

import hashlib
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean

from curvecall_analysis.format.records import FrameType

from ..._common.errors import Failure
from ..._common.files import scratch_folder
from ..ffmpeg import LOCAL_FILES_ONLY, run_ffmpeg
from ..packet_file import FRAME_TYPES, MAIN_TYPE, read_packet_file
from ..prepared import Pictures, Prepared
from ..received import PlainPacket, received_packets
from .coded import CodedVideo, WholeFrame


@dataclass
class SsimMeter:
    """For one medium. Frames are timed by their numbers, so that all count alike."""

    codec: CodedVideo
    medium: Prepared
    _known: dict[bytes, float] = field(default_factory=dict)  # most calls lose nothing

    def measure(self, folder: Path, shown_ticks: Collection[int]) -> float:
        """The last shown frame stands in for any other, and black for those before the first."""
        numbers = {tick: n for n, tick in enumerate(sorted(f.tick for f in self._sent_frames()))}
        if not numbers:
            raise Failure("the stream has no key frame")
        arrived = self.codec.whole_frames(received_packets(folder), self.medium.format.replay)
        wanted = numbers.keys() & set(shown_ticks)
        first = min(map(numbers.__getitem__, wanted), default=None)
        with scratch_folder() as scratch:
            seen, sent = scratch / "seen.ivf", scratch / "sent.ivf"
            shown = ((numbers[f.tick], f.data) for f in arrived if f.tick in wanted)
            if not self.codec.write_ivf(seen, shown, 1):
                first = None
            with seen.open("rb") as file:
                digest = hashlib.file_digest(file, "sha256").digest()
            if digest not in self._known:
                if pictures := self.medium.pictures:
                    numbered = f"{pictures.filters},trim=end_frame={len(numbers)},settb=1,setpts=N"
                    pictures = pictures._replace(filters=numbered)
                else:
                    frames = ((numbers[f.tick], f.data) for f in self._sent_frames())
                    self.codec.write_ivf(sent, frames, 1)
                    pictures = Pictures(_input(sent), 0, "scale=eval=init")
                self._known[digest] = _compare(pictures, seen, first)
        return self._known[digest]

    def _sent_frames(self) -> Iterator[WholeFrame]:
        file = next(iter(self.medium.packets.values())).file
        packets = (
            PlainPacket(seq, each.tick, each.marker, each.payload_type != MAIN_TYPE, payload)
            for seq, (each, payload) in enumerate(read_packet_file(file))
            if each.frame_type != FRAME_TYPES[FrameType.UNDECODABLE]
        )
        return self.codec.whole_frames(packets, self.medium.format.replay)


def _input(ivf: Path) -> tuple[str, ...]:
    # A call may change its size of picture, and the filters must then go on.
    return ("-reinit_filter", "0", "-i", str(ivf))


def _compare(pictures: Pictures, seen: Path, first: int | None) -> float:
    inputs = [*LOCAL_FILES_ONLY, *pictures.input]
    graph = [f"[0:{pictures.track}]{pictures.filters},format=yuv420p,setsar=1"]
    black = "[dark]trim=end_frame=1,drawbox=t=fill"
    if first is not None:
        inputs += _input(seen)
        graph.append(f"[1:0]scale=eval=init,format=yuv420p,setsar=1,setpts=PTS-STARTPTS+{first}/TB")
    if first == 0:
        graph = [f"{graph[0]}[sent]", f"{graph[1]}[seen]"]
    elif first is None:
        graph = [f"{graph[0]},split[sent][dark]", f"{black}[seen]"]
    else:
        graph = [f"{graph[0]},split[sent][dark]", f"{graph[1]}[late]", f"{black}[black]"]
        graph.append("[black][late]interleave[seen]")
    graph.append("[sent][seen]ssim=stats_file=-")
    output = ("-filter_complex", ";".join(graph), "-an", "-f", "null", "-")
    scores = re.findall(r" All:(\S+)", run_ffmpeg("measure SSIM", *inputs, *output))
    if not scores:
        raise Failure("FFmpeg decodes no picture of the stream")
    return fmean(map(float, scores))
