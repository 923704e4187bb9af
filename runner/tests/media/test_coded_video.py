"""H.264 and VP8: encoding, copying, their packets, and what a loss does."""

import random
import re
import subprocess
from base64 import b64encode
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from media import made_captures as made
from media.prepared_media import (
    framed,
    gstreamer,
    lavfi,
    other_ffmpeg,
    played,
    prepare,
    receive,
    said,
    sent,
    types_sent,
)
from product import CLIP, ffmpeg, frame_hashes, refusal, stand_in

from curvecall._media.ffmpeg import each_frame_once
from curvecall._media.formats import FORMATS
from curvecall._media.video.h264 import AVC, nal_units
from curvecall._media.video.vp8 import VP8
from curvecall._scoring import play_out
from curvecall._scoring.ssim import SsimMeter
from curvecall_analysis.format.files import RECEIVED_FILMS
from curvecall_analysis.format.settings import Settings

each_codec = pytest.mark.parametrize("codec", ["h264", "vp8"])
ENCODERS = {"h264": ("-c:v", "libx264", "-bf", 0), "vp8": ("-c:v", "libvpx", "-b:v", "600k")}


def film(folder, codec, *options, name=None):
    """One second, with a key frame every ten frames."""
    file = folder / (name or RECEIVED_FILMS[codec].replace("received", "film"))
    every_ten = ("-g", 10, "-keyint_min", 10, "-sc_threshold", 0)
    return lavfi(file, "testsrc2=s=176x144:r=25:d=1", *ENCODERS[codec], *every_ten, *options)


class Film(NamedTuple):
    file: Path
    hashes: list[str]


@pytest.fixture(scope="module")
def films(tmp_path_factory):
    """The usual film in each codec."""
    files = {codec: film(tmp_path_factory.mktemp(codec), codec) for codec in ENCODERS}
    return {codec: Film(file, frame_hashes(file)) for codec, file in files.items()}


def only(folder, file, **settings):
    (medium,) = prepare(folder, file, **{"duration": 1} | settings)
    return medium


def key_frames(medium):
    ticks = sorted({packet.tick for packet in sent(medium)})
    keys = {
        p.tick for p, (_, t) in zip(sent(medium), types_sent(medium), strict=True) if t == "key"
    }
    return sorted(map(ticks.index, keys))


@each_codec
@pytest.mark.parametrize("mtu", [300, 1200])
def test_gstreamer_reads_our_packets(tmp_path, films, codec, mtu):
    source, hashes = films[codec]
    medium = only(tmp_path, source, video_codec="copy", mtu=mtu)
    assert max(len(packet.payload) for packet in sent(medium)) == mtu - 12
    assert (key_frames(medium), said(medium)) == ([0, 10, 20], "")
    caps = f"application/x-rtp-stream,media=video,clock-rate=90000,encoding-name={codec.upper()}"
    tail = {"h264": "video/x-h264,stream-format=byte-stream", "vp8": "vp8dec"}[codec]
    pipeline = f"fdsrc ! {caps} ! rtpstreamdepay ! rtp{codec}depay ! {tail} ! fdsink"
    (tmp_path / "theirs").write_bytes(gstreamer(pipeline, framed(medium, 96)))
    form = {"h264": ("-f", "h264"), "vp8": ("-f", "rawvideo", "-s", "176x144")}[codec]
    assert frame_hashes(tmp_path / "theirs", *form) == hashes


@pytest.mark.parametrize(
    ("codec", "payloader"),
    [
        ("h264", "qtdemux ! rtph264pay config-interval=-1"),
        ("h264", "qtdemux ! rtph264pay config-interval=1 aggregate-mode=zero-latency"),
        ("vp8", "matroskademux ! rtpvp8pay"),
        ("vp8", "matroskademux ! rtpvp8pay picture-id-mode=15-bit"),
        ("vp8", "matroskademux ! rtpvp8pay picture-id-mode=7-bit"),
    ],
)
def test_we_recognise_and_read_gstreamers_packets(tmp_path, films, codec, payloader):
    source, hashes = films[codec]
    stream = gstreamer(f"filesrc location={source} ! {payloader} mtu=500 ! rtpstreampay ! fdsink")
    medium = only(tmp_path, f"{made.write(tmp_path, made.unframed(stream))}:clock=90000")
    assert (medium.record.codec, key_frames(medium)) == (codec, [0, 10, 20])
    assert frame_hashes(played(medium, tmp_path / "trial")) == hashes


def test_parameter_sets_that_only_the_sdp_has_are_used(tmp_path, films):
    source, hashes = films["h264"]
    sets = [
        u
        for u in nal_units(ffmpeg("-i", source, "-c", "copy", "-f", "h264", "-"))
        if u[0] & 31 in (7, 8)
    ]
    stream = gstreamer(
        f"filesrc location={source} ! qtdemux ! rtph264pay mtu=999 ! rtpstreampay ! fdsink"
    )
    packets = [each for each in made.unframed(stream) if each[12:] not in sets]
    sdp = "m=video 6000 RTP/AVP 96\na=rtpmap:96 H264/90000\na=fmtp:96 sprop-parameter-sets="
    receive(only(tmp_path, made.write(tmp_path, packets, sdp=sdp)), tmp_path / "bare")
    assert "no key frame arrived whole, with its headers" in play_out(tmp_path / "bare")[0]
    sdp += b",".join(map(b64encode, sets[:2])).decode()
    medium = only(tmp_path, made.write(tmp_path, packets, sdp=sdp))
    assert frame_hashes(played(medium, tmp_path / "trial")) == hashes


def test_any_frame_survives_its_packets():
    chance = random.Random(1)
    for _ in range(500):
        limit = chance.randrange(3, 60)
        units = [
            bytes([chance.randrange(4) << 5 | chance.randrange(1, 24)])
            + bytes(chance.randrange(2, 256) for _ in range(chance.randrange(100)))
            for _ in range(chance.randrange(1, 6))
        ]
        frame = b"".join(chance.choice([b"\0\0\1", b"\0\0\0\1"]) + unit for unit in units)
        h264, vp8 = (list(codec.packetize(frame, limit)) for codec in (AVC, VP8))
        assert max(map(len, h264 + vp8)) <= limit
        assert (nal_units(AVC.depacketize(h264)), VP8.depacketize(vp8)) == (units, frame)


def test_h264_is_copied_from_any_container_and_loops(tmp_path, films):
    sources = [tmp_path / name for name in ("film.mkv", "film.ts", "film.flv", "film.h264")]
    ffmpeg("-i", films["h264"].file, *(word for each in sources for word in ("-c", "copy", each)))
    for source in sources:
        medium = only(tmp_path, source, video_codec="copy", duration=1.4)
        assert sorted({p.due_ns for p in sent(medium)}) == [40 * 10**6 * n for n in range(35)]
        seen = frame_hashes(played(medium, tmp_path / "trial"))
        assert seen == (films["h264"].hashes * 2)[:35], source.name


def test_a_copy_warns_of_trimmed_pictures(tmp_path, films):
    ffmpeg("-ss", 0.2, "-i", films["h264"].file, "-c", "copy", tmp_path / "cut.mp4")
    assert (
        "starts 0.2 s earlier"
        in only(tmp_path, tmp_path / "cut.mp4", video_codec="copy").warnings[0]
    )


def test_vp8s_hidden_frames_are_sent_and_marked(tmp_path):
    options = (
        "-c:v",
        "libvpx",
        "-auto-alt-ref",
        1,
        "-cpu-used",
        5,
        "-passlogfile",
        tmp_path / "log",
        "-y",
    )
    for number in (1, 2):
        source = lavfi(
            tmp_path / "a.webm",
            "testsrc=s=176x144:d=2",
            *options,
            "-pix_fmt",
            "yuv420p",
            "-pass",
            number,
        )
    medium = only(tmp_path, source, video_codec="copy", duration=2)
    types = {p.tick: t for p, (_, t) in zip(sent(medium), types_sent(medium), strict=True)}
    assert len(types) > sum(each != "hidden" for each in types.values()) == 50
    assert not medium.warnings
    assert frame_hashes(played(medium, tmp_path / "trial")) == frame_hashes(source)


def test_a_copy_keeps_uneven_times(tmp_path):
    source = film(tmp_path, "vp8", "-vf", "select='lt(n,3)+gt(n,20)'", *each_frame_once())
    medium = only(tmp_path, source, video_codec="copy")
    assert sorted({p.tick // 3600 for p in sent(medium)}) == [0, 1, 2, 21, 22, 23, 24]


@each_codec
def test_an_encoding_keeps_its_rate_and_interval_and_is_repeatable(tmp_path, codec):
    settings = {"video_codec": codec, "video_bitrate": "300k", "keyframe_interval": 1.2}
    one, other = (only(tmp_path, CLIP, duration=4, **settings) for _ in range(2))
    assert key_frames(one) == [0, 30, 60, 90]
    assert sum(len(p.payload) for p in sent(one)) * 8 / 4 == pytest.approx(300_000, rel=0.2)
    assert sent(one) == sent(other)
    assert one.record.format.endswith("aiming at 300 kbit/s, a key frame every 1.2 s")


@pytest.fixture(scope="module", params=[("still.png", 1), ("short.gif", 7)], ids=["still", "gif"])
def short_clip(request, tmp_path_factory):
    name, frames = request.param
    return lavfi(tmp_path_factory.mktemp("clip") / name, "testsrc=s=65x49:r=25", "-frames", frames)


@each_codec
def test_a_short_clip_loops_without_more_key_frames(tmp_path, short_clip, codec):
    medium = only(
        tmp_path, short_clip, video_codec=codec, video_bitrate="1M", keyframe_interval=0.8
    )
    assert key_frames(medium) == [0, 20]
    assert "scaled from 65x49 to 66x50" in said(medium)
    receive(medium, tmp_path / "trial")
    ticks = [3600 * n for n in range(25)]
    assert SsimMeter(FORMATS[codec], medium).measure(tmp_path / "trial", ticks) > 0.98
    assert len(frame_hashes(played(medium, tmp_path / "trial"))) == 25


@each_codec
def test_after_a_loss_the_picture_is_right_again_at_the_next_key_frame(tmp_path, films, codec):
    source, pictures = films[codec]
    medium = only(tmp_path, source, video_codec="copy", mtu=300)
    first, second, *_, last = (n for n, p in enumerate(sent(medium)) if p.tick == 13 * 3600)
    for lost in (first, second, last):
        seen = frame_hashes(played(medium, tmp_path / str(lost), [lost]))
        assert seen == pictures[:13] + pictures[20:]


def ffmpegs_ssims(folder, seens, sent):
    """Of each list of pictures that were seen."""
    command = ["ffmpeg"]
    for number, pictures in enumerate([sent, *seens]):
        (folder / f"{number}.yuv").write_bytes(b"".join(pictures))
        command += ["-f", "rawvideo", "-s", "176x144", "-i", f"{number}.yuv"]
    graph = ";".join(f"[{number}][0]ssim" for number in range(1, len(seens) + 1))
    command += ["-lavfi", graph, "-f", "null", "-"]
    log = subprocess.run(command, cwd=folder, capture_output=True, text=True).stderr
    return [float(ssim) for _, ssim in sorted(re.findall(r"ssim_(\d) .* All:(\S+)", log))]


def raw_pictures(file):
    data = ffmpeg("-i", file, "-f", "rawvideo", "-")
    return [row.tobytes() for row in np.frombuffer(data, np.uint8).reshape(25, -1)]


@each_codec
@pytest.mark.parametrize("copied", [True, False])
def test_ssim_is_that_of_the_pictures_that_a_viewer_sees(tmp_path, films, codec, copied):
    source = films[codec].file
    encoding = {"video_codec": codec, "keyframe_interval": 0.4}
    medium = only(tmp_path, source, **{"video_codec": "copy"} if copied else encoding)
    original, decoded = raw_pictures(source), raw_pictures(played(medium, tmp_path / "trial"))
    black = bytes([16]) * (176 * 144) + bytes([128]) * (176 * 72)
    receive(medium, tmp_path / "trial")
    meter = SsimMeter(FORMATS[codec], medium)
    found, seens = [], []
    for shown in (range(25), [*range(13), *range(20, 25)], range(10, 22), []):
        seen = [black]
        for n in range(25):
            seen.append(decoded[n] if n in shown else seen[-1])
        seens.append(seen[1:])
        found.append(meter.measure(tmp_path / "trial", [3600 * n for n in shown]))
    assert found == pytest.approx(ffmpegs_ssims(tmp_path, seens, original), abs=2e-6)


@pytest.mark.parametrize(
    ("spelled", "kept"),
    [
        ("2.5M", "2500kbit"),
        ("800 kbps", "800kbit"),
        (2_500_000, "2500kbit"),
        ("1Mbit/s", "1000kbit"),
    ],
)
def test_a_bit_rate_may_be_spelled_as_in_ffmpeg_or_netem(spelled, kept):
    assert Settings(video_bitrate=spelled).video_bitrate == kept


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--video-codec h265", "did you mean h264?"),
        ("--video-codec vp8 --video-bitrate 2500", "a rate with its unit"),
        ("--video-bitrate 1M", "--video-bitrate needs --video-codec h264 or vp8"),
        ("--sweep keyframe_interval=1,3", "--keyframe-interval needs --video-codec"),
        ("--video-codec copy --media b.mp4", "has B-frames"),
        ("--video-codec copy --media other.avi", "is in mpeg4, and only H.264, VP8 and JPEG"),
    ],
)
def test_bad_input_gets_one_line(tmp_path, flags, words):
    if "b.mp4" in flags:
        film(tmp_path, "h264", "-bf", 2, name="b.mp4")
    if "other.avi" in flags:
        lavfi(tmp_path / "other.avi", "testsrc=d=0.1", "-c:v", "mpeg4")
    assert words in refusal("run", *flags.split(), cwd=tmp_path)


def test_a_missing_encoder_is_named(tmp_path):
    real = subprocess.check_output(["which", "ffmpeg"], text=True).strip()
    env = stand_in(tmp_path, "ffmpeg", f'[ "$1" = -encoders ] || exec {real} "$@"')
    with other_ffmpeg(env):
        line = refusal("run", "--video-codec", "h264", cwd=tmp_path)
    assert "this FFmpeg has no libx264 encoder; install one" in line
