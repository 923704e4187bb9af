"""Whole calls, between real processes."""

import hashlib
import json
import re
import statistics
import subprocess

import numpy as np
import pytest
from product import (
    CLIP,
    NEVER_LATE,
    PLAIN,
    ROOT,
    SPEECH,
    ffmpeg,
    mjpeg_hashes,
    need,
    rows,
    run,
    samples,
)

pytestmark = [pytest.mark.slow, pytest.mark.optimised]

SHIPPED_ON = ("warmup", "awake", "rerun", "plots")


@pytest.fixture(scope="module")
def ideal(tmp_path_factory):
    """It measures as the product is shipped, which the other tests turn off to save time."""
    flags = ("--curve", "ew256357", "--codec", "l16", "--link", "ideal", "--repeats", 1, "--pcap")
    with pytest.MonkeyPatch.context() as patch:
        for name in SHIPPED_ON:
            patch.delenv(name.upper())
        return run(tmp_path_factory.mktemp("ideal"), *flags, *NEVER_LATE, "--duration", 2)


@pytest.fixture(scope="module")
def lossy(tmp_path_factory):
    flags = ("--media", "audio", "--curve", "EW256357", "--suite", "none,ecies", "--repeats", 1)
    link = ("--link", "delay 40ms 5ms loss 5%", "--shaper", "relay", "--seed", 1)
    return run(tmp_path_factory.mktemp("lossy"), *flags, *link, "--duration", 12, "--pcap")


def test_by_default_the_ends_are_warm_and_on_cores_of_their_own(ideal):
    assert all(ideal.manifest["experiment"][name] for name in SHIPPED_ON)
    for trial in ideal.manifest["trials"]:
        assert trial["quiet"]["obstacle"] or {"client", "server"} <= trial["quiet"]["cores"].keys()
        for end in ("client.json", "server.json"):
            summary = json.loads((ideal.folder / "trials" / trial["id"] / end).read_text())
            assert summary["health"]["warmup_packets"] > 0


def test_the_received_wav_has_the_sources_samples(ideal):
    assert samples(ideal.trial(media="audio") / "received.wav") == samples(SPEECH)[: 2 * 16000 * 2]


def test_the_received_frames_have_the_sources_pixels(ideal):
    assert mjpeg_hashes(ideal.trial(media="video") / "received.mjpeg") == mjpeg_hashes(CLIP)[:50]


def test_the_wire_is_sealed_and_within_the_mtu(ideal):
    trial = ideal.trial(media="video")
    assert max(int(row["wire_bytes"]) for row in rows(trial / "sent.csv")) in range(1185, 1201)
    assert CLIP.read_bytes()[2000:2032] not in (trial / "wire.pcap").read_bytes()
    assert float(ideal.row(media="audio")["overhead_bytes"]) == 145


def test_packets_are_due_by_the_media_clock_and_never_sent_early(ideal):
    sent = rows(ideal.trial(media="audio") / "sent.csv")
    first = int(sent[0]["due_ns"])
    assert [int(row["due_ns"]) - first for row in sent] == [20_000_000 * i for i in range(100)]
    assert all(int(row["seal_start_ns"]) >= int(row["due_ns"]) for row in sent)


def test_the_folder_has_plots_a_report_and_the_record_of_the_run(ideal):
    assert f"Report: {ideal.folder}/report.html" in ideal.stdout
    assert "2/2" in ideal.stderr
    for pattern in (
        "delay*audio*.png",
        "delay*video*.svg",
        "jitter*audio*.svg",
        "jitter*video*.png",
    ):
        assert list((ideal.folder / "plots").glob(pattern))
    assert ideal.row(media="audio")["curve"] == "EW256357"
    assert ideal.manifest["shaper"] == "none"
    assert str(ROOT) not in json.dumps(ideal.manifest["java_options"])
    assert (
        ideal.manifest["media"]["audio"]["sha256"]
        == hashlib.sha256(SPEECH.read_bytes()).hexdigest()
    )
    assert [medium["conversion"] for medium in ideal.manifest["media"].values()] == [[], []]


@pytest.mark.parametrize("suite", ["none", "ecies"])
def test_delay_and_loss_are_those_that_were_set(lossy, suite):
    sent = {row["seq"]: row for row in rows(lossy.trial(suite=suite) / "sent.csv")}
    received = rows(lossy.trial(suite=suite) / "received.csv")
    transit = [(int(r["arrival_ns"]) - int(sent[r["seq"]]["seal_end_ns"])) / 1e6 for r in received]
    # A busy host can only add delay, so the lower side is the tight one.
    assert 35 <= min(transit) < 37.5
    assert statistics.median(transit) > 39.3
    assert statistics.quantiles(transit, n=10)[0] < 43
    assert float(lossy.row(suite=suite)["loss_pct"]) == pytest.approx(5, abs=2.5)


@pytest.mark.parametrize("suite", ["none", "ecies"])
def test_every_packet_is_opened_once_or_counted_lost(lossy, suite):
    row, trial = lossy.row(suite=suite), lossy.trial(suite=suite)
    sent = [each["seq"] for each in rows(trial / "sent.csv")]
    opened = [each["seq"] for each in rows(trial / "received.csv") if each["status"] == "ok"]
    assert len(set(opened)) == len(opened) == int(row["packets_received"])
    assert set(opened) < set(sent)
    assert len(sent) == int(row["packets_sent"]) == 600
    assert float(row["loss_pct"]) == pytest.approx(100 * (1 - len(opened) / 600), abs=1e-3)
    assert json.loads((trial / "link.json").read_text())["down"]["dropped"] >= 600 - len(opened)


def lost_positions(trial):
    opened = {row["seq"] for row in rows(trial / "received.csv")}
    return [i for i, row in enumerate(rows(trial / "sent.csv")) if row["seq"] not in opened]


def test_the_arms_of_a_block_lose_the_same_packets(lossy):
    assert lost_positions(lossy.trial(suite="none")) == lost_positions(lossy.trial(suite="ecies"))


def test_only_lost_or_late_audio_is_made_up_and_a_short_clip_loops(lossy):
    mu_law = ffmpeg("-i", SPEECH, "-ar", 8000, "-f", "mulaw", "-")
    source = ffmpeg("-f", "mulaw", "-i", "-", "-f", "s16le", "-", input=2 * mu_law)
    trial, row = lossy.trial(suite="ecies"), lossy.row(suite="ecies")
    spoken, heard = (
        np.frombuffer(each[: 12 * 16000], "<i2").reshape(-1, 160)[:, 80:130]  # clear of any blend
        for each in (source, samples(trial / "received.wav"))
    )
    changed, lost = set(np.flatnonzero((spoken != heard).any(axis=1))), lost_positions(trial)
    assert len(changed - set(lost)) <= int(row["late"])
    assert heard[lost].std() > spoken[lost].std() / 3
    assert float(row["stoi"]) < 0.99


def test_tshark_reads_the_capture_and_agrees_on_loss_and_jitter(lossy):
    capture = lossy.trial(suite="ecies") / "wire.pcap"
    tshark = [need("tshark"), "-r", capture, "-o", "rtp.heuristic_rtp:TRUE"]
    # Left to itself, it may take a random port for another protocol's.
    tshark += ["-o", "udp.try_heuristic_first:TRUE"]
    streams = subprocess.check_output([*tshark, "-q", "-z", "rtp,streams"], text=True)
    found = re.search(r"g711U\s+(\d+)\s+\d+ \(.*\)((?:\s+[\d.]+){6})", streams)
    row = lossy.row(suite="ecies")
    assert found[1] == row["packets_received"]
    assert float(found[2].split()[4]) == pytest.approx(float(row["arrival_jitter_ms"]), rel=0.02)
    checked = [*tshark, "-o", "ip.check_checksum:TRUE", "-o", "udp.check_checksum:TRUE"]
    fields = ["-T", "fields", "-e", "ip.checksum.status", "-e", "udp.checksum.status"]
    assert set(subprocess.check_output([*checked, *fields], text=True).split()) == {"1"}


def test_gstreamer_rebuilds_our_jpeg_packets(tmp_path):
    trial = run(tmp_path, *PLAIN, "--media", "video", "--duration", 0.4, "--pcap").trial()
    caps = "application/x-rtp,media=video,clock-rate=90000,encoding-name=JPEG,payload=26"
    fields = ["-Y", "udp.payload[0] == 80", "-T", "fields", "-e", "udp.payload"]
    payloads = subprocess.check_output(
        [need("tshark"), "-r", trial / "wire.pcap", *fields], text=True
    )
    packets = [bytes.fromhex(line) for line in payloads.split()]
    (tmp_path / "rtp").write_bytes(b"".join(len(packet).to_bytes(2) + packet for packet in packets))
    stream = caps.replace("x-rtp", "x-rtp-stream")
    pipeline = (
        f"filesrc location=rtp ! {stream} ! rtpstreamdepay ! rtpjpegdepay ! filesink location=j"
    )
    subprocess.run([need("gst-launch-1.0"), "-q", *pipeline.split()], cwd=tmp_path, check=True)
    assert mjpeg_hashes(tmp_path / "j") == mjpeg_hashes(CLIP)[:10]


def test_reordered_video_is_not_lost_and_incomplete_frames_are_left_out(tmp_path):
    links = ("--link", "delay 50ms 1ms", "--link", "loss 5% duplicate 5%", "--shaper", "relay")
    results = run(
        tmp_path,
        "--suite",
        "none",
        "--media",
        "video",
        *links,
        "--repeats",
        1,
        "--duration",
        2,
        "--seed",
        1,
    )
    source = mjpeg_hashes(CLIP)[:50]

    row = results.row(link="delay 50ms 1ms")
    assert int(row["reordered"]) > 0
    assert float(row["loss_pct"]) == 0
    assert mjpeg_hashes(results.trial(link="delay 50ms 1ms") / "received.mjpeg") == source

    trial = results.trial(link="loss 5% duplicate 5%")
    stamps = [each["rtp_timestamp"] for each in rows(trial / "sent.csv")]
    damaged = {stamps[position] for position in lost_positions(trial)}
    whole = [
        h for h, stamp in zip(source, dict.fromkeys(stamps), strict=True) if stamp not in damaged
    ]
    assert 0 < len(whole) < 50
    assert mjpeg_hashes(trial / "received.mjpeg") == whole
    assert int(results.row(link="loss 5% duplicate 5%")["duplicates"]) > 0


def test_a_datagram_over_2048_bytes_is_read_whole(tmp_path):
    flags = ("--media", "video", "--link", "delay 1ms", "--shaper", "relay", "--curve", "p256")
    results = run(tmp_path, *flags, "--mtu", 9000, "--repeats", 1, "--duration", 0.4)
    assert min(int(row["wire_bytes"]) for row in rows(results.trial() / "sent.csv")) > 2048
    assert results.row()["rejected"] == "0"
    assert mjpeg_hashes(results.trial() / "received.mjpeg") == mjpeg_hashes(CLIP)[:10]
