"""How like the source the pictures are that a viewer would have seen, by FFmpeg's ssim filter."""

import hashlib
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING

from curvecall_analysis.format.files import PICTURE
from curvecall_analysis.format.records import FrameType, PictureRecord

from .._common.errors import Failure
from .._common.files import scratch_folder
from .._media.ffmpeg import LOCAL_FILES_ONLY, run_ffmpeg
from .._media.packet_file import FRAME_TYPES, MAIN_TYPE, read_packet_file
from .._media.prepared import Pictures, Prepared
from .._media.received import PlainPacket, received_packets
from .._media.video.coded import CodedVideo, WholeFrame

if TYPE_CHECKING:
    from curvecall_analysis.progress import ShownFrames


@dataclass
class SsimMeter:
    """For one medium. Frames are timed by their numbers, so that all count alike."""

    codec: CodedVideo
    medium: Prepared
    _known: dict[bytes, float] = field(default_factory=dict)  # most calls lose nothing
    _size: str = ""

    def score(self, shown_by_folder: Mapping[Path, "ShownFrames"], folder: Path) -> list[str]:
        if not (shown := shown_by_folder.get(folder)):
            return []
        try:
            ssim = self.measure(folder, shown.ticks)
        except Failure as error:
            return [f"there is no SSIM: {error}"]
        record = PictureRecord(ssim=ssim, shown_sha256=shown.sha256)
        (folder / PICTURE).write_text(record.model_dump_json(indent=2) + "\n")
        return []

    def measure(self, folder: Path, shown_ticks: Collection[int]) -> float:
        """The last shown frame stands in for any other, and black for those before the first."""
        numbers = {tick: n for n, tick in enumerate(sorted(f.tick for f in self._sent_frames()))}
        if not numbers:
            raise Failure("the stream has no key frame")
        whole = self.codec.whole_frames(received_packets(folder), self.medium.format.replay)
        arrived = (frame for frame in whole if frame.tick in numbers)
        wanted = numbers.keys() & set(shown_ticks)
        with scratch_folder() as scratch:
            seen, sent = scratch / "seen.ivf", scratch / "sent.ivf"
            decoded: list[int] = []

            def needed() -> Iterator[tuple[int, bytes]]:
                for frame in with_their_references(arrived, wanted):
                    decoded.append(numbers[frame.tick])
                    yield decoded[-1], frame.data

            self.codec.write_ivf(seen, needed(), 1)
            shown = sorted(set(decoded) & {numbers[tick] for tick in wanted})
            with seen.open("rb") as file:
                digest = hashlib.file_digest(file, "sha256").digest() + repr(shown).encode()
            if digest not in self._known:
                if pictures := self.medium.pictures:
                    pictures = _numbered(pictures, len(numbers))
                else:
                    frames = ((numbers[f.tick], f.data) for f in self._sent_frames())
                    self.codec.write_ivf(sent, frames, 1)
                    pictures = Pictures(_input(sent), 0, "null")
                self._size = self._size or _size_of(pictures)
                self._known[digest] = _compare(pictures, self._size, seen, decoded, shown)
        return self._known[digest]

    def _sent_frames(self) -> Iterator[WholeFrame]:
        file = next(iter(self.medium.packets.values())).file
        packets = (
            PlainPacket(seq, each.tick, each.marker, each.payload_type != MAIN_TYPE, payload)
            for seq, (each, payload) in enumerate(read_packet_file(file))
            if each.frame_type != FRAME_TYPES[FrameType.UNDECODABLE]
        )
        return self.codec.whole_frames(packets, self.medium.format.replay)


def ssim_of(
    codec: CodedVideo,
    frames: Sequence[WholeFrame],
    shown: Sequence[int],
    source: Pictures,
    count: int,
) -> float:
    """For frames whose ticks are their numbers among the source's first `count` pictures."""
    with scratch_folder() as scratch:
        seen, pictures = scratch / "seen.ivf", _numbered(source, count)
        codec.write_ivf(seen, ((each.tick, each.data) for each in frames), 1)
        return _compare(pictures, _size_of(pictures), seen, [each.tick for each in frames], shown)


def _numbered(pictures: Pictures, count: int) -> Pictures:
    return pictures._replace(filters=f"{pictures.filters},trim=end_frame={count},settb=1,setpts=N")


def with_their_references(frames: Iterable[WholeFrame], shown: set[int]) -> Iterator[WholeFrame]:
    """The shown frames, and before each, those that were late or began a refresh."""
    unshown: list[WholeFrame] = []
    for frame in frames:
        if frame.type == FrameType.KEY:
            unshown = []
        unshown.append(frame)
        if frame.tick in shown:
            yield from unshown
            unshown = []


def _input(ivf: Path) -> tuple[str, ...]:
    # A call may change its size of picture, and the filters must then go on.
    return ("-reinit_filter", "0", "-i", str(ivf))


def _size_of(pictures: Pictures) -> str:
    """Of the first, to which all are scaled."""
    graph = f"[0:{pictures.track}]{pictures.filters}"
    output = ("-filter_complex", graph, "-frames:v", "1", "-an", "-f", "framecrc", "-")
    listing = run_ffmpeg("measure SSIM", *LOCAL_FILES_ONLY, *pictures.input, *output)
    if not (found := re.search(r"#dimensions 0: (\d+)x(\d+)", listing)):
        raise Failure("FFmpeg decodes no picture of the stream")
    return f"{found[1]}:{found[2]}"


def _without(hidden: Sequence[int]) -> str:
    """A filter that drops the frames with these numbers."""
    runs = ([n for _, n in run] for _, run in groupby(enumerate(hidden), lambda p: p[1] - p[0]))
    tests = "+".join(f"between(t,{run[0]},{run[-1]})" for run in runs)
    return f"select='not({tests})'" if tests else "null"


def _compare(
    pictures: Pictures, size: str, seen: Path, decoded: Sequence[int], shown: Sequence[int]
) -> float:
    """Both hold frames' numbers. All of `decoded` are in the file `seen`."""
    inputs, first = [*LOCAL_FILES_ONLY, *pictures.input], next(iter(shown), None)
    alike = f"scale={size},format=yuv420p,setsar=1"
    graph = [f"[0:{pictures.track}]{pictures.filters},{alike}"]
    black = "[dark]trim=end_frame=1,drawbox=t=fill"
    if first is not None:
        inputs += ["-copyts", *_input(seen)]
        graph.append(f"[1:0]{_without(sorted(set(decoded) - set(shown)))},{alike}")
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
