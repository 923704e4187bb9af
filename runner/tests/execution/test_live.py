"""GStreamer and FFmpeg as real peers, on loopback. No test touches a real device."""

import os
import pty
import re
import signal
import socket
import subprocess
import time
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest
from product import (
    CLIP,
    LAUNCHER,
    Results,
    ffmpeg,
    frame_hashes,
    mjpeg_hashes,
    need,
    quickest,
    refusal,
    rows,
    samples,
    serving,
    start,
    wait_for,
)

from curvecall._live.players import Players
from curvecall_analysis.format.records import Stream

PLAIN = ("--suite", "none")
TONE = "audiotestsrc is-live=true freq=1000 volume=0.5"


@pytest.fixture(autouse=True)
def _gstreamer():
    need("gst-launch-1.0")


def gstreamer(description):
    return subprocess.check_output(["gst-launch-1.0", "-q", *description.split(), "!", "fdsink"])


def free_port_pair():
    """An RTP receiver also takes the next port, for RTCP."""
    while True:
        with socket.socket(type=socket.SOCK_DGRAM) as rtp, socket.socket(type=rtp.type) as rtcp:
            rtp.bind(("127.0.0.1", 0))
            port = rtp.getsockname()[1]
            try:
                rtcp.bind(("127.0.0.1", port + 1))
            except (OSError, OverflowError):
                continue
            return port


def is_bound(port):
    return f":{port:04X} " in Path("/proc/net/udp").read_text()


def call_into_both_players(tmp_path, address, media, sink, *ffmpeg_output, cipher=PLAIN):
    """GStreamer gets it by --play, and FFmpeg by the SDP, as a user at a terminal would do it."""
    port, out = free_port_pair(), tmp_path / "called"
    flags = ("--media", media, "--sink", sink, "--forward", f"127.0.0.1:{port}", "--out", out)
    keyboard, terminal = pty.openpty()
    with ExitStack() as running:

        def launch(*command, **options):
            process = running.enter_context(subprocess.Popen(list(map(str, command)), **options))
            running.callback(process.kill)
            return process

        running.callback(os.close, keyboard)
        running.callback(os.close, terminal)
        call = launch(LAUNCHER, "call", address, *cipher, *flags, stdin=terminal)
        wait_for(lambda: (out / "stream.sdp").exists() or call.poll() is not None)
        quick = ("-analyzeduration", 1, "-probesize", 32, "-localaddr", "127.0.0.1")
        reader = ("ffmpeg", "-v", "error", "-nostdin", "-protocol_whitelist", "file,udp,rtp")
        decoder = ("-c:a", "libopus") if "OPUS" in (out / "stream.sdp").read_text() else ()
        player = launch(*reader, *quick, *decoder, "-i", out / "stream.sdp", *ffmpeg_output)
        wait_for(lambda: is_bound(port) or player.poll() is not None)
        os.write(keyboard, b"\n")
        assert (call.wait(120), player.wait(120)) == (0, 0)
    return out / "trials" / "001"


@pytest.mark.slow
@pytest.mark.parametrize("codec", ["pcmu", "l16", "opus"])
def test_both_players_hear_the_samples_that_arrived(tmp_path, codec):
    source, played, forwarded = tmp_path / "in.wav", tmp_path / "a b.raw", tmp_path / "ffmpeg.raw"
    ffmpeg("-f", "lavfi", "-i", "aevalsrc=sin(2000*t*t)/2|sin(3000*t)/4:d=0.5:s=16000", source)
    flags = (*PLAIN, "--media", source, "--codec", codec, "--duration", 0.5, "--calls", 1)
    with serving(tmp_path / "served", *flags) as (_, address):
        sink = f'audio/x-raw,format=S16LE ! filesink location="{played}"'
        output = ("-t", 0.4, "-f", "s16le", forwarded)
        trial = call_into_both_players(tmp_path, address, "in.wav", sink, *output)
    stored = np.frombuffer(samples(trial / "received.wav"), "<i2").astype(int)
    by_gstreamer, by_ffmpeg = np.fromfile(played, "<i2"), np.fromfile(forwarded, "<i2")
    assert stored.std() > 3000
    assert (len(by_gstreamer), len(by_ffmpeg)) == (len(stored), len(stored) * 4 // 5)
    # GStreamer's Opus decoder starts differently, and rounds differently.
    settled, rounding = (3840, 8) if codec == "opus" else (0, 0)
    assert np.abs(by_gstreamer - stored)[settled:].max() <= rounding
    assert np.array_equal(by_ffmpeg, stored[: len(by_ffmpeg)])


@pytest.mark.slow
def test_both_players_see_the_pixels_that_were_sent(tmp_path):
    played, forwarded = tmp_path / "played.yuv", tmp_path / "ffmpeg.mjpeg"
    flags = (*PLAIN, "--media", "video", "--duration", 0.6, "--calls", 1)
    with serving(tmp_path / "served", *flags) as (_, address):
        output = ("-frames", 10, "-c", "copy", "-f", "mjpeg", forwarded)
        call_into_both_players(tmp_path, address, "video", f"filesink location={played}", *output)
    assert mjpeg_hashes(forwarded) == mjpeg_hashes(CLIP)[:10]
    pixels = gstreamer(f"filesrc location={CLIP} ! jpegdec")
    assert played.read_bytes() == pixels[: 15 * 320 * 240 * 3 // 2]


@pytest.mark.slow
@pytest.mark.parametrize(("codec", "suffix"), [("h264", "mp4"), ("vp8", "webm")])
def test_both_players_see_h264_and_vp8_from_sealed_frames(tmp_path, codec, suffix):
    played, forwarded = tmp_path / "played.yuv", tmp_path / "ffmpeg.nut"
    cipher = ("--suite", "sframe:unit=frame", "--no-warmup")
    flags = (*cipher, "--media", "video", "--video-codec", codec, "--duration", 1.6, "--calls", 1)
    with serving(tmp_path / "served", *flags) as (_, address):
        sink, output = f"filesink location={played}", ("-frames", 10, "-c:v", "ffv1", forwarded)
        trial = call_into_both_players(tmp_path, address, "video", sink, *output, cipher=cipher)
    stored = trial / f"received.{suffix}"
    assert frame_hashes(forwarded) == frame_hashes(stored)[:10]
    assert played.read_bytes() == ffmpeg("-i", stored, "-f", "rawvideo", "-")


@pytest.mark.slow
def test_live_sound_and_picture_go_through_whole_calls_that_analyze_joins(tmp_path):
    served, cipher = tmp_path / "served", ("--curve", "P-256")
    picture = "videotestsrc pattern=red ! video/x-raw,width=162,height=120,framerate=10/1"
    flags = ("--source", TONE, "--source", picture, "--codec", "opus", "--ptime", 10)
    with serving(served, *cipher, *flags, "--duration", 1, "--calls", 2) as (server, address):
        for kind in ("audio", "video"):
            quickest("call", address, *cipher, "--media", kind, "--out", tmp_path / kind)
        assert server.wait(120) == 0

    tone = np.frombuffer(samples(tmp_path / "audio/trials/001/received.wav"), "<i2")
    assert (len(tone), np.abs(np.fft.rfft(tone)).argmax()) == (48000, 1000)
    film = tmp_path / "video/trials/001/received.mjpeg"
    rgb = ffmpeg("-f", "mjpeg", "-i", film, "-pix_fmt", "rgb24", "-f", "rawvideo", "-")
    assert np.abs(np.frombuffer(rgb, np.uint8).reshape(10, 120, 160, 3) - [255, 0, 0]).max() < 8
    assert (
        "scaled from 162x120 to 160x120" in Results(served).manifest["media"]["video"]["conversion"]
    )
    for log in served.glob("trials/*/sent.csv"):
        assert all(int(row["due_ns"]) <= int(row["seal_start_ns"]) for row in rows(log))

    quickest("analyze", served, tmp_path / "audio", tmp_path / "video", "--out", tmp_path / "all")
    audio, video = rows(tmp_path / "all" / "summary.csv")
    assert (audio["packets_sent"], audio["packets_received"]) == ("100", "100")
    assert float(video["loss_pct"]) == 0


@pytest.mark.slow
def test_a_source_that_ends_fails_the_call_and_keeps_what_came(tmp_path):
    source = (
        "audiotestsrc num-buffers=3 samplesperbuffer=4800 ! audio/x-raw,format=S16BE,rate=48000"
    )
    flags = (*PLAIN, "--source", source, "--codec", "l16")
    with serving(tmp_path / "served", *flags) as (server, address):
        called = quickest("call", address, *PLAIN, "--out", tmp_path / "called")
        assert server.wait(120) == 1
        assert "the source ended after 0.30 s" in server.stderr.read()
    assert "ended early" in called.stderr
    assert Results(tmp_path / "served").manifest["trials"][0]["state"] == "failed"
    heard = np.frombuffer(samples(tmp_path / "called/trials/001/received.wav"), "<i2")
    assert np.array_equal(heard[:14400], np.frombuffer(gstreamer(source), ">i2"))


@pytest.mark.slow
def test_the_advised_mtu_serves_sources_and_files_alike(tmp_path):
    flags = ("--source", "videotestsrc", "--media", "audio", "--ptime", 60)
    said = refusal("serve", "--suite", "padding:bytes=1200", *flags, cwd=tmp_path)
    assert f"--mtu {12 + 1200 + 480} would work" in said


@pytest.mark.slow
def test_without_a_terminal_the_stream_starts_by_itself(tmp_path):
    flags = (*PLAIN, "--media", "audio", "--duration", 0.2, "--calls", 1)
    with (
        serving(tmp_path / "served", *flags) as (_, address),
        socket.socket(type=socket.SOCK_DGRAM) as player,
    ):
        player.bind(("127.0.0.1", 0))
        player.settimeout(60)
        forward = ("--forward", f"127.0.0.1:{player.getsockname()[1]}", "--wait", 0.5)
        out = ("--out", tmp_path / "called")
        called = quickest("call", address, *PLAIN, *forward, *out, stdin=subprocess.DEVNULL)
        packets = [player.recv(2000) for _ in range(10)]
    assert "The stream starts in 0.5 s." in called.stderr
    heard = ffmpeg("-i", tmp_path / "called/trials/001/received.wav", "-f", "s16le", "-")
    sound = b"".join(packet[12:] for packet in packets)
    assert ffmpeg("-f", "mulaw", "-ar", 8000, "-i", "-", "-f", "s16le", "-", input=sound) == heard


@pytest.mark.parametrize(
    ("terminal", "wait", "slept"), [(False, None, 3), (False, 0, 0), (True, 7.5, 7.5)]
)
def test_the_wait_comes_between_the_sdp_and_the_stream(
    tmp_path, monkeypatch, terminal, wait, slept
):
    stream = Stream(codec="pcmu", clock_rate=8000, ticks=8000, ticks_per_unit=160)
    sleeps = []
    monkeypatch.setattr(
        time, "sleep", lambda s: sleeps.append((s, (tmp_path / "stream.sdp").exists()))
    )
    monkeypatch.setattr("sys.stdin", Mock(isatty=lambda: terminal))
    (address,) = Players(False, None, "127.0.0.1:5004", wait).get_ready(stream, tmp_path)
    assert (sleeps, str(address)) == ([(slept, True)], "127.0.0.1:5004")


@pytest.mark.parametrize("wait", ["-1", "3601", "nan", None])
def test_a_wait_needs_forward_and_a_sane_time(tmp_path, wait):
    flags = ("--forward", "127.0.0.1:5004", f"--wait={wait}") if wait else ("--wait=1",)
    assert "0 to 3600 seconds" in refusal("call", "127.0.0.1:7357", *flags, cwd=tmp_path)


@pytest.mark.slow
def test_no_child_outlives_a_killed_command(tmp_path):
    mark = f"name=mark{os.getpid()}"

    def children():
        found = subprocess.run([need("pgrep"), "-f", f"^gst-launch.*{mark}"], capture_output=True)
        return len(found.stdout.split())

    flags = (*PLAIN, "--source", f"{TONE} {mark}", "--duration", 600)
    with (
        serving(tmp_path / "served", *flags) as (server, address),
        start(
            "call", address, *PLAIN, "--sink", f"fakesink {mark}", "--out", tmp_path / "c"
        ) as call,
    ):
        try:
            wait_for(lambda: children() == 2)
        finally:
            call.send_signal(signal.SIGKILL)
            server.send_signal(signal.SIGKILL)
    wait_for(lambda: children() == 0)


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("nosuchsrc", 'no element "nosuchsrc"'),
        ("filesrc location=absent;$(touch${IFS}x)", "Resource not found"),
        ("audiotestsrc name='a", "no closing quotation"),
        ("--gst-plugin-load=x", "description of GStreamer elements"),
    ],
)
def test_a_bad_source_is_refused_before_anything_starts(tmp_path, source, said):
    assert said in refusal("serve", f"--source={source}", cwd=tmp_path)
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_no_device_is_an_error_and_never_made_up_media(tmp_path):
    plugins = tmp_path / "plugins"  # none of them drives a device
    plugins.mkdir()
    about = subprocess.check_output(["gst-inspect-1.0", "coreelements"], text=True)
    core = Path(re.search(r"Filename\s+(.*)", about)[1])
    for name in ("coreelements", "autodetect", "playback", "audiotestsrc", "videotestsrc"):
        file = core.name.replace("coreelements", name)
        (plugins / file).symlink_to(core.with_name(file))
    env = {
        "GST_PLUGIN_SYSTEM_PATH_1_0": str(plugins),
        "GST_PLUGIN_PATH_1_0": "",
        "GST_REGISTRY_1_0": str(tmp_path / "registry"),
    }
    for source, said in [("mic", "no device"), ("camera", "no device"), (TONE, "no element")]:
        assert said in refusal("serve", "--source", source, cwd=tmp_path, env=env)


@pytest.mark.slow
def test_a_bad_sink_or_address_leaves_no_results(tmp_path):
    out = ("--out", tmp_path / "called")
    with serving(tmp_path / "served", *PLAIN, "--media", "audio") as (_, address):
        assert "needs a port" in refusal("call", address, "--forward", "127.0.0.1", *out)
        assert '"nosuch"' in refusal("call", address, *PLAIN, "--sink", "nosuch", *out)
    assert not (tmp_path / "called").exists()
