"""Settles a captured stream's codec and clock rate."""

from __future__ import annotations

import math
from collections import Counter
from typing import TYPE_CHECKING, NamedTuple

from .sdp import Mapped

if TYPE_CHECKING:  # every run needs the names here, but only a capture needs dpkt
    from .payloads.sniffing import Look
    from .streams import Capture, CapturedStream, Tally

CLOCK_RATES = range(1000, 192_001)  # four hours of the fastest still fit a timestamp
REPAIR = ("RTX", "ULPFEC", "FLEXFEC", "FLEXFEC-03", "X-ULPFECUC", "PARITYFEC")
WITHOUT_MEDIA = ("CN", "TELEPHONE-EVENT", "TONE", *REPAIR)
RED = "RED"

_USUAL_RATES = (8000, 11_025, 12_000, 16_000, 22_050, 24_000, 32_000, 44_100, 48_000, 90_000)
_RATE_TOLERANCE = 0.04  # under half of the least distance between those
_VIDEO_RATE = 90_000


def _audio(codec: str, clock_rate: int = 8000, channels: int = 1) -> Mapped:
    return Mapped(codec, clock_rate, channels, False)


def _video(codec: str) -> Mapped:
    return Mapped(codec, _VIDEO_RATE, 1, True)


# RFC 3551, tables 4 and 5.
_STATIC = {
    **{n: _audio(c) for n, c in {0: "PCMU", 3: "GSM", 4: "G723", 5: "DVI4", 7: "LPC"}.items()},
    **{n: _audio(c) for n, c in {8: "PCMA", 9: "G722", 12: "QCELP", 13: "CN"}.items()},
    **{15: _audio("G728"), 18: _audio("G729"), 14: _audio("MPA", 90_000)},
    **{6: _audio("DVI4", 16_000), 16: _audio("DVI4", 11_025), 17: _audio("DVI4", 22_050)},
    **{10: _audio("L16", 44_100, 2), 11: _audio("L16", 44_100)},
    **{n: _video(c) for n, c in {25: "CELB", 26: "JPEG", 28: "NV", 31: "H261"}.items()},
    **{n: _video(c) for n, c in {32: "MPV", 33: "MP2T", 34: "H263"}.items()},
}
# Those that have only one clock rate.
_BY_NAME = {
    each.codec: each
    for each in (
        *(each for each in _STATIC.values() if each.codec not in ("L16", "DVI4")),
        *map(_video, ("H264", "H265", "VP8", "VP9", "AV1")),
        *(_audio("AMR"), _audio("AMR-WB", 16_000), _audio("ILBC"), _audio("OPUS", 48_000, 2)),
    )
}
_ILBC_20_MS_BYTES = 38  # RFC 3952, section 2
_TICKS_PER_BYTE = {"PCMU": 1, "PCMA": 1, "G722": 1, "G729": 8}


class Given(NamedTuple):
    """What the user says of a stream."""

    codec: str | None = None
    clock_rate: int | None = None


class Coding(NamedTuple):
    payload_type: int
    codec: str | None
    clock_rate: int | None
    channels: int
    video: bool
    parameters: str
    srtp: bool
    notes: tuple[str, ...]  # on what was inferred
    other_codecs: frozenset[int] = frozenset()  # their payload types
    inside_red: int | None = None  # the video's own payload type, if RED only wraps it

    @property
    def sent_type(self) -> int:
        return self.payload_type if self.inside_red is None else self.inside_red


def coding_of(
    capture: Capture, stream: CapturedStream, given: Given, first_s: float = math.inf
) -> Coding:
    """Of the stream's first seconds, as a call may change its codec."""
    declared = {n: _declared(capture, stream, n) for n in stream.tallies}
    aside = {n for n, each in declared.items() if each and each.codec in WITHOUT_MEDIA}
    most = _coding_of_type(capture, stream, given, stream.main_type(aside))
    if most.video:  # its other types are for repair
        return most
    first = stream.main_type(aside, first_s)
    coding = most if first == most.payload_type else _coding_of_type(capture, stream, given, first)
    others = frozenset(stream.sound_types(aside)) - {coding.payload_type}
    return coding._replace(other_codecs=others)


def _declared(capture: Capture, stream: CapturedStream, payload_type: int) -> Mapped | None:
    """By SDP or RFC 3551. A name that we do not know, on a static type, is another spelling."""
    section = stream.section or capture.section_of(stream.key[0])
    mapped, static = section and section.types.get(payload_type), _STATIC.get(payload_type)
    if mapped and static and mapped.codec not in (*_BY_NAME, "L16", "DVI4", RED, *WITHOUT_MEDIA):
        is_alike = (mapped.clock_rate, mapped.video) == (static.clock_rate, static.video)
        return static if is_alike else mapped
    return mapped or static or None


def _is_srtp(capture: Capture, stream: CapturedStream, look: Look, codec: str | None) -> bool:
    """SDP decides, unless the packets rule it out, as those of a decrypted capture do."""
    section = stream.section or capture.section_of(stream.key[0])
    has_no_tag = look.size * _TICKS_PER_BYTE.get(codec or "", 0) == look.step > 0
    if has_no_tag or look.fits or (codec == RED and look.inside_red and look.random is False):
        return False
    if section and section.secure is not None and stream.key[0] not in capture.with_zrtp:
        return section.secure
    return bool(look.random)


def _coding_of_type(
    capture: Capture, stream: CapturedStream, given: Given, payload_type: int
) -> Coding:
    tally = stream.tallies[payload_type]
    look, timed = tally.look, _rate_by_times(tally)
    mapped = _declared(capture, stream, payload_type)
    if mapped and mapped.codec == "G722":  # many senders declare its sample rate by mistake
        mapped = _STATIC[9] if timed != mapped.clock_rate else mapped
    notes, rate = [], given.clock_rate or timed
    if mapped and mapped.clock_rate not in CLOCK_RATES:
        mapped = None
    if not mapped and (elsewhere := capture.signalling.only_meaning(payload_type)):
        plausible = elsewhere.clock_rate in CLOCK_RATES and rate in (None, elsewhere.clock_rate)
        mapped = elsewhere if plausible else None

    if given.codec and (not mapped or mapped.codec != given.codec):
        fitting = next((each for each in look.fits if each.codec == given.codec), None)
        mapped = fitting or _BY_NAME.get(given.codec)
    if mapped:
        rate = given.clock_rate or mapped.clock_rate
    else:
        fits = [each for each in look.fits if rate in (None, each.clock_rate)]
        if fits and not given.codec:
            mapped = fits[0]
            notes.append(f"taken for {mapped.codec} by the look of its payloads")
        elif look.fits and not given.clock_rate and not given.codec and not look.random:
            rate = None  # the payloads and the times disagree
        if rate and not given.clock_rate:
            notes.append(f"its clock rate of {rate} Hz is from the capture's times")

    codec = given.codec or (mapped.codec if mapped else None)
    if mapped and codec == "ILBC" and "mode=" not in mapped.parameters:
        mode = 20 if look.size % _ILBC_20_MS_BYTES == 0 else 30
        mapped = mapped._replace(parameters=f"mode={mode}")
    srtp, inside_red = _is_srtp(capture, stream, look, codec), None
    if mapped and codec == RED and not srtp:
        types = {n: _declared(capture, stream, n) for n in look.inside_red}
        media = {n: own for n, own in types.items() if own and own.codec not in WITHOUT_MEDIA}
        if mapped.video and media:
            inside_red, mapped = next(iter(media.items()))
            codec = mapped.codec
            notes.append("RED's header of one byte is left out")
        elif media:  # the copies in it are part of what the call costs
            mapped = mapped._replace(parameters=f"primary={next(iter(media.values())).codec}")
    mapped = mapped or Mapped("", 0, 1, rate == _VIDEO_RATE)
    return Coding(
        payload_type,
        codec,
        rate,
        mapped.channels,
        mapped.video,
        mapped.parameters,
        srtp,
        tuple(notes),
        inside_red=inside_red,
    )


def clock_rate_of(payload_type: int, ticks_per_s: float) -> int | None:
    """Of a stream without a description."""
    mapped = _STATIC.get(payload_type)
    return mapped.clock_rate if mapped else _usual_rate(ticks_per_s)


def _usual_rate(ticks_per_s: float) -> int | None:
    return next((r for r in _USUAL_RATES if abs(ticks_per_s / r - 1) < _RATE_TOLERANCE), None)


def _rate_by_times(tally: Tally) -> int | None:
    """The most usual ignores jumps of either clock."""
    rates = Counter(filter(None, map(_usual_rate, tally.slopes)))
    rate, count = rates.most_common(1)[0] if rates else (None, 0)
    return rate if 2 * count >= len(tally.slopes) else None
