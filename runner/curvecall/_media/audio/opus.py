"""Opus (RFC 7587), which FFmpeg encodes before a call and decodes after it."""

import math
import struct
import zlib
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, count, islice
from pathlib import Path

from curvecall_analysis.format.files import RECEIVED_OPUS
from curvecall_analysis.format.records import Stream

from ..._jvm.orders import MediaFormat
from ..ffmpeg import Source, listed_packets, run_ffmpeg, split_into_packets
from ..packet_file import steady_packets, write_packet_file
from ..prepared import Target
from ..received import PlainPacket
from .codec import AudioCodec, loop_to_length

_RATE = 48_000
_BITS_PER_CHANNEL_S = 32_000
_FIRST_PAGE, _LAST_PAGE = 2, 4
_PAGE_HEADER_BYTES = 27  # of which the last is the count of lacing values
_FULL_BAND_CONFIGS = {120: 28, 240: 29, 480: 30, 960: 31}  # by a frame's ticks: RFC 6716, 3.1
_MIRRORED = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


class Opus(AudioCodec):
    ptimes_ms = (2.5, 5, 10, 20, 40, 60)
    ptimes_in_words = ", ".join(map(str, ptimes_ms))

    def packetize(self, source: Source, samples: Path, wire: MediaFormat, target: Target) -> Path:
        ogg, joined, listing = map(samples.with_suffix, (".ogg", ".joined", ".listing"))
        # Looping the packets instead would click, as each depends on those before it.
        loop_to_length(samples, 2 * wire.channels * wire.ticks)
        raw = ("-f", self.raw_format, "-ar", str(_RATE), "-ac", str(wire.channels))
        encoder = ("-c:a", "libopus", "-application", "voip", "-b:a", str(_bit_rate(wire)))
        ptime = ("-frame_duration", f"{wire.unit_ms:g}")
        source.ffmpeg(*raw, "-i", str(samples), *encoder, *ptime, str(ogg))
        samples.unlink()
        source.ffmpeg("-i", str(ogg), *split_into_packets(joined, listing, "-map", "0"))
        sent = islice(listed_packets(listing), math.ceil(wire.ticks / wire.ticks_per_unit))
        longest = max(each.length for each in sent)
        target.first_payload_that_fits([longest], f"{source.name} as opus")
        packets = steady_packets(wire, ([(p.offset, p.length)] for p in listed_packets(listing)))
        return write_packet_file(samples.with_suffix(".packets"), packets, joined)

    def gst_encoder(self, name: str, wire: MediaFormat, target: Target) -> tuple[str, int]:
        usual = round(_bit_rate(wire) * wire.unit_ms / 8000)
        longest = target.first_payload_that_fits([2 * usual], f"{name} as opus")
        return (
            f"opusenc audio-type=voice bitrate={_bit_rate(wire)} bitrate-type=constrained-vbr "
            f"frame-size={int(wire.unit_ms)} max-payload-size={longest} ! rtpopuspay"
        ), usual

    def sdp_attributes(self, stream: Stream) -> list[str]:
        """RFC 7587 always declares two channels, and says in a parameter whether both are used."""
        rtpmap, ptime = super().sdp_attributes(stream.model_copy(update={"channels": 2}))
        return [rtpmap, f"fmtp:{stream.payload_type} sprop-stereo={stream.channels - 1}", ptime]

    def make_playable(self, packets: Iterable[PlainPacket], stream: Stream, folder: Path) -> None:
        """Also writes received.opus."""
        ogg = folder.resolve() / RECEIVED_OPUS
        by_tick = {each.tick: each.payload for each in packets if not each.of_another_type}
        with ogg.open("wb") as file:
            file.writelines(_ogg_pages(by_tick, stream))
        _decode(ogg)


OPUS = Opus(
    name="opus",
    description=f"Opus at {_BITS_PER_CHANNEL_S // 1000} kb/s a channel",
    raw_format="s16le",
    clock_rate=_RATE,
    max_channels=2,
    gst_decoder="rtpopusdepay ! opusdec plc=true",
)


def decode_without(received: Path, stream: Stream, ticks: Iterable[int], wav: Path) -> None:
    """Decodes a file of `make_playable` as if the packets with these timestamps were lost too."""
    sound = islice(_packets_in(received.read_bytes()), 2, None)  # after the two headers
    packets = dict(zip(count(0, round(stream.ticks_per_unit)), sound, strict=False))
    packets |= dict.fromkeys(ticks, b"")
    (ogg := wav.with_suffix(".opus")).write_bytes(b"".join(_ogg_pages(packets, stream)))
    _decode(ogg)


def _decode(ogg: Path) -> None:
    decoder = ("-c:a", "libopus", "-i", f"file:{ogg}", "-bitexact")
    run_ffmpeg(f"decode {ogg}", *decoder, f"file:{ogg.with_suffix('.wav')}")


def _packets_in(ogg: bytes) -> Iterator[bytes]:
    """Of `_ogg_pages`, which gives each packet a page."""
    end = 0
    while (lacing := end + _PAGE_HEADER_BYTES) < len(ogg):
        start = lacing + ogg[lacing - 1]
        end = start + sum(ogg[lacing:start])
        yield ogg[start:end]


def _bit_rate(wire: MediaFormat) -> int:
    return _BITS_PER_CHANNEL_S * wire.channels


def _ogg_pages(packets: Mapping[int, bytes], stream: Stream) -> Iterator[bytes]:
    """An Ogg Opus file (RFC 7845). Its pre-skip is 0, as RTP does not carry the encoder's delay."""
    step, ticks = round(stream.ticks_per_unit), stream.ticks
    head = b"OpusHead" + struct.pack("<BBHIhB", 1, stream.channels, 0, _RATE, 0, 0)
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
    """A packet of empty frames. The decoder takes them as lost, and conceals the gap."""
    frame = min(ticks, max(_FULL_BAND_CONFIGS))
    return bytes([_FULL_BAND_CONFIGS[frame] << 3 | 3, ticks // frame])


def _ogg_checksum(page: bytes) -> bytes:
    """Ogg's CRC is zlib's with the bits in the opposite order, and without its two inversions."""
    mirrored = zlib.crc32(page.translate(_MIRRORED), 0xFFFFFFFF) ^ 0xFFFFFFFF
    return mirrored.to_bytes(4).translate(_MIRRORED)
