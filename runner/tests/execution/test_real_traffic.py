"""Captures, H.264 and VP8, and sealed frames, in real calls."""

import socket
import subprocess
import threading
from contextlib import contextmanager

import pytest
from media import made_captures as made
from media.prepared_media import lavfi
from product import PLAIN, ffmpeg, frame_hashes, need, quickest, rows, run, samples, serving

from curvecall._media.player import Player
from curvecall_analysis._metrics.experiment import measure_experiment
from curvecall_analysis._report.excerpts.gathering import excerpts_of
from curvecall_analysis._stats.groups import group_arms

pytestmark = pytest.mark.slow

QUICK = ("--repeats", 1, "--no-warmup", "--no-rerun", "--curve", "P-256")
PATIENT = ("--playout", 100_000)  # so that a busy host makes no frame late


@pytest.fixture(scope="module")
def films(tmp_path_factory):
    folder, every_five = tmp_path_factory.mktemp("films"), ("-g", 5, "-keyint_min", 5)
    pictures = "testsrc2=s=320x240:r=25:d=0.4"
    return {
        "received.mp4": lavfi(folder / "a.mp4", pictures, *every_five, "-bf", 0),
        "received.webm": lavfi(
            folder / "b.webm", pictures, *every_five, "-c:v", "libvpx", "-b:v", "2M"
        ),
    }


def test_a_copy_decodes_to_the_sources_pixels_in_both_units(tmp_path, films):
    """Java's calls in memory show that every other suite delivers the same payloads."""
    suites = ["ecies", "ecies:unit=frame", "dtls-srtp"]
    media = ("--media", ",".join(map(str, films.values())), "--video-codec", "copy")
    flags = ("--suite", ",".join(suites), "--link", "ideal", "--duration", 0.4, "--no-plots")
    results = run(tmp_path, *QUICK, *PATIENT, *media, *flags)
    for name, source in films.items():
        pixels = frame_hashes(source)
        for suite in suites:
            assert frame_hashes(results.trial(suite=suite, media=source.name) / name) == pixels
            row = results.row(suite=suite, media=source.name)
            assert (row["frames_shown"], float(row["ssim"]), row["incomplete"]) == ("10", 1, "0")
    by_packet, by_frame = (
        results.row(suite=s, media="a.mp4") for s in ("ecies", "ecies:unit=frame")
    )
    assert by_frame["payload_kbps"] != "" != by_packet["key_frame_delay_ms"]
    assert float(by_frame["wire_kbps"]) < float(by_packet["wire_kbps"])


@contextmanager
def losing(server, is_lost):
    """A relay on loopback, which asks about each media packet."""
    host, port = server.rsplit(":", 1)
    with socket.socket(type=socket.SOCK_DGRAM) as relay:
        relay.bind(("127.0.0.1", 0))

        def pass_on():
            client = None
            while (received := relay.recvfrom(2000))[0]:
                data, sender = received
                if sender[1] != int(port):
                    client = sender
                    relay.sendto(data, (host, int(port)))
                elif data[0] >> 6 != 2 or not is_lost(data):
                    relay.sendto(data, client)

        thread = threading.Thread(target=pass_on)
        thread.start()
        try:
            yield f"127.0.0.1:{relay.getsockname()[1]}"
        finally:
            relay.sendto(b"", relay.getsockname())
            thread.join()


def call_with_one_loss(tmp_path, source, suite, *serving_flags):
    """Returns the call's row, and the folders of its two ends."""
    cipher = ("--suite", suite, "--curve", "P-256", "--no-warmup")
    timestamps = []

    def is_first_of_the_third_frame(packet):
        timestamps.append(packet[4:8])
        return len(set(timestamps)) == 3 and timestamps.count(packet[4:8]) == 1

    flags = ("--media", source, "--video-codec", "copy", "--duration", 0.4, "--calls", 1)
    flags += ("--mtu", 500, *serving_flags)
    with (
        serving(tmp_path / "served", *cipher, *flags) as (server, address),
        losing(address, is_first_of_the_third_frame) as relay,
    ):
        asked = ("--media", source.name, "--pcap")
        quickest("call", relay, *cipher, *asked, "--out", tmp_path / "called")
        assert server.wait(120) == 0
    both = (tmp_path / "called", tmp_path / "served")
    quickest("analyze", *both, *PATIENT, "--out", tmp_path / "joined")
    (row,) = rows(tmp_path / "joined/summary.csv")
    return row, both


def test_one_planted_loss_is_asked_for_by_a_nack_and_the_pixels_are_the_sources(tmp_path, films):
    source = films["received.mp4"]
    for attempt in range(3):
        (own := tmp_path / str(attempt)).mkdir()
        row, _ = call_with_one_loss(own, source, "srtp+sframe:unit=frame", "--playout", 9000)
        # Only the stream's last second pays for repairs, so a longer stall of the host allows none.
        if float(row["stall_max_ms"]) < 500:
            break

    trial = own / "called/trials/001"
    assert (row["repair"], row["repaired"], row["frames_shown"]) == ("nack", "1", "10")
    assert float(row["link_loss_pct"]) > float(row["loss_pct"]) == 0
    assert frame_hashes(trial / "received.mp4") == frame_hashes(source)
    [resent, *_] = rows(next(own.glob("served/trials/*/resent.csv")))
    fields = ("-T", "fields", "-e", "rtcp.rtpfb.nack_pid", "-e", "rtcp.length_check")
    nacks = ("-o", "rtp.heuristic_rtp:TRUE", "-Y", "rtcp.rtpfb.fmt == 1", *fields)
    found = subprocess.check_output([need("tshark"), "-r", trial / "wire.pcap", *nacks], text=True)
    assert found.split()[:2] in ([str(int(resent["seq"]) % 2**16), ok] for ok in ("1", "True"))


@pytest.mark.parametrize(
    ("name", "suite"), [("received.mp4", "ecies"), ("received.webm", "ecies:unit=frame")]
)
def test_one_planted_loss_freezes_the_frames_that_depend_on_it(tmp_path, films, name, suite):
    source = films[name]
    row, both = call_with_one_loss(tmp_path, source, suite, "--repair", "none")

    assert (row["frames_complete"], row["frames_shown"], row["frames_frozen"]) == ("9", "7", "3")
    assert round(float(row["loss_pct"]) * int(row["packets_sent"]) / 100) == 1
    assert (int(row["incomplete"]) > 0) == ("frame" in suite)
    pixels, steady = frame_hashes(source), tmp_path / "steady.nut"
    ffmpeg("-i", tmp_path / "called/trials/001" / name, "-vf", "fps=25", "-c:v", "ffv1", steady)
    assert frame_hashes(steady) == pixels[:2] + [pixels[1]] * 3 + pixels[5:]
    assert "Any lost packet freezes" in (tmp_path / "joined/report.html").read_text()
    groups = group_arms(measure_experiment(both, playout_ms=9000).arms)
    [excerpt] = excerpts_of(groups, 10**6, Player()).values()
    assert (excerpt.original, excerpt.played[0].account) == (None, "Of 10 frames: 3 frozen.")


def test_a_capture_is_replayed_and_its_addresses_and_names_reach_no_result(tmp_path):
    voice = made.voice()
    event = made.rtp(65_540, 2**32 - 500, b"\5\x8a\6\x40", 101)
    other = made.voice(payload_type=99, ssrc=7)
    sdp = "m=audio 6000 RTP/AVP 0 99\na=rtpmap:99 EVS/8000"
    file = made.write(tmp_path, [*voice[:5], voice[4], *voice[5:], event, *other], sdp=sdp)
    flags = ("--media", file, "--duration", 0.2, "--no-warmup", "--pcap")
    results = run(tmp_path, *PLAIN, *PATIENT, *flags)

    trial = results.trial(media="call.pcap:0x00000ABC")
    sound = b"".join(packet[12:] for packet in voice)
    decoded = ffmpeg("-f", "mulaw", "-ar", 8000, "-i", "-", "-f", "s16le", "-", input=sound)
    assert samples(trial / "received.wav") == decoded
    assert [row["payload_type"] for row in rows(trial / "sent.csv")] == ["0"] * 10 + ["101"]
    assert [row["mos"] != "" for row in results.summary] == [True, False]
    assert "leaves out 1 duplicate" in (results.folder / "report.html").read_text()
    private = [b"alice", b"Secret", b"example.com", made.ALICE.encode(), made.BOB.encode()]
    private += [socket.inet_aton(made.ALICE), socket.inet_aton(made.BOB)]
    for each in (each for each in results.folder.rglob("*") if each.is_file()):
        assert not [
            word for word in private if word in each.read_bytes() and each.suffix != ".html"
        ]
    assert made.BOB not in (results.folder / "report.html").read_text()


def test_a_sweep_of_the_bit_rate_trades_bits_for_pictures(tmp_path):
    flags = ("--media", "video", "--video-codec", "vp8", "--sweep", "video_bitrate=100,900kbit")
    low, high = run(tmp_path, *PLAIN, *PATIENT, *flags, "--duration", 1).summary
    assert float(low["payload_kbps"]) * 3 < float(high["payload_kbps"])
    assert 0.7 < float(low["ssim"]) < float(high["ssim"]) < 1
