"""People's files arrive whole, and the manifest says what was done to them."""

import json
import shutil
import socket
import subprocess
import wave

import numpy as np
import pytest
from product import (
    PLAIN,
    SPEECH,
    ffmpeg,
    frame_hashes,
    mjpeg_hashes,
    refusal,
    rows,
    run,
    samples,
    shared,
)

from curvecall._common.errors import BadInput
from curvecall._experiment.loading import Experiment
from curvecall._experiment.protections import choose_ciphers
from curvecall._media import prepare_media

# An EXIF thumbnail; no Huffman tables, with restart markers; one quantisation table.
CARRIED_AS_THEY_ARE = ["iptc.jpg", "mjpeg.jpg", "generated-420-standard-tables.mjpeg"]


def prepare(tmp_path, *files, suite="none", curves=("EW256357",), **settings):
    experiment = Experiment(media=list(map(str, files)), suite=[suite], curve=curves, **settings)
    protections = [cipher.protection for cipher in choose_ciphers(experiment)]
    return prepare_media(experiment, protections, tmp_path)


def write_wav(path, data, rate=8000):
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, rate, 0, "NONE", ""))
        file.writeframes(data)
    return path


def test_no_header_bytes_in_the_sound_and_a_short_last_packet(tmp_path):
    sound = np.random.default_rng(1).integers(-32768, 32767, 7999, dtype="<i2").tobytes()
    source = tmp_path / "-é, 100%d: <b>.wav"
    ffmpeg("-f", "s16le", "-ar", 8000, "-i", "-", f"file:{source}", input=sound)
    assert source.read_bytes().index(sound) == 78
    tiny = write_wav(tmp_path / "tiny.wav", sound[:18])
    media = ("--media", source, "--media", tiny)
    results = run(tmp_path, *PLAIN, *media, "--codec", "l16", "--duration", 7999 / 8000)

    trial = results.trial(media=f"'{source.name}")
    assert samples(trial / "received.wav") == sound
    assert [row["plain_bytes"] for row in rows(trial / "sent.csv")] == ["320"] * 49 + ["318"]
    assert samples(results.trial(media="tiny.wav") / "received.wav") == (sound[:18] * 889)[:15998]
    assert "<b>.wav" not in (results.folder / "report.html").read_text()


@pytest.mark.parametrize(("codec", "raw"), [("pcmu", "mulaw"), ("pcma", "alaw")])
def test_every_g711_code_decodes_as_in_ffmpeg(tmp_path, codec, raw):
    source = tmp_path / "codes.wav"
    ffmpeg("-f", raw, "-ar", 8000, "-i", "-", "-c", "copy", source, input=bytes(range(256)))
    results = run(tmp_path, *PLAIN, "--media", source, "--codec", codec, "--duration", 0.032)
    assert samples(results.trial() / "received.wav") == ffmpeg("-i", source, "-f", "s16le", "-")
    assert results.manifest["media"]["codes.wav"]["conversion"] == []


@pytest.mark.parametrize(
    ("name", "codec", "said"),
    [
        ("test-8000Hz-le-3ch-5S-24bit.wav", "l16", "from pcm_s24le"),
        ("test-8000Hz-le-1ch-1byte-ulaw.wav", "l16", "from pcm_mulaw"),
        ("test-48000Hz-2ch-64bit-float-le-wavex.wav", "l16", "from pcm_f64le"),
        ("test-8000Hz-le-2ch-1byteu.wav", "pcmu", "2 channels to mono"),
        ("test-44100Hz-le-1ch-4bytes-rf64.wav", "pcma", "44100 Hz to 8000 Hz"),
    ],
)
def test_other_wavs_are_converted_and_the_record_says_how(tmp_path, name, codec, said):
    (medium,) = prepare(tmp_path, shared(f"media/wav/{name}"), codec=codec).values()
    assert said in "; ".join(medium.record.conversion)


def test_l16_shortens_its_packets_to_fit_every_arm(tmp_path):
    source = shared("media/wav/test-44100Hz-2ch-32bit-float-le.wav")
    # 5 ms is 880 bytes, which takes 1,037 on EW256357 and 1,105 on P-521.
    for index, (curves, ticks) in enumerate([(["EW256357"], 220), (["EW256357", "P-521"], 176)]):
        (tmp_path / str(index)).mkdir()
        (medium,) = prepare(
            tmp_path / str(index), source, suite="ecies", curves=curves, codec="l16", mtu=1100
        ).values()
        assert (medium.format.clock_rate, medium.format.channels) == (44100, 2)
        assert medium.format.ticks_per_unit == ticks


def test_audio_that_cannot_fit_names_the_mtu_that_would(tmp_path):
    with pytest.raises(BadInput, match="--mtu 317 would work"):
        prepare(tmp_path, SPEECH, suite="ecies", mtu=316)


def test_frames_that_rfc_2435_can_carry_keep_their_pixels(tmp_path):
    sources = [shared(f"media/video/{name}") for name in CARRIED_AS_THEY_ARE]
    results = run(tmp_path, *PLAIN, "--media", ",".join(map(str, sources)), "--duration", 0.12)
    for source in sources:
        assert results.manifest["media"][source.name]["conversion"] == []
        received = mjpeg_hashes(results.trial(media=source.name) / "received.mjpeg")
        assert received == (frame_hashes(source) * 3)[:3]


def thumbnail(file):
    small = ("-frames", 1, "-vf", "format=rgb24,scale=32:32", "-f", "rawvideo", "-")
    return np.frombuffer(ffmpeg("-i", file, *small), np.uint8).astype(int)


def test_every_other_shared_picture_becomes_frames_of_the_same_picture(tmp_path):
    sources = [f for f in shared("media/video").iterdir() if f.name not in CARRIED_AS_THEY_ARE]
    media = prepare(tmp_path, *sources, duration=0.1)
    pictures = [medium for medium in media.values() if medium.record.kind == "video"]
    for source, medium in zip(sources, pictures, strict=True):
        assert np.abs(thumbnail(source) - thumbnail(medium.file)).mean() < 3, source
    for name, said in {
        "hopper.jpg": "Huffman",
        "hopper_gray.jpg": "grey",
        "generated-422.mjpeg": "2x2 1x2 1x2",
        "photoshop-200dpi.jpg": "1x1 1x1 1x1",
        "tower_progressive.jpg": "progressive",
        "testorig.jpg": "scaled from 227x149 to 224x152",
    }.items():
        assert said in "; ".join(media[name].record.conversion)


def test_every_shared_wav_keeps_all_its_samples(tmp_path):
    sources = sorted(shared("media/wav").iterdir())
    media = prepare(tmp_path, *sources, codec="l16")
    for source, medium in zip(sources, media.values(), strict=True):
        assert medium.file.read_bytes() == ffmpeg("-i", source, "-f", "s16be", "-"), source


def test_common_formats_under_awkward_names_arrive_whole(tmp_path):
    sound = ("-f", "lavfi", "-i", "anoisesrc=seed=1:sample_rate=16000:duration=0.2")
    picture = ("-f", "lavfi", "-i", "testsrc=size=320x240:rate=25:duration=0.2")
    inputs = {
        "-dash.mp3": sound,
        "two  words.FLAC": sound,
        "café ñ 日本.mp4": (*sound, *picture),
        "it's.avi": picture,
    }
    for name, arguments in inputs.items():
        ffmpeg(*arguments, tmp_path / name)
    flags = ("--codec", "l16", "--duration", 0.2, "--no-warmup", "--no-plots")
    results = run(tmp_path, *PLAIN, *flags, *(f"--media={name}" for name in inputs), cwd=tmp_path)

    for name, label in (
        ("-dash.mp3", "'-dash.mp3"),
        ("two  words.FLAC", "two  words.FLAC"),
        ("café ñ 日本.mp4", "café ñ 日本.mp4:audio"),
    ):
        decoded = ffmpeg("-i", tmp_path / name, "-f", "s16le", "-")
        assert samples(results.trial(media=label) / "received.wav") == decoded[:6400]
    for name, label in (("café ñ 日本.mp4", "café ñ 日本.mp4:video"), ("it's.avi", "it's.avi")):
        received = results.trial(media=label) / "received.mjpeg"
        assert len(set(mjpeg_hashes(received))) == 5
        assert np.abs(thumbnail(tmp_path / name) - thumbnail(received)).mean() < 3


def test_a_url_in_a_playlist_is_never_fetched(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/sound.ts"
        playlist = f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{url}\n#EXT-X-ENDLIST\n"
        (tmp_path / "list.m3u8").write_text(playlist)
        assert "cannot read" in refusal("run", "--media", "list.m3u8", cwd=tmp_path)
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_a_file_past_the_size_limit_is_refused(tmp_path):
    with (tmp_path / "huge.wav").open("wb") as sparse:
        sparse.truncate((64 << 30) + 1)
    assert "over the limit of 64 GB" in refusal("run", "--media", "huge.wav", cwd=tmp_path)


def test_a_picture_too_wide_is_scaled_in_proportion(tmp_path):
    ffmpeg("-f", "lavfi", "-i", "testsrc2=size=4080x400", "-frames", 1, tmp_path / "wide.png")
    (medium,) = prepare(tmp_path, tmp_path / "wide.png").values()
    assert "scaled from 4080x400 to 2040x200" in medium.record.conversion


def test_a_film_with_sound_gives_both_at_its_own_frame_rate(tmp_path):
    source = shutil.copy(shared("media/video/generated-420-with-audio.avi"), tmp_path / "film.avi")
    media = prepare(tmp_path, source)
    assert list(media) == ["film.avi:audio", "film.avi:video"]
    assert media["film.avi:video"].format.ticks_per_unit == 9000
    assert len(mjpeg_hashes(media["film.avi:video"].file)) == 10


def test_the_samples_are_small_and_move():
    folder = SPEECH.parent
    assert sum(file.stat().st_size for file in folder.iterdir()) < 2_000_000
    hashes = mjpeg_hashes(folder / "clip.mjpeg")
    assert len(set(hashes)) == len(hashes) > 100
    probe = subprocess.check_output(
        ["ffprobe", "-v", "error", "-show_format", "-of", "json", SPEECH]
    )
    assert float(json.loads(probe)["format"]["duration"]) == pytest.approx(10, abs=1)


def test_text_is_not_taken_for_a_film(tmp_path):
    (tmp_path / "notes.txt").write_text("some notes\n" * 200)
    with pytest.raises(BadInput, match="neither sound nor picture"):
        prepare(tmp_path, tmp_path / "notes.txt")
