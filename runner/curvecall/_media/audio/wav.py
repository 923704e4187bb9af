"""Writes received.wav from payloads of plain samples: G.711 or L16."""

import struct
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from curvecall_analysis.format.records import Stream

from ..._common.errors import Failure
from ..received import PlainPacket
from .channels import RFC_3551_ORDERS, WAV_SPEAKERS

_PCM, _EXTENSIBLE = 1, 0xFFFE
_PCM_GUID = bytes.fromhex("0100000000001000800000aa00389b71")
_RUN_BYTES = 1 << 16

Samples = NDArray[np.int16]


# A G.711 code is a sign, a 3-bit segment and a 4-bit step, sent with all bits (mu-law) or the even
# bits (A-law) inverted. It stands for the middle of its step.
def _mu_law(code: int) -> int:
    bits = code ^ 0xFF
    segment, step = bits >> 4 & 7, bits & 15
    magnitude = 4 * (((2 * step + 33) << segment) - 33)
    return -magnitude if bits & 0x80 else magnitude


def _a_law(code: int) -> int:
    bits = code ^ 0x55
    segment, step = bits >> 4 & 7, bits & 15
    magnitude = 8 * ((2 * step + 33) << (segment - 1) if segment else 2 * step + 1)
    return magnitude if bits & 0x80 else -magnitude


_SAMPLE_OF_CODE = {
    "pcmu": np.array([_mu_law(code) for code in range(256)], np.int16),
    "pcma": np.array([_a_law(code) for code in range(256)], np.int16),
}


def write_wav(file: Path, packets: Iterable[PlainPacket], stream: Stream, codec: str) -> None:
    """It has 16 bits, and is as long as the stream. Each packet keeps its time: loss is silence."""
    speakers = [WAV_SPEAKERS[name] for name in RFC_3551_ORDERS.get(stream.channels, [])]
    in_wav_order = np.argsort(speakers) if speakers else slice(None)
    header = _header(stream, sum(speakers))
    moment_bytes = 2 * stream.channels
    sample_bytes = 1 if codec in _SAMPLE_OF_CODE else 2
    with file.open("wb") as out:
        out.write(header)
        out.truncate(len(header) + moment_bytes * stream.ticks)
        for tick, run in _runs(packets, sample_bytes * stream.channels, stream.ticks):
            moments = _decoded(run, codec).reshape(-1, stream.channels)
            out.seek(len(header) + moment_bytes * tick)
            out.write(moments[:, in_wav_order].astype("<i2").tobytes())


def _decoded(run: bytearray, codec: str) -> Samples:
    if codec in _SAMPLE_OF_CODE:
        return _SAMPLE_OF_CODE[codec].take(np.frombuffer(run, np.uint8))
    return np.frombuffer(run, ">i2")


def _runs(
    packets: Iterable[PlainPacket], moment_bytes: int, ticks: int
) -> Iterator[tuple[int, bytearray]]:
    """Joins payloads that follow each other, as numpy is slow on one at a time."""
    start, end, run = 0, 0, bytearray()
    for _, tick, _, of_another_type, payload in packets:
        moments = len(payload) // moment_bytes
        if of_another_type or tick + moments > ticks:
            continue
        if tick != end or len(run) > _RUN_BYTES:
            yield start, run
            start, run = tick, bytearray()
        run += payload[: moments * moment_bytes]
        end = tick + moments
    yield start, run


def _header(stream: Stream, channel_mask: int) -> bytes:
    """By hand, as Python's wave module writes no channel mask."""
    if stream.channels < 1:
        raise Failure("the stream has no channels")
    rate, moment_bytes = stream.clock_rate, 2 * stream.channels
    data_bytes = moment_bytes * stream.ticks
    tag = _EXTENSIBLE if channel_mask else _PCM
    try:
        layout = struct.pack(
            "<HHIIHH", tag, stream.channels, rate, rate * moment_bytes, moment_bytes, 16
        )
        if channel_mask:
            layout += struct.pack("<HHI", 22, 16, channel_mask) + _PCM_GUID
        chunks = b"WAVEfmt " + struct.pack("<I", len(layout)) + layout
        chunks += b"data" + struct.pack("<I", data_bytes)
        return b"RIFF" + struct.pack("<I", len(chunks) + data_bytes) + chunks
    except struct.error:
        raise Failure("the stream is over a WAV file's 4 GB limit") from None
