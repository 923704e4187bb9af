"""Cuts a stretch out of a WAV file, without the packets that came too late."""

import struct
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .clip import Clip

_RATE_OFFSET = 24
_MOST_HEADER_BYTES = 68
_COLUMNS = 300  # of a waveform

Samples = NDArray[np.int16]  # a row for each moment, and a column for each channel


class Wav(NamedTuple):
    file: Path
    header: bytes
    rate: int
    channels: int

    def samples(self, start_s: float, seconds: float) -> Samples:
        first, count = round(start_s * self.rate), round(seconds * self.rate)
        offset = len(self.header) + 2 * self.channels * first
        found = np.fromfile(self.file, "<i2", count * self.channels, offset=offset)
        if not len(found):
            raise EOFError
        return found.reshape(-1, self.channels)


def open_wav(file: Path) -> Wav:
    """By hand: Python 3.11's wave module refuses the header for more than two channels."""
    with file.open("rb") as stream:
        start = stream.read(_MOST_HEADER_BYTES)
    header = start[: start.index(b"data") + 8]
    if not header.startswith(b"RIFF") or len(header) < _RATE_OFFSET + 20:
        raise ValueError
    rate, moment_bytes = struct.unpack_from("<I4xH", header, _RATE_OFFSET)
    if not rate or moment_bytes < 2:
        raise ValueError
    return Wav(file, header, rate, moment_bytes // 2)


def sound_clip(
    wav: Wav, start_s: float, seconds: float, silent: Iterable[tuple[float, float]] = ()
) -> Clip:
    """`silent` has the start and the end of each stretch that is left out, in the file's time."""
    samples, first = wav.samples(start_s, seconds), round(start_s * wav.rate)
    for ends_s in silent:
        begin, end = (max(round(each * wav.rate) - first, 0) for each in ends_s)
        samples[begin:end] = 0
    return clip_of(wav, samples)


def clip_of(wav: Wav, samples: Samples) -> Clip:
    """These samples, under that file's header."""
    header = bytearray(wav.header)
    struct.pack_into("<I", header, 4, len(header) - 8 + samples.nbytes)
    struct.pack_into("<I", header, len(header) - 4, samples.nbytes)
    return Clip("audio/wav", bytes(header) + samples.tobytes(), _waveform(samples))


def _waveform(samples: Samples) -> str:
    """A stroke from the lowest to the highest sample of each column, all at full scale."""
    columns = np.array_split(samples, min(_COLUMNS, len(samples)))
    return "".join(
        f"M{100 * (place + 0.5) / len(columns):.1f} {50 - int(each.max()) * 50 / 2**15:.0f}"
        f"V{50 - int(each.min()) * 50 / 2**15:.0f}"
        for place, each in enumerate(columns)
    )
