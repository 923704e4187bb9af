"""Pictures are sent as a player would show them, or the record says what differs."""

import io
import re
import subprocess
from fractions import Fraction
from itertools import groupby

import numpy as np
import pytest
from media.prepared_media import (
    NONE,
    frames,
    lavfi,
    pixels,
    prepare,
    said,
    sent,
    turned,
)
from PIL import Image, ImageCms, ImageOps
from product import (
    ffmpeg,
    need,
)

from curvecall._live.source import prepare_sources
from curvecall._media.ffmpeg import each_frame_once
from curvecall_analysis.format.settings import Settings

COLOURS = ("red", "lime", "blue")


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


def animation(path, delays_ms):
    first, *rest = (Image.new("RGB", (64, 48), colour) for colour in COLOURS)
    first.save(path, save_all=True, append_images=rest, duration=delays_ms)
    return path


def browser_recording(path):
    uneven = ("-vf", "settb=1/1000,setpts='N*33.3+mod(N*N*7,17)'", *each_frame_once())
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
    return [len(list(same)) for _, same in groupby(pixels(file))]


@pytest.mark.slow
def test_a_browsers_recording_goes_at_its_real_rate(tmp_path):
    (medium,) = prepare(tmp_path, browser_recording(tmp_path / "rec.webm"), duration=0.5)
    fps = float(re.search(r"([\d.]+) frames", medium.record.format)[1])
    assert fps == pytest.approx(30, abs=0.5)
    assert run_lengths(frames(medium)) in ([1] * 15, [1] * 16)
    assert "retimed" in said(medium)


def test_a_gif_with_uneven_delays_keeps_every_frame_and_its_length(tmp_path):
    (medium,) = prepare(tmp_path, animation(tmp_path / "uneven.gif", [40, 60, 400]), duration=0.5)
    shown = run_lengths(frames(medium))
    assert np.cumsum(shown) / sum(shown) * 500 == pytest.approx([40, 100, 500], abs=40)
    assert "repeats" in said(medium)


@pytest.mark.slow
def test_a_photo_is_sent_upright(tmp_path):
    (medium,) = prepare(tmp_path, oriented(tmp_path / "phone.jpg", 6), duration=0.1)
    assert looks_like(frames(medium), quarters().transpose(Image.Transpose.ROTATE_270))
    assert "turned 90 degrees clockwise" in said(medium)
    assert "Media phone.jpg: turned 90 degrees clockwise" in medium.notices("phone.jpg")[0]


@pytest.mark.slow
def test_wide_pixels_are_sent_as_a_wide_picture(tmp_path):
    source = lavfi(tmp_path / "dv.mp4", "color=red:s=720x576:d=0.2", "-vf", "setsar=64/45")
    (medium,) = prepare(tmp_path, source, duration=0.1)
    assert Image.open(frames(medium)).size == (1024, 576)
    assert "pixels of 64:45 made square" in said(medium)


@pytest.mark.slow
def test_every_exif_orientation_is_shown_as_a_viewer_shows_it(tmp_path):
    names = [*((f"{n}.jpg", n) for n in range(1, 9)), ("6.png", 6), ("8.webp", 8), ("2.tiff", 2)]
    sources = [oriented(tmp_path / name, number) for name, number in names]
    for source, medium in zip(sources, prepare(tmp_path, *sources, duration=0.1), strict=True):
        assert looks_like(frames(medium), ImageOps.exif_transpose(Image.open(source))), source
        assert bool(re.search("turned|mirrored", said(medium))) == (source.name != "1.jpg")
        assert "scaled" not in said(medium)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "matrix", "words", "shown"),
    [
        ("film.mp4", (0, -1, 1, 0), "turned 90 degrees anticlockwise", Image.Transpose.ROTATE_90),
        ("jpeg.mov", (-1, 0, 0, -1), "turned 180 degrees", Image.Transpose.ROTATE_180),
        ("jpeg.mov", (-1, 0, 0, 1), "mirrored left to right", Image.Transpose.FLIP_LEFT_RIGHT),
    ],
)
def test_a_rotated_film_is_turned_and_says_so(tmp_path, name, matrix, words, shown):
    quarters().save(source := tmp_path / "flat.jpg")
    if name == "film.mp4":
        ffmpeg("-i", source, source := tmp_path / "flat.mp4")
    (medium,) = prepare(tmp_path, turned(tmp_path / name, source, matrix))
    assert looks_like(frames(medium), quarters().transpose(shown))
    assert words in medium.record.conversion
    assert "scaled" not in said(medium)


@pytest.mark.slow
def test_jpeg_frames_get_their_containers_shape_even_when_turned(tmp_path):
    quarters().save(flat := tmp_path / "flat.jpg")
    ffmpeg("-i", flat, "-c", "copy", "-aspect", "2:1", wide := tmp_path / "wide.mov")
    plain, upright = prepare(tmp_path, wide, turned(tmp_path / "turned.mov", wide, (0, 1, -1, 0)))
    assert looks_like(frames(plain), quarters(480, 240))
    assert looks_like(frames(upright), quarters(480, 240).transpose(Image.Transpose.ROTATE_270))


@pytest.mark.slow
def test_a_cmyk_jpeg_keeps_its_colours_and_is_called_cmyk(tmp_path):
    quarters().convert("CMYK").save(tmp_path / "print.jpg")
    (medium,) = prepare(tmp_path, tmp_path / "print.jpg")
    assert looks_like(frames(medium), quarters())
    assert "CMYK" in said(medium)
    assert "RGB" not in said(medium)


@pytest.mark.slow
def test_transparency_is_laid_on_white(tmp_path):
    logo = Image.new("RGBA", (64, 48), (255, 0, 0, 0))
    logo.paste((0, 0, 0, 128), (0, 0, 32, 48))
    logo.save(tmp_path / "logo.png")
    quarters().convert("RGBA").save(tmp_path / "opaque.png")
    clear, opaque = prepare(tmp_path, tmp_path / "logo.png", tmp_path / "opaque.png")
    assert looks_like(
        frames(clear), Image.alpha_composite(Image.new("RGBA", (64, 48), "white"), logo)
    )
    assert ["transparent" in said(medium) for medium in (clear, opaque)] == [True, False]


@pytest.mark.slow
def test_a_phones_second_picture_and_colour_profile_are_named(tmp_path):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("XYZ")).tobytes()
    second = {"save_all": True, "append_images": [Image.new("RGB", (320, 240))]}
    quarters().save(tmp_path / "phone.jpg", "MPO", icc_profile=profile, **second)
    (medium,) = prepare(tmp_path, tmp_path / "phone.jpg")
    assert len(set(pixels(frames(medium)))) == 1
    assert looks_like(frames(medium), quarters())
    assert "only the first of its pictures" in said(medium)
    assert "colour profile" in said(medium)


@pytest.mark.slow
def test_bt709_in_limited_range_keeps_its_colours(tmp_path):
    quarters().save(tmp_path / "flat.png")
    bt709 = ("-vf", "scale=out_color_matrix=bt709,format=yuv420p", "-colorspace", "bt709")
    ffmpeg("-i", tmp_path / "flat.png", *bt709, tmp_path / "hd.mp4")
    (medium,) = prepare(tmp_path, tmp_path / "hd.mp4")
    assert looks_like(frames(medium), quarters())
    assert "from bt709" in said(medium)


@pytest.mark.slow
def test_hdr_is_tone_mapped_or_warned_of(tmp_path):
    tags = "setparams=color_primaries=bt2020:color_trc=smpte2084:colorspace=bt2020nc:range=tv"
    # BT.709's red at 100 nits, which is a dull orange if taken for standard range.
    red = f"color=s=64x48:d=0.08,format=yuv420p10le,lutyuv=y=341:u=446:v=601,{tags}"
    options = ("-color_primaries", "bt2020", "-color_trc", "smpte2084", "-colorspace", "bt2020nc")
    (medium,) = prepare(tmp_path, lavfi(tmp_path / "hdr.mkv", red, "-c:v", "ffv1", *options))
    r, g, b = Image.open(frames(medium)).getpixel((32, 24))
    assert "HDR (PQ)" in said(medium)
    assert (r > 4 * max(g, b)) != bool(medium.warnings)


@pytest.mark.slow
def test_interlaced_video_loses_its_combs(tmp_path):
    moving = "color=s=64x48:r=50:d=0.4,geq=lum='if(lt(X,3*N),235,16)':cb=128:cr=128"
    fields = ("-vf", "tinterlace=interleave_top,setfield=tff", "-flags", "+ildct+ilme", "-q:v", 1)
    (medium,) = prepare(tmp_path, lavfi(tmp_path / "tv.ts", moving, *fields), duration=0.8)
    rgb = b"".join(pixels(frames(medium)))
    once, again = np.frombuffer(rgb, np.uint8).reshape(2, 10, 48, 64, 3).astype(int)
    assert np.array_equal(once, again)
    assert np.abs(np.diff(once, axis=1)).mean() < 2
    assert "deinterlaced" in medium.record.conversion


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "delays_ms"),
    [("a.gif", [100, 500, 40]), ("b.gif", [100, 100, 2000]), ("c.apng", [700, 30, 1300])],
)
def test_each_frame_of_an_animation_is_on_time(tmp_path, name, delays_ms):
    (medium,) = prepare(tmp_path, animation(tmp_path / name, delays_ms))
    ends_ms = np.cumsum(run_lengths(frames(medium))[:3]) * medium.format.unit_ms
    assert ends_ms == pytest.approx(np.cumsum(delays_ms), abs=40.01)
    assert ends_ms[-1] == pytest.approx(sum(delays_ms))


@pytest.mark.slow
def test_a_webcams_stall_is_kept_and_its_frames_stay_untouched(tmp_path):
    stall = ("-vf", "setpts='PTS+gte(N,5)*0.4/TB'", *each_frame_once())
    jpeg = ("-c:v", "mjpeg", "-huffman", "default", "-pix_fmt", "yuvj420p")
    source = lavfi(tmp_path / "cam.mkv", "testsrc2=s=160x120:r=25:d=0.4", *stall, *jpeg)
    (medium,) = prepare(tmp_path, source, duration=1.6)
    assert (medium.format.unit_ms, run_lengths(frames(medium))) == (
        40,
        ([1] * 4 + [11] + [1] * 5) * 2,
    )
    assert "re-encoded" not in said(medium)


@pytest.mark.slow
def test_a_still_stretch_past_the_calls_end_does_not_loop_the_film(tmp_path):
    idle = ("-vf", "setpts='PTS+gte(N,5)*60/TB'", *each_frame_once())
    source = lavfi(tmp_path / "screen.mp4", "testsrc2=s=160x120:r=25:d=0.4", *idle)
    (medium,) = prepare(tmp_path, source, duration=1)
    assert (medium.format.unit_ms, run_lengths(frames(medium))) == (40, [1] * 4 + [21])


@pytest.mark.slow
def test_a_change_of_size_is_warned_of(tmp_path):
    parts = [lavfi(tmp_path / f"{s}.h264", f"testsrc2=s={s}:d=0.2") for s in ("64x48", "48x64")]
    (tmp_path / "both.h264").write_bytes(b"".join(part.read_bytes() for part in parts))
    assert "size changes midway" in prepare(tmp_path, tmp_path / "both.h264")[0].warnings[0]


@pytest.mark.slow
@pytest.mark.parametrize("rate", ["15/2", "1/2", "30000/1001"])
def test_a_steady_film_keeps_its_rate_wherever_the_call_cuts_it(tmp_path, rate):
    film = lavfi(tmp_path / "f.mp4", f"testsrc2=s=64x48:r={rate}:d=6")
    (medium,) = prepare(tmp_path, film, duration=3.05)
    assert 90_000 / medium.format.ticks_per_unit == pytest.approx(float(Fraction(rate)))
    assert "retimed" not in said(medium)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["fax.png", "fax.jpg"])
def test_a_pictures_dots_per_inch_do_not_stretch_it(tmp_path, name):
    quarters().save(tmp_path / name, dpi=(204, 98))
    (medium,) = prepare(tmp_path, tmp_path / name)
    assert looks_like(frames(medium), quarters())


@pytest.mark.slow
def test_a_live_picture_is_turned_and_gets_square_pixels(tmp_path):
    need("gst-launch-1.0")
    quarters().save(tmp_path / "flat.jpg")
    source = (
        f"filesrc location={tmp_path / 'flat.jpg'} ! jpegdec ! imagefreeze num-buffers=5 ! "
        "capssetter caps=video/x-raw,pixel-aspect-ratio=3/2,interlace-mode=interleaved ! "
        "taginject tags=image-orientation=rotate-90"
    )
    (medium,) = prepare_sources([source], Settings(), [NONE], tmp_path).values()
    assert 0 < len(sent(medium)) <= 400  # only for the warm-up
    # The capture stops when its input closes.
    with subprocess.Popen(medium.capture, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as capture:
        captured = io.BytesIO(capture.stdout.read())
    assert looks_like(captured, quarters(480, 240).transpose(Image.Transpose.ROTATE_270))
    assert medium.record.conversion[1:4] == (
        "deinterlaced",
        "pixels of 3:2 made square",
        "turned 90 degrees clockwise",
    )
