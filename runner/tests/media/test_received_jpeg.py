"""received.mjpeg, from RFC 2435 payloads."""

import io
import random
import struct
from itertools import groupby

import pytest
from media import made_captures as made
from media.prepared_media import gstreamer, gstreamers_frames, pixels, played, prepare, sent
from PIL import Image
from product import rows

from curvecall._media.capture.playback import CapturedFormat
from curvecall._media.received import PlainPacket
from curvecall._media.video.jpeg_frames import joined, jpeg_files, piece_at
from curvecall_analysis.format.records import Stream

NARROW = bytes(range(1, 65))
WIDE = b"".join(bytes([0, entry]) for entry in NARROW)


def payload(q=255, tables=2 * NARROW, precision=0, kind=1, size=b"\1\1", scan=b"s", offset=0):
    header = struct.pack(">xBH", precision, len(tables)) + tables
    return offset.to_bytes(4) + bytes([kind, q]) + size + header * (q >= 128 and not offset) + scan


def numbered(medium):
    return [
        PlainPacket(100 + n, each.tick, each.marker, False, each.payload)
        for n, each in enumerate(sent(medium))
    ]


@pytest.mark.parametrize("mtu", [300, 9000])
def test_whole_frames_come_out_in_order_whatever_is_lost(tmp_path, mtu):
    [medium] = prepare(tmp_path, "video", duration=0.32, mtu=mtu)
    packets, chance = numbered(medium), random.Random(mtu)
    whole = dict(jpeg_files(packets))
    assert pixels(played(medium, tmp_path / "all")) == pixels(gstreamers_frames(medium))
    places = [list(run) for _, run in groupby(range(len(packets)), lambda n: packets[n].tick)]
    for trial in range(30):
        lose = [chance.choice(run) for run in places if chance.random() < 1 / 3]
        kept = sorted(whole.keys() - {packets[n].tick for n in lose})
        film = played(medium, tmp_path / str(trial), lose)
        assert film.read_bytes() == b"".join(whole[tick] for tick in kept)
        assert [int(row["tick"]) for row in rows(film.with_name("frames.csv"))] == kept


def test_a_damaged_payload_loses_only_its_frame():
    pieces = [payload(), payload(offset=1)] * 3
    pieces[3] = b"\0"
    packets = [PlainPacket(n, n // 2, n % 2 == 1, False, each) for n, each in enumerate(pieces)]
    assert [tick for tick, _ in jpeg_files(packets)] == [0, 2]


def test_padding_and_other_types_within_a_frame_are_no_gap():
    packets = [
        PlainPacket(0, 0, False, False, payload()),
        PlainPacket(1, 7, True, True, b"repair"),
        PlainPacket(2, 0, False, False, b""),
        PlainPacket(3, 0, True, False, payload(offset=1, scan=b"t\xff\xd9")),
    ]
    [(_, file)] = jpeg_files(packets)
    assert file.endswith(b"\0\x3f\0st\xff\xd9")


@pytest.mark.parametrize(
    "damage",
    [
        {"size": b"\0\1"},
        {"size": b"\1\0"},
        {"scan": b""},
        {"kind": 2},
        {"q": 0},
        {"q": 100},
        {"tables": b""},
        {"tables": NARROW[:-1]},
        {"tables": NARROW, "precision": 1},
        {"offset": 1},
    ],
    ids=lambda damage: " ".join(damage),
)
def test_a_payload_that_gives_no_picture_is_refused(damage):
    assert joined([payload()])
    assert not joined([payload(**damage)])


def test_a_payload_that_is_cut_short_is_refused_or_still_a_piece():
    whole = payload(scan=bytes(9))
    assert [end for end in range(len(whole)) if piece_at(0, whole[:end])] == list(range(141, 149))


@pytest.mark.parametrize(
    ("precision", "tables", "expected"),
    [
        (0, NARROW, (NARROW, NARROW)),
        (0, NARROW + NARROW[::-1], (NARROW, NARROW[::-1])),
        (1, WIDE + NARROW, (WIDE, WIDE)),
        (2, NARROW + WIDE[::-1], (WIDE, WIDE[::-1])),
        (2, NARROW, (WIDE, WIDE)),
    ],
    ids=["lone", "both", "wide luma", "wide chroma", "lone and wide"],
)
def test_a_lone_table_serves_for_both_and_both_have_one_precision(precision, tables, expected):
    assert joined([payload(tables=tables, precision=precision)]).tables == expected


def test_the_tables_of_every_quality_are_those_of_ffmpeg(tmp_path):
    packets = [PlainPacket(q, 3600 * q, True, False, payload(q)) for q in range(1, 100)]
    stream = Stream(codec="jpeg", payload_type=26, clock_rate=90_000, ticks=360_000)
    CapturedFormat("jpeg", "", video=True).make_playable(packets, stream, tmp_path)
    theirs = (tmp_path / "received.mkv").read_bytes()
    for packet in packets:
        luma, chroma = joined([packet.payload]).tables
        assert b"\0" + luma + b"\1" + chroma in theirs


@pytest.mark.parametrize(("subsampling", "restart_marker_blocks"), [("4:2:0", 3), ("4:2:2", 0)])
def test_a_picture_keeps_its_pixels_through_our_packets(
    tmp_path, subsampling, restart_marker_blocks
):
    noise = Image.frombytes("RGB", (2040, 16), random.Random(1).randbytes(3 * 2040 * 16))
    source = tmp_path / "noise.jpg"
    noise.save(source, subsampling=subsampling, restart_marker_blocks=restart_marker_blocks)
    [medium] = prepare(tmp_path, source, duration=0.04)
    assert medium.record.conversion == ()
    assert pixels(played(medium, tmp_path / "trial")) == pixels(source)


def test_we_join_what_gstreamer_split(tmp_path):
    source = tmp_path / "source.jpg"
    stream = gstreamer(
        "videotestsrc num-buffers=1 ! video/x-raw,format=I420,width=320,height=240 ! jpegenc ! "
        f"tee name=t ! queue ! filesink location={source} "
        "t. ! queue ! rtpjpegpay mtu=700 ! rtpstreampay ! fdsink"
    )
    packets = [
        PlainPacket(n, 0, each[1] >= 128, False, each[12:])
        for n, each in enumerate(made.unframed(stream))
    ]
    [(_, file)] = jpeg_files(packets)
    assert Image.open(io.BytesIO(file)).tobytes() == Image.open(source).tobytes()
