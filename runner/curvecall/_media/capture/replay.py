"""Prepares the streams of a capture for calls. Their payloads go as they are."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import BinaryIO, NamedTuple

from curvecall_analysis.format.records import FrameType, Replay
from curvecall_analysis.format.settings import default_of, flag_of

from ..._jvm.orders import MediaFormat
from ..formats import format_of
from ..packet_file import FRAME_TYPES, MAIN_TYPE, Packet, looped, write_packet_file
from ..prepared import Prepared, Target
from ..video.coded import CodedVideo
from ..video.copying import COPY
from ..video.jpeg import JPEG
from . import rtp
from .choosing import Choice, Chosen, capture_record, describe
from .codecs import Coding
from .payloads import red
from .payloads.frames import CapturedFrame, coded_frame_types, jpeg_frame_types
from .playback import SRTP, UNKNOWN_CODEC
from .schedule import Timed, is_paced, length_s, schedule
from .streams import Capture

_SPARE_S = 2  # beyond the call's length, for packets that were captured out of order
_CHECK_EVERY = 256
_FIRST_DYNAMIC_TYPE = 96
_UNUSED_SETTINGS = {False: ("codec", "ptime"), True: ("video_codec",)}


class _Kept(NamedTuple):
    place: int
    timed: Timed
    marker: bool
    payload_type: int
    offset: int
    length: int


@dataclass(frozen=True)
class LoadedStream:
    capture: Capture
    chosen: Chosen
    sha256: str
    packets: list[_Kept]
    payloads: Path
    left_out: Sequence[str]  # of the capture's other streams; only the first says it

    @property
    def name(self) -> str:
        return self.chosen.stream.name

    def prepare(self, target: Target) -> Prepared:
        stream, coding, rate = self.chosen.stream, self.chosen.coding, self.chosen.clock_rate
        paced = is_paced(stream.tallies[coding.payload_type], rate)
        plan = schedule([each.timed for each in self.packets], rate, coding.video, paced)
        codec = coding.codec or f"{UNKNOWN_CODEC}{coding.payload_type}"
        wire = MediaFormat(
            codec=SRTP if coding.srtp else codec,
            clock_rate=rate,
            channels=coding.channels,
            ticks_per_unit=min(plan.unit, 2**31 - 1),
            ticks=max(1, round(target.settings.duration * rate)),
            replay=Replay(
                payload_type=coding.sent_type,
                video=coding.video,
                parameters="" if coding.srtp else coding.parameters,
            ),
        )
        clip = [
            Packet(
                *(wire.ns_at(due), tick, each.marker, each.offset, each.length),
                MAIN_TYPE if each.payload_type == coding.sent_type else each.payload_type,
                FRAME_TYPES[frame_type],
            )
            for each, tick, due, frame_type in zip(
                self.packets, plan.timestamps, plan.dues, self._frame_types(wire), strict=True
            )
        ]
        target = replace(target, replayed=wire)
        sent = list(looped(clip, max(plan.length, wire.ticks), wire))  # the first lap
        longest = max(each.length for each in sent)
        what = f"{self.capture.path.name}:{self.name}, with payloads of up to {longest} bytes,"
        target.first_payload_that_fits([longest], what)
        payloads = shutil.copyfile(self.payloads, target.folder / "payloads")
        file = write_packet_file(
            target.folder / "packets", looped(clip, plan.length, wire), payloads
        )

        changes_codec = any(each.payload_type in coding.other_codecs for each in sent)
        conversion = describe(self.capture, stream, coding)
        conversion.sha256 = self.sha256
        for clause in self.left_out:
            conversion.warn(clause)
        if changes_codec:
            conversion.warn(f"its codec changes during the call, and only {codec} can be played")
        lost = {p.tick for p in sent if p.frame_type == FRAME_TYPES[FrameType.UNDECODABLE]}
        if lost:
            conversion.warn(
                f"frames ({len(lost):,}) of which the capture gives no picture are "
                "sent, but count as neither shown nor frozen"
            )
        if plan.jumps:
            conversion.warn(f"jumps of its timestamps ({plan.jumps:,}) follow the capture's clock")
        for name in _UNUSED_SETTINGS[coding.video]:
            if getattr(target.settings, name) not in (default_of(name), COPY):
                conversion.warn(f"{flag_of(name)} does not apply, as a capture goes as it is")
        unit = f"{wire.unit_ms:.3g} ms packets"
        if coding.video:
            unit = f"about {1000 / wire.unit_ms:.3g} frames a second"
        words = f"{'the sizes of an SRTP' if coding.srtp else 'a captured'} stream"
        record = format_of(wire).record(wire, f"{words}, {rate} Hz clock, {unit}", conversion)
        counts = capture_record(stream, coding).model_copy(update={"changes_codec": changes_codec})
        record = record.model_copy(update={"codec": codec.lower(), "capture": counts})
        return Prepared(target.packets(lambda _: file), wire, record, tuple(conversion.warnings))

    def _frame_types(self, wire: MediaFormat) -> list[FrameType]:
        """One for each packet."""
        codec, main = format_of(wire), [each for each in self.packets if each.timed.is_main]
        types = [FrameType.INDEPENDENT if codec.kind == "audio" else FrameType.UNKNOWN] * len(main)
        if isinstance(codec, CodedVideo) or codec is JPEG:
            runs = [list(run) for _, run in groupby(main, lambda each: each.timed.timestamp)]
            frames = self._frames(runs)
            found = (
                coded_frame_types(frames, codec)
                if isinstance(codec, CodedVideo)
                else jpeg_frame_types(frames)
            )
            types = [own for run, own in zip(runs, found, strict=True) for _ in run]
        in_turn = iter(types)
        return [next(in_turn) if each.timed.is_main else FrameType.SIDE for each in self.packets]

    def _frames(self, runs: list[list[_Kept]]) -> Iterator[CapturedFrame]:
        missing_before = {each.place: each.place - n for n, each in enumerate(self.packets)}
        firsts, lasts = ([missing_before[run[end].place] for run in runs] for end in (0, -1))
        with self.payloads.open("rb") as file:
            for n, run in enumerate(runs):
                is_followed = n + 1 < len(runs) and firsts[n + 1] == lasts[n]
                lacks_packets = firsts[n] != lasts[n] or not (run[-1].marker or is_followed)
                payloads = [_payload(file, each) for each in run]
                follows_gap = n > 0 and firsts[n] != lasts[n - 1]
                yield CapturedFrame(payloads, follows_gap, lacks_packets, run[-1].marker)


def load_streams(
    capture: Capture, choice: Choice, sha256: str, duration_s: float, folder: Path
) -> list[LoadedStream]:
    """Reads the capture again, for as much of these streams as a call sends."""
    loaded = {
        each.stream.key: LoadedStream(
            capture, each, sha256, [], folder / each.stream.name, () if n else choice.left_out
        )
        for n, each in enumerate(choice.chosen)
    }
    main_types = {key: each.chosen.coding.payload_type for key, each in loaded.items()}
    with ExitStack() as opened:
        files = {
            key: opened.enter_context(each.payloads.open("wb")) for key, each in loaded.items()
        }
        for so_far, place, time_s, packet in Capture(capture.path).read():
            if not (file := files.get(key := so_far.key)):
                continue
            own, kept = loaded[key].chosen, loaded[key].packets
            kept.append(_keep(packet, place, time_s, own.coding, file))
            tally = None if len(kept) % _CHECK_EVERY else so_far.tallies.get(main_types[key])
            if len(kept) == own.stream.packets or (
                tally and length_s(tally, own.clock_rate, own.coding.video) > duration_s + _SPARE_S
            ):
                del files[key]
                if not files:
                    break
    for each in loaded.values():
        each.packets.sort()
    return list(loaded.values())


def _keep(packet: bytes, place: int, time_s: float, coding: Coding, file: BinaryIO) -> _Kept:
    _, marked_type, _, timestamp, _ = rtp.HEADER.unpack_from(packet)
    payload_type, header = marked_type & ~rtp.MARKER, rtp.header_length(packet)
    if coding.srtp:
        payload = bytes(len(packet[header:]))
    else:
        payload = packet[header : len(packet) - rtp.padding_length(packet, header)]
    if coding.inside_red is not None and payload_type == coding.payload_type:
        payload_type, payload = red.primary(payload) or (payload_type, payload)
    is_main = payload_type == coding.sent_type
    is_event = (
        len(payload) == rtp.EVENT_BYTES
        and payload_type >= _FIRST_DYNAMIC_TYPE
        and (not is_main or coding.codec == "TELEPHONE-EVENT")
    )
    event_ticks = int.from_bytes(payload[2:]) if is_event else 0
    timed = Timed(timestamp, time_s, is_main and bool(payload), event_ticks)
    return _Kept(
        place, timed, marked_type >= rtp.MARKER, payload_type, file.tell(), file.write(payload)
    )


def _payload(file: BinaryIO, kept: _Kept) -> bytes:
    file.seek(kept.offset)
    return file.read(kept.length)
