"""Which of a capture's streams are replayed, and why the others are left out."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from curvecall_analysis.format.manifest import CaptureRecord

from ..._common.errors import BadInput
from ..conversion import Conversion
from .codecs import REPAIR, WITHOUT_MEDIA, Coding, Given, coding_of
from .rtp import ticks_between
from .streams import Capture, CapturedStream, snap_advice

_MOST_CHOSEN = 50
_MOST_NAMED = 6  # in a message
_LATEST_REPAIR_S = 1
_LEAST_UNKNOWN_S = 1  # of a stream in an unknown codec, to count as media


@dataclass(frozen=True)
class Chosen:
    stream: CapturedStream
    coding: Coding
    clock_rate: int


class Choice(NamedTuple):
    chosen: list[Chosen]
    left_out: list[str]  # a clause for each stream, or for the rest of many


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
    if stream.snapped:
        return f"capture {capture.path.name} {snap_advice(capture)}"
    if not coding.clock_rate:
        guess = next(iter(stream.tallies[coding.payload_type].look.fits), None)
        rate = f"{guess.clock_rate} if it is {guess.codec}, as it seems" if guess else "HZ"
        return (
            f"neither SDP nor the capture's times give the clock rate of payload type "
            f"{coding.payload_type}; after the file's path, write :{stream.name}:clock={rate}"
        )
    return None


def why_no_media(capture: Capture, stream: CapturedStream, coding: Coding) -> str | None:
    """For a stream that only serves others. It is replayed if the user names it."""
    tally = stream.tallies[coding.payload_type]
    if len(capture.streams) == 1:
        return None
    if stream.padded == stream.packets and (coding.srtp or tally.padding == tally.bytes):
        return "it is only padding, which probes for bandwidth"
    if coding.codec in WITHOUT_MEDIA:
        return f"it carries {'repairs' if coding.codec in REPAIR else 'no media'} ({coding.codec})"
    if coding.codec:
        return None
    beside = [each for each in capture.by_flow[stream.key[0]] if each.packets > stream.packets]
    if other := next((each for each in beside if _repeats_timestamps(stream, each)), None):
        return f"it has the timestamps of {other.name}, as repairs do"
    if beside and tally.time_s - tally.first_time_s < _LEAST_UNKNOWN_S and not stream.snapped:
        return "it is short, and its codec is not known"
    return None


def _repeats_timestamps(stream: CapturedStream, other: CapturedStream) -> bool:
    """Its timestamps are those that the other has at about the same time."""
    own, theirs = (each.tallies[each.main_type()] for each in (stream, other))
    if 2 * stream.packets >= other.packets or theirs.ticks <= 0:
        return False
    tick_s = (theirs.time_s - theirs.first_time_s) / theirs.ticks
    for timestamp, time_s in ((own.first_timestamp, own.first_time_s), (own.timestamp, own.time_s)):
        offset = ticks_between(theirs.first_timestamp, timestamp)
        lag_s = time_s - theirs.first_time_s - offset * tick_s
        if not 0 <= offset <= theirs.ticks or abs(lag_s) > _LATEST_REPAIR_S:
            return False
    return True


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
    capture: Capture, name: str | None, given: Given, duration_s: float = math.inf
) -> Choice:
    """One stream that cannot be replayed refuses no other."""
    chosen, left_out = [], {}
    for stream in streams_named(capture, name):
        coding = coding_of(capture, stream, given, duration_s)
        why = None if name else why_no_media(capture, stream, coding)
        if (why := why or obstacle(capture, stream, coding)) or not coding.clock_rate:
            left_out[stream] = why
        else:
            chosen.append(Chosen(stream, coding, coding.clock_rate))
    file = capture.path.name
    if not chosen:
        largest = max(left_out, key=lambda stream: stream.packets)
        start = f"no stream of {file} can be replayed. As for {largest.name}, "
        raise BadInput(f"{start if len(left_out) > 1 else ''}{left_out[largest]}")
    if len(chosen) > _MOST_CHOSEN:
        raise BadInput(
            f"capture {file} has {len(chosen):,} streams, and at most {_MOST_CHOSEN} are taken "
            f"at once; pick from `media list`, as in {capture.path}:{chosen[0].stream.name}"
        )
    clauses = [
        f"the stream {stream.name} ({stream.packets:,} packets) is left out, as {why}"
        for stream, why in left_out.items()
    ]
    if rest := list(left_out)[_MOST_NAMED:]:
        clauses[_MOST_NAMED:] = [f"{len(rest):,} more streams are left out, as `media list` shows"]
    if capture.strays and not name:
        clauses.append(f"packets too few to make a stream ({capture.strays:,}) are left out")
    return Choice(chosen, clauses)
