"""Each payload format goes the whole way, from a file through a call to a playable file."""

import json
import subprocess

import numpy as np
import pytest
from media.prepared_media import lavfi, likeness_after_opus, speakers_file
from product import (
    PLAIN,
    SPEECH,
    ffmpeg,
    frame_hashes,
    mjpeg_hashes,
    rows,
    run,
    samples,
    shared,
)

pytestmark = pytest.mark.slow


def layout_of(file):
    listing = subprocess.check_output(
        ["ffprobe", "-v", "error", "-show_streams", "-of", "json", file]
    )
    return json.loads(listing)["streams"][0].get("channel_layout")


@pytest.mark.parametrize(("codec", "raw"), [("pcmu", "mulaw"), ("pcma", "alaw")])
def test_every_g711_code_decodes_as_in_ffmpeg(tmp_path, codec, raw):
    source = tmp_path / "codes.wav"
    ffmpeg("-f", raw, "-ar", 8000, "-i", "-", "-c", "copy", source, input=bytes(range(256)))
    results = run(tmp_path, *PLAIN, "--media", source, "--codec", codec, "--duration", 0.032)
    assert samples(results.trial() / "received.wav") == ffmpeg("-i", source, "-f", "s16le", "-")
    assert results.manifest["media"]["codes.wav"]["conversion"] == []


def test_l16_reaches_the_right_speakers_and_keeps_an_uneven_ptime(tmp_path):
    layouts = {"3.0": 3, "4.0": 4, "5.0(side)": 5, "FL+FR+FC+FLC+FRC+BC": 6}
    files = [speakers_file(tmp_path / f"{n}.wav", name, n) for name, n in layouts.items()]
    clip = lavfi(tmp_path / "clip.wav", "anoisesrc=d=0.2:r=44100")
    media = ("--media", ",".join(map(str, [*files, clip])))
    results = run(tmp_path, *PLAIN, *media, "--codec", "l16", "--ptime", 5, "--duration", 0.2)
    for file in files:
        received = results.trial(media=file.name) / "received.wav"
        assert layout_of(received) == layout_of(file)
        assert ffmpeg("-i", received, "-f", "s16le", "-") == ffmpeg("-i", file, "-f", "s16le", "-")

    trial = results.trial(media="clip.wav")
    assert [row["plain_bytes"] for row in rows(trial / "sent.csv")] == ["442", "440"] * 20
    assert samples(trial / "received.wav") == samples(clip)
    assert json.loads((trial / "client.json").read_text())["packets_opened"] == 40


def test_opus_arrives_as_sound(tmp_path):
    clip = tmp_path / "clip.wav"
    ffmpeg("-ss", 0.5, "-t", 0.43, "-i", SPEECH, "-ar", 48000, clip)
    flags = ("--media", clip, "--codec", "opus", "--duration", 1.01)
    results = run(tmp_path, *PLAIN, *flags, env={"PTIME": "40"})
    timestamps = [int(row["rtp_timestamp"]) for row in rows(results.trial() / "sent.csv")]
    assert list(np.diff(timestamps) % 2**32) == [1920] * 25
    assert results.manifest["media"]["clip.wav"]["ptime_ms"] == 40
    heard = np.frombuffer(samples(results.trial() / "received.wav"), "<i2")
    assert len(heard) == 48480
    assert likeness_after_opus(heard, clip) > 0.8


def test_jpeg_frames_arrive_with_their_pixels(tmp_path):
    sources = [shared(f"media/video/{name}") for name in ("iptc.jpg", "mjpeg.jpg")]
    results = run(tmp_path, *PLAIN, "--media", ",".join(map(str, sources)), "--duration", 0.12)
    for source in sources:
        assert results.manifest["media"][source.name]["conversion"] == []
        received = mjpeg_hashes(results.trial(media=source.name) / "received.mjpeg")
        assert received == frame_hashes(source) * 3


def test_awkward_names_reach_the_terminal_and_the_results_as_text(tmp_path):
    wav, film = tmp_path / "-é, 100%d: <b>.wav", tmp_path / "café ñ 日本.mp4"
    noise = "anoisesrc=seed=1:sample_rate=8000:duration=0.2"
    lavfi(f"file:{wav}", noise)
    lavfi(film, noise, "-f", "lavfi", "-i", "testsrc=size=320x240:rate=25:duration=0.2")
    media = (f"--media={wav.name}", f"--media={film.name}")
    results = run(tmp_path, *PLAIN, *media, "--codec", "l16", "--duration", 0.2, cwd=tmp_path)

    assert samples(results.trial(media=f"'{wav.name}") / "received.wav") == samples(wav)
    assert len(set(mjpeg_hashes(results.trial(media=f"{film.name}:video") / "received.mjpeg"))) == 5
    assert f"Media {film.name}:audio: converted from aac" in results.stderr
    assert "<b>.wav" not in (results.folder / "report.html").read_text()
