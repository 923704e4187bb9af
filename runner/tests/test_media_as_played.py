"""A file is sent as a player would show or play it, or the record says what differs."""

import io
import json
import re
import subprocess
from fractions import Fraction
from itertools import groupby

import numpy as np
import pytest
from PIL import Image, ImageCms, ImageOps
from product import PLAIN, ffmpeg, mjpeg_hashes, need, refusal, run, samples

from curvecall._experiment.loading import Experiment
from curvecall._experiment.protections import choose_ciphers
from curvecall._live.source import prepare_sources
from curvecall._media import announce_conversions, prepare_media

TONE = "0.5*sin(2*PI*440*t)"
COLOURS = ("red", "lime", "blue")


@pytest.fixture(scope="module")
def protections():
    return [cipher.protection for cipher in choose_ciphers(Experiment(suite=["none"]))]


@pytest.fixture
def prepare(tmp_path_factory, protections):
    def prepared(*files, **settings):
        experiment = Experiment(media=list(map(str, files)), suite=["none"], **settings)
        return list(prepare_media(experiment, protections, tmp_path_factory.mktemp("m")).values())

    return prepared


def lavfi(path, graph, *options):
    ffmpeg("-f", "lavfi", "-i", graph, *options, path)
    return path


def said(medium):
    return "; ".join(medium.record.conversion)


def quarters(width=320, height=240):
    """No two of its turns and mirrorings look alike."""
    picture = Image.new("RGB", (width, height), "blue")
    picture.paste("red", (0, 0, width // 2, height // 2))
    picture.paste("lime", (width // 2, 0, width, height // 2))
    return picture


def oriented(path, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    quarters().save(path, exif=exif)
    return path


def turned(path, source, matrix):
    """Writes the track's matrix, as FFmpeg's options for that differ between versions."""
    ffmpeg("-i", source, "-c", "copy", path)
    data = bytearray(path.read_bytes())
    start = data.rindex(b"tkhd") + 44
    for place, value in zip((0, 4, 12, 16), matrix, strict=True):
        data[start + place : start + place + 4] = round(value * 65536).to_bytes(4, signed=True)
    path.write_bytes(data)
    return path


def animation(path, delays_ms):
    first, *rest = (Image.new("RGB", (64, 48), colour) for colour in COLOURS)
    first.save(path, save_all=True, append_images=rest, duration=delays_ms)
    return path


def browser_recording(path):
    uneven = ("-vf", "settb=1/1000,setpts='N*33.3+mod(N*N*7,17)'", "-fps_mode", "passthrough")
    encoder = ("-enc_time_base", "1:1000", "-c:v", "libvpx", "-f", "webm", "-live", 1)
    data = lavfi(path, "testsrc2=s=160x120:r=30:d=1", *uneven, *encoder).read_bytes()
    at = data.index(bytes.fromhex("23e38384"))  # DefaultDuration, which becomes padding
    path.write_bytes(data[:at] + b"\xec\x86" + bytes(6) + data[at + 8 :])
    return path


def looks_like(file, expected):
    picture = Image.open(file).convert("RGB")
    assert picture.size == expected.size
    return np.abs(np.asarray(picture, int) - np.asarray(expected.convert("RGB"))).mean() < 4


def run_lengths(file):
    return [len(list(same)) for _, same in groupby(mjpeg_hashes(file))]


def pitch(sound, rate):
    spectrum = np.abs(np.fft.rfft(sound))
    return round(spectrum.argmax() * rate / len(sound), -1)


def pcm(data, channels=1, order="<"):
    return np.frombuffer(data, f"{order}i2").reshape(-1, channels).T


def speakers_file(path, layout, count):
    """Channel n is a tone of 100 (n + 1) Hz."""
    tones = "|".join(f"0.5*sin(2*PI*{100 * (n + 1)}*t)" for n in range(count))
    return lavfi(path, f"aevalsrc={tones}:c={layout}:s=8000:d=0.2")


def layout_of(file):
    listing = subprocess.check_output(
        ["ffprobe", "-v", "error", "-show_streams", "-of", "json", file]
    )
    return json.loads(listing)["streams"][0].get("channel_layout")


@pytest.fixture(scope="module")
def called(tmp_path_factory):
    """One short call with each of the commonest troublesome files."""
    folder = tmp_path_factory.mktemp("called")
    browser_recording(folder / "rec.webm")
    animation(folder / "uneven.gif", [40, 60, 400])
    oriented(folder / "phone.jpg", 6)
    lavfi(folder / "dv.mp4", "color=red:s=720x576:d=0.2", "-vf", "setsar=64/45")
    lavfi(folder / "t.ul", f"aevalsrc={TONE}:s=8000:d=1", "-f", "mulaw")
    lavfi(folder / "anti.wav", f"aevalsrc={TONE}|-{TONE}:d=1")
    media = ",".join(sorted(file.name for file in folder.iterdir()))
    return run(folder, *PLAIN, "--media", media, "--duration", 0.5, cwd=folder)


def conversion(results, name):
    return "; ".join(results.manifest["media"][name]["conversion"])


def test_a_browsers_recording_goes_at_its_real_rate(called):
    fps = float(re.search(r"([\d.]+) frames", called.manifest["media"]["rec.webm"]["format"])[1])
    assert fps == pytest.approx(30, abs=0.5)
    assert run_lengths(called.trial(media="rec.webm") / "received.mjpeg") in ([1] * 15, [1] * 16)
    assert "retimed" in conversion(called, "rec.webm")


def test_a_gif_with_uneven_delays_keeps_every_frame_and_its_length(called):
    shown = run_lengths(called.trial(media="uneven.gif") / "received.mjpeg")
    assert np.cumsum(shown) / sum(shown) * 500 == pytest.approx([40, 100, 500], abs=40)
    assert "repeats" in conversion(called, "uneven.gif")


def test_a_photo_arrives_upright(called):
    upright = quarters().transpose(Image.Transpose.ROTATE_270)
    assert looks_like(called.trial(media="phone.jpg") / "received.mjpeg", upright)
    assert "turned 90 degrees clockwise" in conversion(called, "phone.jpg")
    assert "Media phone.jpg: turned 90 degrees clockwise" in called.stderr


def test_wide_pixels_arrive_as_a_wide_picture(called):
    assert Image.open(called.trial(media="dv.mp4") / "received.mjpeg").size == (1024, 576)
    assert "pixels of 64:45 made square" in conversion(called, "dv.mp4")


def test_a_telephony_file_arrives_at_its_pitch(called):
    assert pitch(pcm(samples(called.trial(media="t.ul") / "received.wav"))[0], 8000) == 440
    assert "8000 Hz mono, by its extension" in conversion(called, "t.ul")


def test_stereo_in_opposite_phase_is_heard(called):
    (sound,) = pcm(samples(called.trial(media="anti.wav") / "received.wav"))
    assert (pitch(sound, 8000), sound.max()) == (440, pytest.approx(16384, rel=0.05))
    assert "cancel each other" in conversion(called, "anti.wav")
    assert "warning: media anti.wav: its channels cancel each other" in called.stderr


def test_l16_reaches_the_right_speakers(tmp_path):
    layouts = {"3.0": 3, "4.0": 4, "5.0(side)": 5, "FL+FR+FC+FLC+FRC+BC": 6}
    files = [speakers_file(tmp_path / f"{n}.wav", name, n) for name, n in layouts.items()]
    media = ("--media", ",".join(map(str, files)))
    results = run(tmp_path, *PLAIN, *media, "--codec", "l16", "--duration", 0.2)
    for file in files:
        received = results.trial(media=file.name) / "received.wav"
        assert layout_of(received) == layout_of(file)
        assert ffmpeg("-i", received, "-f", "s16le", "-") == ffmpeg("-i", file, "-f", "s16le", "-")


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
def test_l16_is_in_rfc_3551s_order_on_the_wire(tmp_path, prepare, layout, wire, warned):
    (medium,) = prepare(speakers_file(tmp_path / "many.wav", layout, len(wire)), codec="l16")
    channels = pcm(medium.file.read_bytes(), len(wire), ">")
    assert [pitch(channel, 8000) / 100 for channel in channels] == wire
    assert [warned in warning for warning in medium.warnings] == [True] * bool(warned)


@pytest.mark.parametrize(
    ("name", "raw", "rate"),
    [
        ("t.ulaw", "mulaw", 8000),
        ("t.alaw", "alaw", 8000),
        ("T.AL", "alaw", 8000),
        ("t.sln", "s16le", 8000),
        ("t.sln16", "s16le", 16000),
        ("t.g722", "g722", 16000),
        ("has-a-header.ulaw", "wav", 22050),
    ],
)
def test_headerless_telephony_files_keep_their_pitch(tmp_path, prepare, name, raw, rate):
    source = lavfi(tmp_path / name, f"aevalsrc={TONE}:s={rate}:d=1", "-f", raw)
    (medium,) = prepare(source, codec="l16")
    (sound,) = pcm(medium.file.read_bytes(), order=">")
    assert (medium.format.clock_rate, len(sound), pitch(sound, rate)) == (rate, rate, 440)


def test_bare_samples_of_an_unknown_rate_are_refused_or_warned_of(tmp_path, prepare):
    for name in ("t.raw", "t.sw"):
        lavfi(tmp_path / name, f"aevalsrc={TONE}:s=8000:d=1", "-f", "s16le")
    assert "t.raw has no header" in refusal("run", "--media", "t.raw", cwd=tmp_path)
    assert "FFmpeg guesses pcm_s16le, 44100 Hz" in prepare(tmp_path / "t.sw")[0].warnings[0]


@pytest.mark.parametrize(
    ("channels", "words", "heard"),
    [
        (f"0|{TONE}", "mixed from 2 channels to mono; converted", True),
        (f"0|0|0|{TONE}|0|0.1*sin(2*PI*440*t):c=5.1", "channel 4 is taken for the LFE", True),
        ("|".join([TONE] * 9), "equal share", True),
        ("0.5*sin(2*PI*9000*t)", "above 4000 Hz", False),
    ],
)
def test_a_mix_says_what_it_loses(tmp_path, prepare, channels, words, heard):
    (medium,) = prepare(lavfi(tmp_path / "mix.wav", f"aevalsrc={channels}:d=1"))
    (sound,) = pcm(ffmpeg("-f", "mulaw", "-i", medium.file, "-f", "s16le", "-"))
    assert words in said(medium)
    assert (sound.std() > 300, bool(medium.warnings)) == (heard, not heard)


def test_a_pause_that_only_the_timestamps_show_is_kept(tmp_path, prepare):
    pause = ("-af", "asetpts='PTS+gte(T,0.5)/TB'", "-c:a", "pcm_s16le")
    source = lavfi(tmp_path / "pause.mka", f"aevalsrc={TONE}:s=8000:d=1:n=400", *pause)
    (medium,) = prepare(source, codec="l16")
    (sound,) = pcm(medium.file.read_bytes(), order=">")
    assert len(sound) == pytest.approx(16000, abs=100)
    assert not sound[4100:11900].any()
    assert "filled with silence" in said(medium)


def test_the_default_track_is_sent_and_the_rest_is_named(tmp_path, prepare):
    quarters().save(cover := tmp_path / "cover.jpg")
    (text := tmp_path / "words.srt").write_text("1\n00:00:00,000 --> 00:00:01,000\nHello\n")
    tracks = ("-f", "lavfi", "-i", "sine=880:d=1", "-i", text, "-map", 0, "-map", 1, "-map", 2)
    second = ("-disposition:a:0", 0, "-disposition:a:1", "default", "-c:a", "flac")
    attached = ("-attach", cover, "-metadata:s:t", "mimetype=image/jpeg")
    source = lavfi(tmp_path / "two.mkv", "sine=440:d=1", *tracks, *second, *attached)
    (medium,) = prepare(source, codec="l16")
    assert pitch(pcm(medium.file.read_bytes(), order=">")[0], 44100) == 880
    assert medium.record.conversion[:3] == (
        "only audio track 2 of 2 is sent",
        "the cover picture is left out",
        "the subtitles are left out",
    )


def test_a_damaged_file_is_warned_of(tmp_path, prepare):
    source = lavfi(tmp_path / "cut.flac", "anoisesrc=seed=1:d=1")
    source.write_bytes(source.read_bytes()[:-20_000])
    assert "errors in the file" in prepare(source)[0].warnings[0]


def test_every_exif_orientation_is_shown_as_a_viewer_shows_it(tmp_path, prepare):
    names = [*((f"{n}.jpg", n) for n in range(1, 9)), ("6.png", 6), ("8.webp", 8), ("2.tiff", 2)]
    sources = [oriented(tmp_path / name, number) for name, number in names]
    for source, medium in zip(sources, prepare(*sources, duration=0.1), strict=True):
        assert looks_like(medium.file, ImageOps.exif_transpose(Image.open(source))), source
        assert bool(re.search("turned|mirrored", said(medium))) == (source.name != "1.jpg")
        assert "scaled" not in said(medium)


@pytest.mark.parametrize(
    ("name", "matrix", "words", "shown"),
    [
        ("film.mp4", (0, -1, 1, 0), "turned 90 degrees anticlockwise", Image.Transpose.ROTATE_90),
        ("jpeg.mov", (-1, 0, 0, -1), "turned 180 degrees", Image.Transpose.ROTATE_180),
        ("jpeg.mov", (-1, 0, 0, 1), "mirrored left to right", Image.Transpose.FLIP_LEFT_RIGHT),
    ],
)
def test_a_rotated_film_is_turned_and_says_so(tmp_path, prepare, name, matrix, words, shown):
    quarters().save(source := tmp_path / "flat.jpg")
    if name == "film.mp4":
        ffmpeg("-i", source, source := tmp_path / "flat.mp4")
    (medium,) = prepare(turned(tmp_path / name, source, matrix))
    assert looks_like(medium.file, quarters().transpose(shown))
    assert words in medium.record.conversion
    assert "scaled" not in said(medium)


def test_jpeg_frames_get_their_containers_shape_even_when_turned(tmp_path, prepare):
    quarters().save(flat := tmp_path / "flat.jpg")
    ffmpeg("-i", flat, "-c", "copy", "-aspect", "2:1", wide := tmp_path / "wide.mov")
    plain, upright = prepare(wide, turned(tmp_path / "turned.mov", wide, (0, 1, -1, 0)))
    assert looks_like(plain.file, quarters(480, 240))
    assert looks_like(upright.file, quarters(480, 240).transpose(Image.Transpose.ROTATE_270))


def test_a_cmyk_jpeg_keeps_its_colours_and_is_called_cmyk(tmp_path, prepare):
    quarters().convert("CMYK").save(tmp_path / "print.jpg")
    (medium,) = prepare(tmp_path / "print.jpg")
    assert looks_like(medium.file, quarters())
    assert "CMYK" in said(medium)
    assert "RGB" not in said(medium)


def test_transparency_is_laid_on_white(tmp_path, prepare):
    logo = Image.new("RGBA", (64, 48), (255, 0, 0, 0))
    logo.paste((0, 0, 0, 128), (0, 0, 32, 48))
    logo.save(tmp_path / "logo.png")
    quarters().convert("RGBA").save(tmp_path / "opaque.png")
    clear, opaque = prepare(tmp_path / "logo.png", tmp_path / "opaque.png")
    assert looks_like(clear.file, Image.alpha_composite(Image.new("RGBA", (64, 48), "white"), logo))
    assert ["transparent" in said(medium) for medium in (clear, opaque)] == [True, False]


def test_a_phones_second_picture_and_colour_profile_are_named(tmp_path, prepare):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("XYZ")).tobytes()
    second = {"save_all": True, "append_images": [Image.new("RGB", (320, 240))]}
    quarters().save(tmp_path / "phone.jpg", "MPO", icc_profile=profile, **second)
    (medium,) = prepare(tmp_path / "phone.jpg")
    assert len(mjpeg_hashes(medium.file)) == 1
    assert looks_like(medium.file, quarters())
    assert "only the first of its pictures" in said(medium)
    assert "colour profile" in said(medium)


def test_bt709_in_limited_range_keeps_its_colours(tmp_path, prepare):
    quarters().save(tmp_path / "flat.png")
    bt709 = ("-vf", "scale=out_color_matrix=bt709,format=yuv420p", "-colorspace", "bt709")
    ffmpeg("-i", tmp_path / "flat.png", *bt709, tmp_path / "hd.mp4")
    (medium,) = prepare(tmp_path / "hd.mp4")
    assert looks_like(medium.file, quarters())
    assert "from bt709" in said(medium)


def test_hdr_is_tone_mapped_or_warned_of(tmp_path, prepare):
    tags = "setparams=color_primaries=bt2020:color_trc=smpte2084:colorspace=bt2020nc:range=tv"
    # BT.709's red at 100 nits, which is a dull orange if taken for standard range.
    red = f"color=s=64x48:d=0.08,format=yuv420p10le,lutyuv=y=341:u=446:v=601,{tags}"
    options = ("-color_primaries", "bt2020", "-color_trc", "smpte2084", "-colorspace", "bt2020nc")
    (medium,) = prepare(lavfi(tmp_path / "hdr.mkv", red, "-c:v", "ffv1", *options))
    r, g, b = Image.open(medium.file).getpixel((32, 24))
    assert "HDR (PQ)" in said(medium)
    assert (r > 4 * max(g, b)) != bool(medium.warnings)


def test_interlaced_video_loses_its_combs(tmp_path, prepare):
    moving = "color=s=64x48:r=50:d=0.4,geq=lum='if(lt(X,3*N),235,16)':cb=128:cr=128"
    fields = ("-vf", "tinterlace=interleave_top,setfield=tff", "-flags", "+ildct+ilme", "-q:v", 1)
    (medium,) = prepare(lavfi(tmp_path / "tv.ts", moving, *fields))
    grey = ffmpeg("-f", "mjpeg", "-i", medium.file, "-pix_fmt", "gray", "-f", "rawvideo", "-")
    frames = np.frombuffer(grey, np.uint8).reshape(10, 48, 64).astype(int)
    assert np.abs(np.diff(frames, axis=1)).mean() < 2
    assert "deinterlaced" in medium.record.conversion


@pytest.mark.parametrize(
    ("name", "delays_ms"),
    [("a.gif", [100, 500, 40]), ("b.gif", [100, 100, 2000]), ("c.apng", [700, 30, 1300])],
)
def test_each_frame_of_an_animation_is_on_time(tmp_path, prepare, name, delays_ms):
    (medium,) = prepare(animation(tmp_path / name, delays_ms))
    ends_ms = np.cumsum(run_lengths(medium.file)) * medium.format.unit_ms
    assert ends_ms == pytest.approx(np.cumsum(delays_ms), abs=40.01)
    assert ends_ms[-1] == pytest.approx(sum(delays_ms))


def test_a_webcams_stall_is_kept_and_its_frames_stay_untouched(tmp_path, prepare):
    stall = ("-vf", "setpts='PTS+gte(N,5)*0.4/TB'", "-fps_mode", "passthrough")
    jpeg = ("-c:v", "mjpeg", "-huffman", "default", "-pix_fmt", "yuvj420p")
    source = lavfi(tmp_path / "cam.mkv", "testsrc2=s=160x120:r=25:d=0.4", *stall, *jpeg)
    (medium,) = prepare(source)
    assert (medium.format.unit_ms, run_lengths(medium.file)) == (40, [1] * 4 + [11] + [1] * 5)
    assert "re-encoded" not in said(medium)


def test_a_still_stretch_past_the_calls_end_does_not_loop_the_film(tmp_path, prepare):
    idle = ("-vf", "setpts='PTS+gte(N,5)*60/TB'", "-fps_mode", "passthrough")
    source = lavfi(tmp_path / "screen.mp4", "testsrc2=s=160x120:r=25:d=0.4", *idle)
    (medium,) = prepare(source, duration=1)
    assert (medium.format.unit_ms, run_lengths(medium.file)) == (40, [1] * 4 + [46])


def test_a_change_of_size_is_warned_of(tmp_path, prepare):
    parts = [lavfi(tmp_path / f"{s}.h264", f"testsrc2=s={s}:d=0.2") for s in ("64x48", "48x64")]
    (tmp_path / "both.h264").write_bytes(b"".join(part.read_bytes() for part in parts))
    assert "size changes midway" in prepare(tmp_path / "both.h264")[0].warnings[0]


def test_the_terminal_gets_each_conversion_once(tmp_path, prepare, capsys):
    plain = lavfi(tmp_path / "plain.wav", f"aevalsrc={TONE}:s=8000:d=1", "-c:a", "pcm_mulaw")
    anti = lavfi(tmp_path / "anti.wav", f"aevalsrc={TONE}|-{TONE}:s=8000:d=1")
    announce_conversions(dict(zip(["plain", "anti"], prepare(plain, anti), strict=True)))
    steps, warning = capsys.readouterr().err.splitlines()
    assert steps == (
        "Media anti: mixed from 2 channels to mono; converted from pcm_s16le to G.711 mu-law."
    )
    assert warning.startswith("warning: media anti: its channels cancel each other")


def test_a_live_picture_is_turned_and_gets_square_pixels(tmp_path, protections):
    need("gst-launch-1.0")
    quarters().save(tmp_path / "flat.jpg")
    source = (
        f"filesrc location={tmp_path / 'flat.jpg'} ! jpegdec ! imagefreeze num-buffers=5 ! "
        "capssetter caps=video/x-raw,pixel-aspect-ratio=3/2,interlace-mode=interleaved ! "
        "taginject tags=image-orientation=rotate-90"
    )
    experiment = Experiment(suite=["none"])
    (medium,) = prepare_sources([source], experiment, protections, tmp_path).values()
    # The capture stops when its input closes.
    with subprocess.Popen(medium.capture, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as capture:
        frames = io.BytesIO(capture.stdout.read())
    assert looks_like(frames, quarters(480, 240).transpose(Image.Transpose.ROTATE_270))
    assert medium.record.conversion[1:4] == (
        "deinterlaced",
        "pixels of 3:2 made square",
        "turned 90 degrees clockwise",
    )


@pytest.mark.parametrize("rate", ["15/2", "1/2", "30000/1001"])
def test_a_steady_film_keeps_its_rate_wherever_the_call_cuts_it(tmp_path, prepare, rate):
    film = lavfi(tmp_path / "f.mp4", f"testsrc2=s=64x48:r={rate}:d=6")
    (medium,) = prepare(film, duration=3.05)
    assert 90_000 / medium.format.ticks_per_unit == pytest.approx(float(Fraction(rate)))
    assert "retimed" not in said(medium)


@pytest.mark.parametrize("name", ["fax.png", "fax.jpg"])
def test_a_pictures_dots_per_inch_do_not_stretch_it(tmp_path, prepare, name):
    quarters().save(tmp_path / name, dpi=(204, 98))
    (medium,) = prepare(tmp_path / name)
    assert looks_like(medium.file, quarters())


def test_sound_in_the_lfe_alone_gets_a_warning(tmp_path, prepare):
    (medium,) = prepare(lavfi(tmp_path / "lfe.wav", f"aevalsrc=0|0|0|{TONE}|0|0:c=5.1:d=0.2"))
    assert "the call is silent" in medium.warnings[0]
