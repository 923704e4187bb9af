"""Sound is sent as a player would play it, or the record says what differs."""

from itertools import chain

import numpy as np
import pytest
from media.prepared_media import lavfi, prepare, said, sound, speakers_file
from PIL import Image
from product import ffmpeg

from curvecall._common.errors import BadInput
from curvecall._media.prepare import announce_conversions

TONE = "0.5*sin(2*PI*440*t)"


def pitch(channel, rate):
    spectrum = np.abs(np.fft.rfft(channel))
    return round(spectrum.argmax() * rate / len(channel), -1)


def test_a_telephony_file_is_sent_at_its_pitch(tmp_path):
    source = lavfi(tmp_path / "t.ul", f"aevalsrc={TONE}:s=8000:d=1", "-f", "mulaw")
    (medium,) = prepare(tmp_path, source, duration=0.5)
    assert pitch(sound(medium)[0], 8000) == 440
    assert "8000 Hz mono, by its extension" in said(medium)


def test_stereo_in_opposite_phase_is_heard(tmp_path):
    source = lavfi(tmp_path / "anti.wav", f"aevalsrc={TONE}|-{TONE}:d=1")
    (medium,) = prepare(tmp_path, source, duration=0.5)
    (mono,) = sound(medium)
    assert (pitch(mono, 8000), mono.max()) == (440, pytest.approx(16384, rel=0.05))
    assert "cancel each other" in said(medium)
    assert "warning: media anti.wav: its channels cancel each" in medium.notices("anti.wav")[-1]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("layout", "wire", "warned"),
    [
        ("3.0", [1, 2, 3], None),  # l r c
        ("4.0", [1, 3, 2, 4], None),  # l c r S
        ("5.0", [1, 2, 3, 4, 5], None),  # Fl Fr Fc Sl Sr
        ("FL+FR+FC+FLC+FRC+BC", [1, 4, 3, 2, 5, 6], None),  # l lc c r rc S
        ("quad", [1, 3, 2, 4], "(FL+FR+BL+BR) are not RFC 3551's"),
        ("5.1", [1, 4, 3, 2, 5, 6], "will play as FL+FR+FC+FLC+FRC+BC"),
        ("7.1", [1, 2, 3, 4, 5, 6, 7, 8], "no order for 8 channels"),
    ],
)
def test_l16_is_in_rfc_3551s_order_on_the_wire(tmp_path, layout, wire, warned):
    (medium,) = prepare(
        tmp_path, speakers_file(tmp_path / "many.wav", layout, len(wire)), codec="l16", duration=0.2
    )
    assert [pitch(channel, 8000) / 100 for channel in sound(medium)] == wire
    assert [warned in warning for warning in medium.warnings] == [True] * bool(warned)


@pytest.mark.slow
def test_headerless_telephony_files_keep_their_pitch(tmp_path):
    files = {
        "t.ulaw": ("mulaw", 8000),
        "t.alaw": ("alaw", 8000),
        "T.AL": ("alaw", 8000),
        "t.sln": ("s16le", 8000),
        "t.sln16": ("s16le", 16000),
        "t.g722": ("g722", 16000),
        "has-a-header.ulaw": ("wav", 22050),
    }
    outputs = [("-ar", rate, "-f", raw, tmp_path / name) for name, (raw, rate) in files.items()]
    ffmpeg("-f", "lavfi", "-i", f"aevalsrc={TONE}:s=48000:d=1", *chain(*outputs))
    for name, (_, rate) in files.items():
        (medium,) = prepare(tmp_path, tmp_path / name, codec="l16", duration=2)
        once, again = sound(medium).reshape(2, -1)
        assert np.array_equal(once, again), name
        assert (medium.format.clock_rate, len(once), pitch(once, rate)) == (rate, rate, 440), name


def test_bare_samples_of_an_unknown_rate_are_refused_or_warned_of(tmp_path):
    for name in ("t.raw", "t.sw"):
        lavfi(tmp_path / name, f"aevalsrc={TONE}:s=8000:d=1", "-f", "s16le")
    with pytest.raises(BadInput, match=r"t\.raw has no header"):
        prepare(tmp_path, tmp_path / "t.raw")
    assert (
        "FFmpeg guesses pcm_s16le, 44100 Hz" in prepare(tmp_path, tmp_path / "t.sw")[0].warnings[0]
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("channels", "words", "heard"),
    [
        (f"0|{TONE}", "mixed from 2 channels to mono; converted", True),
        (f"0|0|0|{TONE}|0|0.1*sin(2*PI*440*t):c=5.1", "channel 4 is taken for the LFE", True),
        ("|".join([TONE] * 9), "equal share", True),
        ("0.5*sin(2*PI*9000*t)", "above 4000 Hz", False),
    ],
)
def test_a_mix_says_what_it_loses(tmp_path, channels, words, heard):
    (medium,) = prepare(tmp_path, lavfi(tmp_path / "mix.wav", f"aevalsrc={channels}:d=1"))
    assert words in said(medium)
    assert (sound(medium).std() > 300, bool(medium.warnings)) == (heard, not heard)


def test_a_pause_that_only_the_timestamps_show_is_kept(tmp_path):
    pause = ("-af", "asetpts='PTS+gte(T,0.5)/TB'", "-c:a", "pcm_s16le")
    source = lavfi(tmp_path / "pause.mka", f"aevalsrc={TONE}:s=8000:d=1:n=400", *pause)
    (medium,) = prepare(tmp_path, source, codec="l16", duration=3)
    (mono,) = sound(medium)
    assert not mono[4100:11900].any()
    # The clip lasts 2 s, so its second pause begins at 2.5 s.
    assert np.flatnonzero(mono)[-1] - 4000 == pytest.approx(16000, abs=100)
    assert "filled with silence" in said(medium)


def test_the_default_track_is_sent_and_the_rest_is_named(tmp_path):
    Image.new("RGB", (320, 240)).save(cover := tmp_path / "cover.jpg")
    (text := tmp_path / "words.srt").write_text("1\n00:00:00,000 --> 00:00:01,000\nHello\n")
    tracks = ("-f", "lavfi", "-i", "sine=880:d=1", "-i", text, "-map", 0, "-map", 1, "-map", 2)
    second = ("-disposition:a:0", 0, "-disposition:a:1", "default", "-c:a", "flac")
    attached = ("-attach", cover, "-metadata:s:t", "mimetype=image/jpeg")
    source = lavfi(tmp_path / "two.mkv", "sine=440:d=1", *tracks, *second, *attached)
    (medium,) = prepare(tmp_path, source, codec="l16", duration=1)
    assert pitch(sound(medium)[0], 44100) == 880
    assert medium.record.conversion[:3] == (
        "only audio track 2 of 2 is sent",
        "the cover picture is left out",
        "the subtitles are left out",
    )


def test_a_damaged_file_is_warned_of(tmp_path):
    source = lavfi(tmp_path / "cut.flac", "anoisesrc=seed=1:d=1")
    source.write_bytes(source.read_bytes()[:-20_000])
    assert "errors in the file" in prepare(tmp_path, source)[0].warnings[0]


def test_sound_in_the_lfe_alone_gets_a_warning(tmp_path):
    (medium,) = prepare(
        tmp_path, lavfi(tmp_path / "lfe.wav", f"aevalsrc=0|0|0|{TONE}|0|0:c=5.1:d=0.2")
    )
    assert "the call is silent" in medium.warnings[0]


def test_the_terminal_gets_each_conversion_once(tmp_path, capsys):
    plain = lavfi(tmp_path / "plain.wav", f"aevalsrc={TONE}:s=8000:d=1", "-c:a", "pcm_mulaw")
    anti = lavfi(tmp_path / "anti.wav", f"aevalsrc={TONE}|-{TONE}:s=8000:d=1")
    announce_conversions(dict(zip(["plain", "anti"], prepare(tmp_path, plain, anti), strict=True)))
    steps, warning = capsys.readouterr().err.splitlines()
    assert steps == (
        "Media anti: mixed from 2 channels to mono; converted from pcm_s16le to G.711 mu-law."
    )
    assert warning.startswith("warning: media anti: its channels cancel each other")
