"""People's files are sent whole, and the record says what was done to them."""

import json
import math
import shutil
import socket
import subprocess

import numpy as np
import pytest
from media.prepared_media import (
    NONE,
    ecies,
    frames,
    gstreamers_frames,
    payloads,
    pixels,
    prepare,
    prepare_labelled,
    said,
    sent,
    sound,
    thumbnail,
    write_wav,
)
from product import (
    SPEECH,
    ffmpeg,
    frame_hashes,
    mjpeg_hashes,
    shared,
)

from curvecall._common.errors import BadInput

# An EXIF thumbnail; no Huffman tables, with restart markers; one quantisation table.
CARRIED_AS_THEY_ARE = ["iptc.jpg", "mjpeg.jpg", "generated-420-standard-tables.mjpeg"]


def test_no_header_bytes_in_the_sound_and_a_short_last_packet(tmp_path):
    noise = np.random.default_rng(1).integers(-32768, 32767, 7999, dtype="<i2")
    source = tmp_path / "-é, 100%d: <b>.wav"
    ffmpeg("-f", "s16le", "-ar", 8000, "-i", "-", f"file:{source}", input=noise.tobytes())
    assert source.read_bytes().index(noise.tobytes()) == 78
    tiny = write_wav(tmp_path / "tiny.wav", noise[:9].tobytes())
    whole, looped = prepare(tmp_path, source, tiny, codec="l16", duration=7999 / 8000)

    assert np.array_equal(sound(whole)[0], noise)
    assert [len(packet.payload) for packet in sent(whole)] == [320] * 49 + [318]
    assert np.array_equal(sound(looped)[0], np.resize(noise[:9], 7999))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "codec", "words"),
    [
        ("test-8000Hz-le-3ch-5S-24bit.wav", "l16", "from pcm_s24le"),
        ("test-8000Hz-le-1ch-1byte-ulaw.wav", "l16", "from pcm_mulaw"),
        ("test-48000Hz-2ch-64bit-float-le-wavex.wav", "l16", "from pcm_f64le"),
        ("test-8000Hz-le-2ch-1byteu.wav", "pcmu", "2 channels to mono"),
        ("test-44100Hz-le-1ch-4bytes-rf64.wav", "pcma", "44100 Hz to 8000 Hz"),
    ],
)
def test_other_wavs_are_converted_and_the_record_says_how(tmp_path, name, codec, words):
    (medium,) = prepare(tmp_path, shared(f"media/wav/{name}"), codec=codec)
    assert words in said(medium)


@pytest.mark.slow
def test_l16_shortens_its_packets_to_fit_every_arm(tmp_path):
    source = shared("media/wav/test-44100Hz-2ch-32bit-float-le.wav")
    # 5 ms is 880 bytes, which takes 1,037 on EW256357 and 1,105 on P-521.
    for curves, ticks in [(["EW256357"], 220), (["EW256357", "P-521"], 176)]:
        protections = list(map(ecies, curves))
        (medium,) = prepare(tmp_path, source, protections=protections, codec="l16", mtu=1100)
        assert (medium.format.clock_rate, medium.format.channels) == (44100, 2)
        assert medium.format.ticks_per_unit == ticks
        assert len({packets.file for packets in medium.packets.values()}) == 1


@pytest.mark.slow
def test_audio_that_cannot_fit_names_the_mtu_that_would(tmp_path):
    with pytest.raises(BadInput, match="--mtu 317 would work"):
        prepare(tmp_path, SPEECH, protections=[ecies("EW256357")], mtu=316)


def test_each_protection_gets_frames_cut_to_fill_its_datagrams(tmp_path):
    protections = [NONE, ecies("EW256357"), ecies("P-256"), ecies("EW256357", "tuned")]
    audio, video = prepare(tmp_path, "audio", "video", protections=protections, duration=0.2)
    plain, first, _, same_curve = (video.packets[each] for each in protections)
    assert plain.max_payload == 1200 - 12 > first.max_payload
    assert first == same_curve
    assert first.file != plain.file
    for each in protections:
        longest = max(len(packet.payload) for packet in sent(video, each))
        assert longest == video.packets[each].max_payload == audio.packets[each].max_payload
    assert pixels(gstreamers_frames(video, protections[1])) == pixels(frames(video))


@pytest.mark.slow
@pytest.mark.parametrize("name", CARRIED_AS_THEY_ARE)
def test_frames_that_rfc_2435_can_carry_keep_their_pixels(tmp_path, name):
    source = shared(f"media/video/{name}")
    (medium,) = prepare(tmp_path, source, duration=0.12)
    assert medium.record.conversion == ()
    theirs = gstreamers_frames(medium)
    assert mjpeg_hashes(theirs) == (frame_hashes(source) * 3)[:3]
    assert pixels(frames(medium)) == pixels(theirs)


@pytest.mark.slow
def test_every_other_shared_picture_becomes_frames_of_the_same_picture(tmp_path):
    sources = [f for f in shared("media/video").iterdir() if f.name not in CARRIED_AS_THEY_ARE]
    media = prepare_labelled(tmp_path, *sources, duration=0.1)
    pictures = [medium for medium in media.values() if medium.record.kind == "video"]
    for source, medium in zip(sources, pictures, strict=True):
        assert np.abs(thumbnail(source) - thumbnail(frames(medium))).mean() < 3, source
    for name, words in {
        "hopper.jpg": "Huffman",
        "hopper_gray.jpg": "grey",
        "generated-422.mjpeg": "2x2 1x2 1x2",
        "photoshop-200dpi.jpg": "1x1 1x1 1x1",
        "tower_progressive.jpg": "progressive",
        "testorig.jpg": "scaled from 227x149 to 224x152",
    }.items():
        assert words in said(media[name])


@pytest.mark.slow
def test_every_shared_wav_keeps_all_its_samples(tmp_path):
    sources = sorted(shared("media/wav").iterdir())
    for source, medium in zip(sources, prepare(tmp_path, *sources, codec="l16"), strict=True):
        once, looped = ffmpeg("-i", source, "-f", "s16be", "-"), payloads(medium)
        assert len(looped) >= len(once), source
        assert looped == (once * math.ceil(len(looped) / len(once)))[: len(looped)], source


@pytest.mark.slow
def test_common_formats_under_awkward_names_are_sent_whole(tmp_path, monkeypatch):
    noise = ("-f", "lavfi", "-i", "anoisesrc=seed=1:sample_rate=16000:duration=0.2")
    picture = ("-f", "lavfi", "-i", "testsrc=size=320x240:rate=25:duration=0.2")
    inputs = {
        "-dash.mp3": noise,
        "two  words.FLAC": noise,
        "café ñ 日本.mp4": (*noise, *picture),
        "it's.avi": picture,
    }
    for name, arguments in inputs.items():
        ffmpeg(*arguments, tmp_path / name)
    monkeypatch.chdir(tmp_path)
    media = prepare_labelled(tmp_path, *inputs, codec="l16", duration=0.2)

    for label in ("-dash.mp3", "two  words.FLAC", "café ñ 日本.mp4:audio"):
        decoded = ffmpeg("-i", tmp_path / label.partition(":")[0], "-f", "s16be", "-")
        assert payloads(media[label]) == decoded[:6400]
    for label in ("café ñ 日本.mp4:video", "it's.avi"):
        shown, source = frames(media[label]), tmp_path / label.partition(":")[0]
        assert len(set(pixels(shown))) == 5
        assert np.abs(thumbnail(source) - thumbnail(shown)).mean() < 3


def test_a_url_in_a_playlist_is_never_fetched(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/sound.ts"
        playlist = f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{url}\n#EXT-X-ENDLIST\n"
        (tmp_path / "list.m3u8").write_text(playlist)
        with pytest.raises(BadInput, match=r"^.*cannot read.*\Z"):
            prepare(tmp_path, tmp_path / "list.m3u8")
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_a_file_past_the_size_limit_is_refused(tmp_path):
    with (tmp_path / "huge.wav").open("wb") as sparse:
        sparse.truncate((64 << 30) + 1)
    with pytest.raises(BadInput, match="over the limit of 64 GB"):
        prepare(tmp_path, tmp_path / "huge.wav")


@pytest.mark.slow
def test_a_picture_too_wide_is_scaled_in_proportion(tmp_path):
    ffmpeg("-f", "lavfi", "-i", "testsrc2=size=4080x400", "-frames", 1, tmp_path / "wide.png")
    (medium,) = prepare(tmp_path, tmp_path / "wide.png")
    assert "scaled from 4080x400 to 2040x200" in medium.record.conversion


@pytest.mark.slow
def test_a_film_with_sound_gives_both_at_its_own_frame_rate(tmp_path):
    source = shutil.copy(shared("media/video/generated-420-with-audio.avi"), tmp_path / "film.avi")
    media = prepare_labelled(tmp_path, source, duration=2)
    assert list(media) == ["film.avi:audio", "film.avi:video"]
    assert media["film.avi:video"].format.ticks_per_unit == 9000
    shown = pixels(frames(media["film.avi:video"]))
    assert (len(set(shown)), shown) == (10, shown[:10] * 2)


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
