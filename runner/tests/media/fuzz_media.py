"""What must hold for any capture and any payloads. scripts/fuzz runs it under atheris."""

import io
import sys
import tempfile
from contextlib import nullcontext
from itertools import pairwise
from pathlib import Path

from media import made_captures as made
from PIL import Image

if __name__ == "__main__":
    import atheris

with atheris.instrument_imports(["curvecall", "dpkt"]) if __name__ == "__main__" else nullcontext():
    from curvecall._common.errors import BadInput
    from curvecall._media.capture.choosing import choose_streams
    from curvecall._media.capture.codecs import Given
    from curvecall._media.capture.payloads import amr
    from curvecall._media.capture.payloads.frames import (
        CapturedFrame,
        coded_frame_types,
        jpeg_frame_types,
    )
    from curvecall._media.capture.payloads.sniffing import Sample, look_at
    from curvecall._media.capture.replay import load_streams
    from curvecall._media.capture.schedule import schedule
    from curvecall._media.capture.streams import survey
    from curvecall._media.received import PlainPacket
    from curvecall._media.video.h264 import AVC
    from curvecall._media.video.jpeg_frames import jpeg_files
    from curvecall._media.video.vp8 import VP8


def check_capture(data):
    """Returns whether it was taken."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "call.pcap")
        file.write_bytes(data)
        try:
            capture = survey(file)
            chosen = choose_streams(capture, None, Given(clock_rate=8000), 5)
        except BadInput as error:
            refusal = str(error)
        else:
            for each in load_streams(capture, chosen, "", 5, Path(folder)):
                assert len({packet.place for packet in each.packets}) == len(each.packets) > 0
                times = [packet.timed for packet in each.packets]
                plan = schedule(times, 8000, each.chosen.coding.video, paced=True)
                assert plan.dues[0] == 0 < plan.unit <= plan.length
                assert all(earlier <= later for earlier, later in pairwise(plan.dues))
            return True
    assert len(refusal.splitlines()) == 1
    return False


def check_payloads(data):
    payloads = made.unframed(data)
    packets = [PlainPacket(n, n // 3, n % 3 == 2, False, each) for n, each in enumerate(payloads)]
    for codec in (AVC, VP8):
        assert all(frame.data for frame in codec.whole_frames(packets, None))
    frames = [CapturedFrame([each], False, False, True) for each in payloads if each]
    for types in (jpeg_frame_types(frames), coded_frame_types(frames, AVC)):
        assert len(list(types)) == len(frames)
    look_at([Sample(n, 960 * (n // 2), each) for n, each in enumerate(payloads)])
    for payload in payloads:
        if frames := amr.frames_in(payload, "AMR", octet_aligned=False):
            assert amr.frames_in(amr.octet_aligned(frames), "AMR", octet_aligned=True) == frames
    return True


def check_jpeg_packets(data):
    """Each payload follows a byte for its tick, and one for its marker."""
    records = (each for each in made.unframed(data) if len(each) >= 2)
    packets = [PlainPacket(n, r[0], bool(r[1]), False, r[2:]) for n, r in enumerate(records)]
    files = [file for _, file in jpeg_files(packets)]
    for file in files:
        with Image.open(io.BytesIO(file), formats=["JPEG"]) as picture:
            assert picture.width * picture.height > 0
            assert [len(table) for table in picture.quantization.values()] == [64, 64]
        assert file.endswith(b"\xff\xd9")
    return bool(files)


def capture_seeds():
    sdp = "m=video 6000 RTP/AVP 96\na=rtpmap:96 H264/90000\na=fmtp:96 sprop-parameter-sets=Zw=="
    call = [(9, made.ip(made.udp(made.invite(sdp), (5060, 5060))))]
    call += made.timed(made.rtp(n, 3000 * n, b"\x65\x88a", 96, flags=0x80) for n in range(5))
    events = [made.rtp(n, 160 * n, bytes(4), 101 * (n % 2), flags=0xA0) for n in range(6)]
    six = made.timed(events, source="2001:db8::1", destination="2001:db8::2")
    tunnelled = [
        made.pcap((s, wrap(packet)) for s, packet in made.timed(made.voice(4)))
        for wrap in made.TUNNELS.values()
    ]
    return [
        *tunnelled,
        made.pcap(call),
        made.pcap(six, "cooked 2"),
        made.pcapng(call, ["vlan", "raw"]),
    ]


def payload_seeds():
    frame = b"\0\0\1\x67ab\0\0\1\x68c\0\0\1\x65\x88" + b"d" * 30
    lists = (
        [*AVC.packetize(frame, 20)],
        [b"\x90\xf0\x80\1\2\3\0a", b"\0b"],
        [b"\xf4\x40" + bytes(5)],
        [b"\6\6\1\x2c\x80", b"\x41\x88", b"\0\0\0\0\1\x80\2\2\0\0\0\x40" + bytes(65)],
    )
    return [b"".join(len(each).to_bytes(2) + each for each in some * 4) for some in lists]


def jpeg_seeds():
    records = (
        b"\0\0" + b"\0\0\0\0\1\xc8\2\2" + b"\0\0\0\x80" + bytes(128) + b"ab",  # with its tables
        b"\0\1" + b"\0\0\0\2\1\xc8\2\2" + b"cd",
        b"\1\1" + b"\0\0\0\0\1\xc8\2\2" + b"\0\0\0\0" + b"ef",  # with the same tables
        b"\2\1" + b"\0\0\0\0\x40\x32\xff\1" + b"\0\1\xff\xff" + b"gh",  # with restarts
    )
    return [b"".join(len(each).to_bytes(2) + each for each in records)]


TARGETS = {
    "capture": (check_capture, capture_seeds),
    "payloads": (check_payloads, payload_seeds),
    "jpeg-packets": (check_jpeg_packets, jpeg_seeds),
}

if __name__ == "__main__":
    check, seeds = TARGETS[sys.argv.pop(1)]
    for number, seed in enumerate(seeds()):
        Path(sys.argv[-1], f"seed{number}").write_bytes(seed)
    atheris.Setup(sys.argv, lambda data: check(data) and None)
    atheris.Fuzz()
