"""Settles a captured stream's codec and clock rate."""

import math
from statistics import median
from typing import NamedTuple

from .sdp import Mapped
from .streams import Capture, CapturedStream, Tally

CLOCK_RATES = range(1000, 192_001)  # four hours of the fastest still fit a timestamp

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


def coding_of(
    capture: Capture, stream: CapturedStream, given: Given, first_s: float = math.inf
) -> Coding:
    """Of the stream's first seconds, as a call may change its codec."""
    most = _coding_of_type(capture, stream, given, stream.main_type())
    if most.video:  # its other types are for repair
        return most
    coding = _coding_of_type(capture, stream, given, stream.main_type(first_s))
    others = frozenset(stream.sound_types()) - {coding.payload_type}
    return coding._replace(other_codecs=others)


def _coding_of_type(
    capture: Capture, stream: CapturedStream, given: Given, payload_type: int
) -> Coding:
    tally = stream.tallies[payload_type]
    look, timed = tally.look, _rate_by_times(tally)
    section = stream.section or capture.section_of(stream.key[0])
    mapped = (section and section.types.get(payload_type)) or _STATIC.get(payload_type)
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
    srtp = bool(section and section.secure) if look.random is None else look.random
    if look.size * _TICKS_PER_BYTE.get(codec or "", 0) == look.step > 0:
        srtp = False  # there is no room for a tag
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
    )


def _rate_by_times(tally: Tally) -> int | None:
    """The median ignores jumps of either clock."""
    slope = median(tally.slopes) if tally.slopes else 0
    return next((r for r in _USUAL_RATES if abs(slope / r - 1) < _RATE_TOLERANCE), None)
