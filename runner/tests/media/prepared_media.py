"""Prepares media in the test's own process, and reads the packets that a sender would play."""

import io
import random
import struct
import subprocess
import tempfile
import wave
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from PIL import Image
from product import ffmpeg, need, samples

from curvecall._jvm.catalogue import Protection
from curvecall._media import ffmpeg as our_ffmpeg
from curvecall._media.formats import format_of
from curvecall._media.prepare import prepare_media
from curvecall._scoring import play_out
from curvecall_analysis.format.records import FrameType, Stream
from curvecall_analysis.format.settings import Settings

NONE = Protection(suite="none", curve="none", engine="none")


class Sent(NamedTuple):
    due_ns: int
    tick: int
    marker: int
    payload: bytes


def ecies(curve, engine="generic"):
    return Protection(suite="ecies", curve=curve, engine=engine)


def prepare_labelled(folder, *files, protections=(NONE,), **settings):
    settings = Settings(media=list(map(str, files)), **settings)
    return prepare_media(settings, protections, Path(tempfile.mkdtemp(dir=folder)))


def prepare(folder, *files, **settings):
    return list(prepare_labelled(folder, *files, **settings).values())


def lavfi(path, graph, *options):
    ffmpeg("-f", "lavfi", "-i", graph, *options, path)
    return path


def turned(path, source, matrix):
    """Writes the track's matrix, as FFmpeg's options for that differ between versions."""
    ffmpeg("-i", source, "-c", "copy", path)
    data = bytearray(path.read_bytes())
    start = data.rindex(b"tkhd") + 44
    for place, value in zip((0, 4, 12, 16), matrix, strict=True):
        data[start + place : start + place + 4] = round(value * 65536).to_bytes(4, signed=True)
    path.write_bytes(data)
    return path


def write_wav(path, data, rate=8000):
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, rate, 0, "NONE", ""))
        file.writeframes(data)
    return path


def speakers_file(path, layout, count):
    """Channel n is a tone of 100 (n + 1) Hz."""
    tones = "|".join(f"0.5*sin(2*PI*{100 * (n + 1)}*t)" for n in range(count))
    return lavfi(path, f"aevalsrc={tones}:c={layout}:s=8000:d=0.2", "-bitexact")


def thumbnail(file):
    """Of its first picture."""
    if file.suffix in (".avi", ".mp4"):
        file = io.BytesIO(ffmpeg("-i", file, "-frames", 1, "-c:v", "ppm", "-f", "image2pipe", "-"))
    return np.asarray(Image.open(file).convert("RGB").resize((32, 32)), int)


@contextmanager
def other_ffmpeg(env):
    """Under this PATH, and without what the usual FFmpeg has said about itself."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", env["PATH"])
        patch.setattr(our_ffmpeg, "_ask", cache(our_ffmpeg._ask.__wrapped__))
        yield


def likeness(one, other):
    return np.corrcoef(one, other)[0, 1]


def likeness_after_opus(heard, clip):
    """To the looped clip, allowing for libopus's look-ahead of 312 samples."""
    looped = np.resize(np.frombuffer(samples(clip), "<i2"), len(heard) - 312)
    return likeness(heard[312:], looped)


def said(medium):
    return "; ".join(medium.record.conversion)


def read_packet_file(file):
    data = file.read_bytes()
    records = data[8 : 8 + 31 * int.from_bytes(data[:8])]
    packets = []
    for due_ns, tick, marker, offset, length, *_ in struct.iter_unpack(">qqBqibB", records):
        assert 8 + len(records) <= offset <= offset + length <= len(data)
        packets.append(Sent(due_ns, tick, marker, data[offset : offset + length]))
    return packets


def types_sent(medium):
    """Each packet's payload type, and the name of its frame's type."""
    data = medium.packets[NONE].file.read_bytes()
    records = struct.iter_unpack(">29xbB", data[8 : 8 + 31 * int.from_bytes(data[:8])])
    return [(payload_type, list(FrameType)[number]) for payload_type, number in records]


def store(folder, stream, packets):
    """As a receiver does. Returns the file of packets."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "stream.json").write_text(stream.model_dump_json())
    records = (struct.pack(">qI??H", *head, len(data)) + data for *head, data in packets)
    (folder / "received.packets").write_bytes(b"".join(records))
    return folder / "received.packets"


def receive(medium, folder, lose=()):
    """Stores the packets in a shuffled order, but for those at these places."""
    wire, types = medium.format, types_sent(medium)
    packets = [
        (seq, tick % 2**32, marker, types[seq][0] >= 0, data)
        for seq, (_, tick, marker, data) in enumerate(sent(medium))
        if seq not in lose
    ]
    random.Random(1).shuffle(packets)
    payload_type = wire.replay.payload_type if wire.replay else 96
    stream = Stream(**dict(wire) | {"codec": wire.codec.lower(), "payload_type": payload_type})
    store(folder, stream, packets)
    return stream


def played(medium, folder, lose=()):
    """The playable file that a call would leave."""
    stream = receive(medium, folder, lose)
    assert play_out(folder) == []
    return folder / format_of(stream).playable_file


def pixels(mjpeg):
    """Those of each JPEG frame in the file."""
    start = b"\xff\xd8\xff"
    files = mjpeg.read_bytes().split(start)[1:]
    return [Image.open(io.BytesIO(start + each)).tobytes() for each in files]


def gstreamer(pipeline, data=b""):
    command = [need("gst-launch-1.0"), "--quiet", *pipeline.split()]
    return subprocess.run(command, input=data, capture_output=True, check=True).stdout


def framed(medium, payload_type, protection=NONE):
    """The packets, each after its length (RFC 4571)."""
    return b"".join(
        struct.pack(">HBBHII", 12 + len(data), 0x80, marker << 7 | payload_type, seq, tick, 1)
        + data
        for seq, (_, tick, marker, data) in enumerate(sent(medium, protection))
    )


def sent(medium, protection=NONE):
    return read_packet_file(medium.packets[protection].file)


def payloads(medium):
    return b"".join(packet.payload for packet in sent(medium))


def sound(medium):
    """Each channel's 16-bit samples."""
    if medium.record.codec == "l16":
        return np.frombuffer(payloads(medium), ">i2").reshape(-1, medium.format.channels).T
    wav = played(medium, medium.packets[NONE].file.with_name("played"))
    return np.frombuffer(samples(wav), "<i2").reshape(1, -1)


def frames(medium):
    """A file of the JPEG frames that a receiver would have."""
    return played(medium, medium.packets[NONE].file.with_name("played"))


def gstreamers_frames(medium, protection=NONE):
    """A file of the JPEG frames that GStreamer rebuilds from the packets."""
    file = medium.packets[protection].file.with_suffix(".mjpeg")
    caps = "application/x-rtp-stream,media=video,clock-rate=90000,encoding-name=JPEG"
    pipeline = f"fdsrc ! {caps} ! rtpstreamdepay ! rtpjpegdepay ! fdsink"
    file.write_bytes(gstreamer(pipeline, framed(medium, 26, protection)))
    return file
