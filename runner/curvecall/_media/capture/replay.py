"""Prepares the streams of a capture for calls. Their payloads go as they are."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import BinaryIO, NamedTuple

from curvecall_analysis.format.manifest import CaptureRecord
from curvecall_analysis.format.records import FrameType, Replay
from curvecall_analysis.format.settings import default_of, flag_of

from ..._common.errors import BadInput
from ..._jvm.orders import MediaFormat
from ..conversion import Conversion
from ..formats import format_of
from ..packet_file import FRAME_TYPES, MAIN_TYPE, Packet, looped, write_packet_file
from ..prepared import Prepared, Target
from ..video.coded import CodedVideo
from ..video.copying import COPY
from ..video.jpeg import JPEG
from . import rtp
from .codecs import Coding, Given, coding_of
from .frames import CapturedFrame, frame_types
from .playback import SRTP, UNKNOWN_CODEC
from .schedule import Timed, length_s, schedule
from .streams import Capture, CapturedStream, snap_advice

_MOST_CHOSEN = 50
_MOST_NAMED = 6  # in a message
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
class Chosen:
    stream: CapturedStream
    coding: Coding
    clock_rate: int


@dataclass(frozen=True)
class LoadedStream:
    capture: Capture
    chosen: Chosen
    sha256: str
    packets: list[_Kept]
    payloads: Path

    @property
    def name(self) -> str:
        return self.chosen.stream.name

    def prepare(self, target: Target) -> Prepared:
        stream, coding, rate = self.chosen.stream, self.chosen.coding, self.chosen.clock_rate
        plan = schedule([each.timed for each in self.packets], rate, coding.video)
        codec = coding.codec or f"{UNKNOWN_CODEC}{coding.payload_type}"
        wire = MediaFormat(
            codec=SRTP if coding.srtp else codec,
            clock_rate=rate,
            channels=coding.channels,
            ticks_per_unit=min(plan.unit, 2**31 - 1),
            ticks=max(1, round(target.settings.duration * rate)),
            replay=Replay(
                payload_type=coding.payload_type,
                video=coding.video,
                parameters="" if coding.srtp else coding.parameters,
            ),
        )
        clip = [
            Packet(
                *(wire.ns_at(due), tick, each.marker, each.offset, each.length),
                MAIN_TYPE if each.payload_type == coding.payload_type else each.payload_type,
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
        if changes_codec:
            conversion.warn(f"its codec changes during the call, and only {codec} can be played")
        lost = {p.tick for p in sent if p.frame_type == FRAME_TYPES[FrameType.UNDECODABLE]}
        if lost:
            conversion.warn(
                f"frames ({len(lost):,}) that come before a key frame or need a missing packet are "
                "sent, but count as neither shown nor frozen"
            )
        if plan.jumps:
            conversion.warn(f"jumps of its timestamps ({plan.jumps:,}) are closed")
        for name in _UNUSED_SETTINGS[coding.video]:
            if getattr(target.settings, name) not in (default_of(name), COPY):
                conversion.warn(f"{flag_of(name)} does not apply, as a capture goes as it is")
        unit = f"{wire.unit_ms:.3g} ms packets"
        if coding.video:
            unit = f"about {1000 / wire.unit_ms:.3g} frames a second"
        words = f"{'the sizes of an SRTP' if coding.srtp else 'a captured'} stream"
        record = format_of(wire).record(wire, f"{words}, {rate} Hz clock, {unit}", conversion)
        record = record.model_copy(
            update={
                "codec": codec.lower(),
                "capture": capture_record(stream, coding).model_copy(
                    update={"changes_codec": changes_codec}
                ),
            }
        )
        return Prepared(target.packets(lambda _: file), wire, record, tuple(conversion.warnings))

    def _frame_types(self, wire: MediaFormat) -> list[FrameType]:
        """One for each packet."""
        codec, main = format_of(wire), [each for each in self.packets if each.timed.is_main]
        types = [FrameType.INDEPENDENT if codec.kind == "audio" else FrameType.UNKNOWN] * len(main)
        if isinstance(codec, CodedVideo) or codec is JPEG:
            runs = [list(run) for _, run in groupby(main, lambda each: each.timed.timestamp)]
            found = frame_types(
                self._frames(runs), codec if isinstance(codec, CodedVideo) else None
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
                yield CapturedFrame(payloads, n > 0 and firsts[n] != lasts[n - 1], lacks_packets)


def capture_record(stream: CapturedStream, coding: Coding) -> CaptureRecord:
    counts = stream.numbering
    return CaptureRecord(
        ssrc=stream.ssrc,
        packets=stream.packets,
        missing=counts.missing,
        reordered=counts.reordered,
        duplicates=counts.duplicates,
        srtp=coding.srtp,
    )


def describe(capture: Capture, stream: CapturedStream, coding: Coding) -> Conversion:
    """How a replay differs from the capture."""
    conversion, record = Conversion(capture.path.name), capture_record(stream, coding)
    conversion.note(*coding.notes)
    if record.flaws_in_words:
        conversion.note(record.flaws_in_words)
    if others := stream.packets - stream.tallies[coding.payload_type].packets:
        conversion.note(f"packets of other payload types ({others:,}) keep their places")
    if coding.other_codecs:
        conversion.note(f"it also has sound in payload type {min(coding.other_codecs)}")
    if stream.has_extensions:
        conversion.note("its header extensions and lists of sources are left out")
    if coding.srtp:
        conversion.warn("it is already SRTP, so zeros are sent in its sizes, tags included")
    if capture.damage:
        conversion.warn(f"the file is {capture.damage}, so only what comes before that is used")
    return conversion


def obstacle(capture: Capture, stream: CapturedStream, coding: Coding) -> str | None:
    """Why the stream cannot be replayed."""
    entry = f"{capture.path.name}:{stream.name}"
    if stream.snapped:
        return f"capture {capture.path.name} {snap_advice(capture)}"
    if not coding.clock_rate:
        guess = next(iter(stream.tallies[coding.payload_type].look.fits), None)
        rate = f"{guess.clock_rate} if it is {guess.codec}, as it seems" if guess else "HZ"
        return (
            f"neither SDP nor the capture's times give the clock rate of payload type "
            f"{coding.payload_type}; write {entry}:clock={rate}"
        )
    return None


def streams_named(capture: Capture, name: str | None) -> list[CapturedStream]:
    """Without a name, all."""
    file, every = capture.path.name, list(capture.streams.values())
    streams = [each for each in every if name in (None, each.name)]
    if not streams:
        names = ", ".join(each.name for each in every[:_MOST_NAMED])
        more = ", and more that `media list` shows" * (len(every) > _MOST_NAMED)
        raise BadInput(f"capture {file} has no stream {name}; it has {names}{more}")
    return streams


def choose_streams(
    capture: Capture, name: str | None, given: Given, duration_s: float
) -> list[Chosen]:
    file, streams = capture.path.name, streams_named(capture, name)
    if len(streams) > _MOST_CHOSEN:
        raise BadInput(
            f"capture {file} has {len(streams):,} streams, and at most {_MOST_CHOSEN} are taken "
            f"at once; pick from `media list`, as in {file}:{streams[0].name}"
        )
    chosen = []
    for stream in streams:
        coding = coding_of(capture, stream, given, duration_s)
        if (why := obstacle(capture, stream, coding)) or not coding.clock_rate:
            raise BadInput(why)
        chosen.append(Chosen(stream, coding, coding.clock_rate))
    return chosen


def load_streams(
    capture: Capture, chosen: Sequence[Chosen], sha256: str, duration_s: float, folder: Path
) -> list[LoadedStream]:
    """Reads the capture again, for as much of these streams as a call sends."""
    loaded = {
        each.stream.key: LoadedStream(capture, each, sha256, [], folder / each.stream.name)
        for each in chosen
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
            kept.append(_keep(packet, place, time_s, main_types[key], own.coding, file))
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


def _keep(
    packet: bytes, place: int, time_s: float, main_type: int, coding: Coding, file: BinaryIO
) -> _Kept:
    _, marked_type, _, timestamp, _ = rtp.HEADER.unpack_from(packet)
    payload_type, header = marked_type & ~rtp.MARKER, rtp.header_length(packet)
    if coding.srtp:
        payload = bytes(len(packet[header:]))
    else:
        payload = packet[header : len(packet) - rtp.padding_length(packet, header)]
    is_main = payload_type == main_type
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
