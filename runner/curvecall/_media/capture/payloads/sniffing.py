"""What a stream's first payloads look like, for a capture whose signalling does not say."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from ...video import h264, vp8
from ..rtp import ticks_between
from ..sdp import Mapped
from . import amr, red

SAMPLE_PACKETS = 64

_LEAST_SAMPLES = 8
_MOST_INSIDE_RED = 3  # payload types: the media, FEC, and telephone events
_LEAST_SHARE = 0.9  # of the payloads, that must fit a codec
_BYTES_TESTED = 100  # of each payload
# Chi-squared with 255 degrees of freedom has that mean and twice that variance.
_MOST_CHI_SQUARED = 255 + 5 * math.sqrt(2 * 255)
# RFC 6716, section 3.1: the ticks of a frame, by its configuration.
_OPUS_TICKS = (480, 960, 1920, 2880) * 3 + (480, 960) * 2 + (120, 240, 480, 960) * 4


class Sample(NamedTuple):
    place: int
    timestamp: int
    payload: bytes


class Look(NamedTuple):
    fits: tuple[Mapped, ...]  # the codecs that the payloads could be in
    random: bool | None  # as encrypted bytes are; None if there are too few to tell
    step: int  # the most usual from one timestamp to the next, or 0
    size: int  # the most usual
    inside_red: tuple[int, ...]  # the payload types, if it could be plain RED; the largest first


_Pair = tuple[Sample, Sample]  # of packets that follow each other


def look_at(samples: Sequence[Sample]) -> Look:
    samples = sorted(each for each in samples if each.payload)
    pairs = [(one, other) for one, other in pairwise(samples) if other.place == one.place + 1]
    steps = Counter(step for pair in pairs if (step := _step(pair)) > 0)
    sizes = Counter(len(each.payload) for each in samples)
    enough = len(pairs) >= _LEAST_SAMPLES
    return Look(
        tuple(_fitting(pairs)) if enough else (),
        _is_random(samples) if enough else None,
        max(steps, key=steps.__getitem__, default=0),
        max(sizes, key=sizes.__getitem__, default=0),
        _inside_red(samples),
    )


def _inside_red(samples: Sequence[Sample]) -> tuple[int, ...]:
    sizes = Counter[int]()
    for sample in samples:
        if not (block := red.primary(sample.payload)) or len(sizes) > _MOST_INSIDE_RED:
            return ()
        sizes[block[0]] += len(block[1])
    return tuple(payload_type for payload_type, _ in sizes.most_common())


def _step(pair: _Pair) -> int:
    return ticks_between(pair[0].timestamp, pair[1].timestamp)


def _is_random(samples: Sequence[Sample]) -> bool:
    """Compressed media is nearly as even as a cipher's output, but its first bytes are not."""
    expected_firsts = 256 * (1 - (255 / 256) ** len(samples))
    if len({each.payload[0] for each in samples}) < 0.75 * expected_firsts:
        return False
    counts = Counter(b"".join(each.payload[:_BYTES_TESTED] for each in samples))
    squares = sum(count * count for count in counts.values())
    return 256 * squares / counts.total() - counts.total() < _MOST_CHI_SQUARED


def _fitting(pairs: Sequence[_Pair]) -> Iterator[Mapped]:
    def mostly(fits: Callable[[_Pair], object], share: float = _LEAST_SHARE) -> bool:
        misses = 0
        for pair in pairs:
            misses += not fits(pair)
            if misses > (1 - share) * len(pairs):
                return False
        return True

    for codec, rate in zip(amr.CODECS, (8000, 16_000), strict=True):
        for aligned in (False, True):
            if mostly(partial(_is_amr, codec, aligned)):
                yield Mapped(codec, rate, 1, False, "octet-align=1" * aligned)
    if mostly(_is_h264):
        yield Mapped("H264", 90_000, 1, True)
    if mostly(_is_vp8) and any(map(_step, pairs)):
        yield Mapped("VP8", 90_000, 1, True)
    if mostly(_is_opus) and mostly(lambda pair: _step(pair) == _opus_ticks(pair[0].payload), 0.2):
        yield Mapped("OPUS", 48_000, 2, False)


def _is_amr(codec: str, aligned: bool, pair: _Pair) -> bool:
    return amr.frames_in(pair[1].payload, codec, octet_aligned=aligned) is not None


def _is_h264(pair: _Pair) -> bool:
    payload = pair[1].payload
    usual = payload[0] in range(0x80) and payload[0] & h264.TYPE in h264.USUAL_TYPES
    return usual and (not _step(pair) or h264.AVC.starts_frame(payload))


def _is_vp8(pair: _Pair) -> bool:
    payload = pair[1].payload
    return not payload[0] & vp8.RESERVED and vp8.VP8.starts_frame(payload) == bool(_step(pair))


def _is_opus(pair: _Pair) -> bool:
    """A sender may pause after any packet."""
    return _step(pair) >= _opus_ticks(pair[0].payload) > 0 and not _step(pair) % _OPUS_TICKS[16]


def _opus_ticks(payload: bytes) -> int:
    frames = (1, 2, 2, int.from_bytes(payload[1:2]) & 0x3F)[payload[0] & 3]
    return frames * _OPUS_TICKS[payload[0] >> 3]
