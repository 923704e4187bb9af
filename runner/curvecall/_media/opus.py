"""Opus (RFC 7587), which FFmpeg encodes before a call and decodes after it."""

import math
import struct
import subprocess
import zlib
from collections.abc import Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any

from .._common.errors import Failure
from .ffmpeg import Source

RATE = 48_000
BITS_PER_CHANNEL_S = 32_000

_STORED = struct.Struct(">IH")  # before each packet that the client stores: its tick and length
_FIRST_PAGE, _LAST_PAGE = 2, 4
_FULL_BAND_CONFIGS = {120: 28, 240: 29, 480: 30, 960: 31}  # by a frame's ticks: RFC 6716, 3.1
_MIRRORED = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


def framed(packet: bytes) -> bytes:
    """As the server reads it."""
    return len(packet).to_bytes(2) + packet


def encode(
    source: Source, samples: Path, channels: int, ptime_ms: float, ticks: int, out: Path
) -> int:
    """Returns the longest packet's length. The samples loop, so the encoder meets no seam."""
    joined, listing = out.with_suffix(".joined"), out.with_suffix(".listing")
    ogg = out.with_suffix(".ogg")
    sound = samples.read_bytes()
    with samples.open("ab") as file:
        for _ in range(2 * channels * ticks // len(sound)):
            file.write(sound)
        file.truncate(2 * channels * ticks)
    raw = ("-f", "s16le", "-ar", str(RATE), "-ac", str(channels), "-i", str(samples))
    encoder = ("-c:a", "libopus", "-application", "voip", "-frame_duration", f"{ptime_ms:g}")
    source.convert(*raw, *encoder, "-b:a", str(BITS_PER_CHANNEL_S * channels), str(ogg))
    samples.unlink()
    copy = ("-map", "0", "-c", "copy", "-f")
    source.convert("-i", str(ogg), *copy, "data", str(joined), *copy, "framecrc", str(listing))
    rows = [row for row in listing.read_text().splitlines() if not row.startswith("#")]
    lengths = [int(row.split(",")[4]) for row in rows][: math.ceil(ticks / RATE / ptime_ms * 1000)]
    with joined.open("rb") as packets, out.open("wb") as file:
        file.writelines(framed(packets.read(length)) for length in lengths)
    return max(lengths)


def decode_received(folder: Path, stream: Mapping[str, Any]) -> None:
    """Turns what the client stored of an Opus stream into received.opus and received.wav."""
    if stream["codec"] != "opus":
        return
    stored, ogg = folder / "received.packets", folder.resolve() / "received.opus"
    with ogg.open("xb") as file:
        file.writelines(_ogg_pages(dict(_read_stored(stored)), stream))
    stored.unlink()
    decoder = ("-c:a", "libopus", "-i", f"file:{ogg}", "-bitexact")
    command = ["ffmpeg", "-v", "error", "-nostdin", *decoder, f"file:{ogg.with_suffix('.wav')}"]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode:
        reason = done.stderr.strip().rpartition("\n")[2]
        raise Failure(f"FFmpeg cannot decode {ogg}: {reason}")


def _read_stored(path: Path) -> Iterator[tuple[int, bytes]]:
    with path.open("rb") as file:
        while header := file.read(_STORED.size):
            tick, length = _STORED.unpack(header)
            yield tick, file.read(length)


def _ogg_pages(packets: Mapping[int, bytes], stream: Mapping[str, Any]) -> Iterator[bytes]:
    """RFC 7845, with nothing skipped at the start, as RTP has no way to ask for that."""
    step, ticks = round(stream["ticks_per_unit"]), stream["ticks"]
    head = b"OpusHead" + struct.pack("<BBHIhB", 1, stream["channels"], 0, RATE, 0, 0)
    lost = _lost_packet(step)
    sound = (
        (packets.get(tick) or lost, min(tick + step, ticks), _LAST_PAGE * (tick + step >= ticks))
        for tick in range(0, ticks, step)
    )
    headers = [(head, 0, _FIRST_PAGE), (b"OpusTags" + bytes(8), 0, 0)]
    for number, (packet, end_tick, flags) in enumerate(chain(headers, sound)):
        lacing = bytes([255] * (len(packet) // 255) + [len(packet) % 255])
        before = b"OggS" + struct.pack("<BBqII", 0, flags, end_tick, 1, number)
        after = bytes([len(lacing)]) + lacing + packet
        yield before + _ogg_checksum(before + bytes(4) + after) + after


def _lost_packet(ticks: int) -> bytes:
    """Frames of no bytes, which the decoder conceals for as long as they would have lasted."""
    frame = min(ticks, max(_FULL_BAND_CONFIGS))
    return bytes([_FULL_BAND_CONFIGS[frame] << 3 | 3, ticks // frame])


def _ogg_checksum(page: bytes) -> bytes:
    """zlib's CRC with every bit order mirrored, and without its two inversions."""
    mirrored = zlib.crc32(page.translate(_MIRRORED), 0xFFFFFFFF) ^ 0xFFFFFFFF
    return mirrored.to_bytes(4).translate(_MIRRORED)
