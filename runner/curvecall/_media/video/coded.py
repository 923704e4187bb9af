"""What H.264 and VP8 share: frames that depend on earlier ones, between files and packets."""

import struct
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar, NamedTuple

from curvecall_analysis.format.files import RECEIVED_FILMS
from curvecall_analysis.format.records import STARTS, FrameType, Replay, Stream

from ..._common.errors import Failure
from ..._jvm.orders import MediaFormat
from ..conversion import begin_conversion
from ..ffmpeg import Source, Track, run_ffmpeg
from ..packet_file import FRAME_TYPES, MAIN_TYPE, Packet, looped, write_packet_file
from ..payload_format import Kind, Packetizer
from ..prepared import Prepared, Target
from ..received import PlainPacket
from .copying import COPY, Film, copy
from .encoding import Encoder, encode
from .timing import CLOCK_RATE

_DYNAMIC_TYPE = 96
_SMALLEST_PAYLOAD = 100  # a smaller one would be mostly headers
_IVF_FILE = struct.Struct("<4sHH4s4xII8x")  # its size of picture and count of frames may be 0
_IVF_FRAME = struct.Struct("<Iq")


class WholeFrame(NamedTuple):
    tick: int
    data: bytes
    type: FrameType
    follows_loss: bool


@dataclass(frozen=True, kw_only=True)
class CodedVideo(Packetizer):
    """The methods that read payloads take any bytes, and make what they can of them."""

    kind: ClassVar[Kind] = "video"
    fourcc: bytes
    encoder: Encoder

    @abstractmethod
    def packetize(self, frame: bytes, max_payload: int) -> Iterator[bytes]: ...

    @abstractmethod
    def depacketize(self, payloads: Sequence[bytes]) -> bytes: ...

    @abstractmethod
    def frame_type(self, payloads: Sequence[bytes]) -> FrameType: ...

    @abstractmethod
    def starts_frame(self, payload: bytes) -> bool: ...

    def refresh_frames(self, payloads: Sequence[bytes]) -> int:
        """For a REFRESH frame: how many reference frames later the whole picture is renewed."""
        return 0

    def with_headers(self, frames: Iterable[bytes], replay: Replay | None) -> Iterator[bytes]:
        """Adds to key frames what a decoder needs. Until that is known, frames are empty."""
        return iter(frames)

    def prepare(self, source: Source, track: Track, target: Target) -> Prepared:
        target.first_payload_that_fits([_SMALLEST_PAYLOAD], source.name)
        conversion = begin_conversion(source, track)
        copied = target.settings.video_codec == COPY
        if copied:
            film = copy(source, track, target, conversion)
        else:
            film = encode(source, track, self.encoder, target, conversion)
        wire = self.wire(CLOCK_RATE, 1, CLOCK_RATE / film.fps, target)
        if copied:
            replay = Replay(payload_type=_DYNAMIC_TYPE, video=True)
            wire = wire.model_copy(update={"replay": replay})

        def packet_file(max_payload: int) -> Path:
            payloads = target.folder / f"video.{max_payload}"
            packets = self._cut(film, wire, max_payload, payloads)
            if film.ticks < wire.ticks:
                packets = looped(list(packets), film.ticks, wire)
            return write_packet_file(Path(f"{payloads}.packets"), packets, payloads)

        packets = target.packets(packet_file)
        film.joined.unlink()
        record = self.record(wire, film.words, conversion)
        prepared = Prepared(packets, wire, record, tuple(conversion.warnings))
        return replace(prepared, pictures=film.pictures, bit_rate=film.bit_rate)

    def _cut(self, film: Film, wire: MediaFormat, max_payload: int, file: Path) -> Iterator[Packet]:
        with file.open("wb") as out:
            frames, typer = self.with_headers(film.frames(), None), FrameTyper(self)
            for tick, frame in zip(film.frame_ticks, frames, strict=False):
                if tick >= wire.ticks:
                    return
                payloads = list(self.packetize(frame, max_payload))
                frame_type = FRAME_TYPES[typer.next_type(payloads)]
                for number, payload in enumerate(payloads, 1):
                    span = out.tell(), out.write(payload)
                    last = number == len(payloads)
                    yield Packet(wire.ns_at(tick), tick, last, *span, MAIN_TYPE, frame_type)

    def whole_frames(
        self, packets: Iterable[PlainPacket], replay: Replay | None
    ) -> Iterator[WholeFrame]:
        """From the first key frame or refresh on. The packets are in order, with gaps."""
        waiting: list[WholeFrame] = []

        def datas() -> Iterator[bytes]:
            for tick, payloads, follows_loss in self._whole_runs(packets):
                waiting.append(WholeFrame(tick, b"", self.frame_type(payloads), follows_loss))
                yield self.depacketize(payloads)

        begun = False
        for data in self.with_headers(datas(), replay):
            frame = waiting.pop()
            begun |= frame.type in STARTS and bool(data)
            if begun and data:
                yield frame._replace(data=data)

    def _whole_runs(
        self, packets: Iterable[PlainPacket]
    ) -> Iterator[tuple[int, list[bytes], bool]]:
        run: list[PlainPacket] = []
        expected, gap, follows_loss = None, False, False
        for packet in packets:
            gap |= expected not in (None, packet.seq)
            expected = packet.seq + 1
            if packet.of_another_type or not packet.payload:
                continue
            if run and (gap or packet.tick != run[0].tick):
                # Not every sender marks a frame's end, but a gap could hide it.
                if not gap or (run[-1].marker and packet.tick != run[0].tick):
                    yield run[0].tick, [each.payload for each in run], follows_loss
                    follows_loss = False
                run = []
            if run or self.starts_frame(packet.payload):
                run.append(packet)
            follows_loss |= gap
            gap = False
        if run and run[-1].marker:
            yield run[0].tick, [each.payload for each in run], follows_loss

    def write_ivf(self, file: Path, frames: Iterable[tuple[int, bytes]], rate: int) -> int:
        """Each frame comes with its time, of which `rate` make a second. Returns their count."""
        count = 0
        with file.open("wb") as out:
            out.write(_IVF_FILE.pack(b"DKIF", 0, _IVF_FILE.size, self.fourcc, rate, 1))
            for time, data in frames:
                out.write(_IVF_FRAME.pack(len(data), time) + data)
                count += 1
        return count

    @property
    def playable_file(self) -> str:
        return RECEIVED_FILMS[self.name]

    def make_playable(self, packets: Iterable[PlainPacket], stream: Stream, folder: Path) -> None:
        """Writes the frames that can be decoded, so that a player freezes after a loss."""

        def decodable() -> Iterator[tuple[int, bytes]]:
            intact = False
            for frame in self.whole_frames(packets, stream.replay):
                intact = frame.type in STARTS or (intact and not frame.follows_loss)
                if intact:
                    yield frame.tick, frame.data

        self.write_film(decodable(), stream.clock_rate, folder)

    def write_film(self, frames: Iterable[tuple[int, bytes]], rate: int, folder: Path) -> None:
        """Takes what `write_ivf` does."""
        ivf, film = folder.resolve() / "received.ivf", folder.resolve() / self.playable_file
        try:
            if not self.write_ivf(ivf, frames, rate):
                raise Failure("no key frame arrived whole, with its headers")
            copying = ("-c", "copy", "-fflags", "+bitexact")
            run_ffmpeg(f"write {film.name}", "-i", f"file:{ivf}", *copying, f"file:{film}")
        finally:
            ivf.unlink(missing_ok=True)


class FrameTyper:
    """Goes through a stream's frames in order, and so also knows where each refresh ends."""

    def __init__(self, codec: CodedVideo) -> None:
        self._codec = codec
        self._frames_left = 0

    def next_type(self, payloads: Sequence[bytes]) -> FrameType:
        own = self._codec.frame_type(payloads)
        if own == FrameType.KEY:
            self._frames_left = 0
        elif self._frames_left and own in (FrameType.DELTA, FrameType.REFRESH):
            self._frames_left -= 1
            return FrameType.DELTA if self._frames_left else FrameType.REFRESHED
        elif own == FrameType.REFRESH:
            self._frames_left = self._codec.refresh_frames(payloads)
        return own
