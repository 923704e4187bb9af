"""What differs between FFmpeg's releases. `.ci/run` installs the ones that these tests name."""

import json
import os

import numpy as np
import pytest
from media.prepared_media import lavfi, other_ffmpeg, pixels, played, prepare, receive, turned
from PIL import Image
from product import ROOT, ffmpeg, in_process, need, samples, stand_in, unavailable

from curvecall._media.player import Player
from curvecall._media.video.h264 import AVC
from curvecall._scoring.ssim import SsimMeter

pytestmark = pytest.mark.slow


def with_release(release, folder):
    """Only its two programs come first on the PATH, and not the others that came with them."""
    programs = ROOT / "build" / f"ffmpeg-{release}" / "bin"
    if not (programs / "ffmpeg").exists():
        unavailable(f"FFmpeg {release} is not in {programs}, where .ci/run installs it")
    (folder / "bin").mkdir()
    for name in ("ffmpeg", "ffprobe"):
        (folder / "bin" / name).symlink_to(programs / name)
    return other_ffmpeg({"PATH": f"{folder / 'bin'}:{os.environ['PATH']}"})


def doctor(env):
    with other_ffmpeg(env):
        done = in_process("doctor", "--json", status=None)
    return done.returncode, {row["check"]: row for row in json.loads(done.stdout)}


def test_the_samples_go_through_the_oldest_release(tmp_path):
    with with_release("4.4", tmp_path):
        audio, video = prepare(tmp_path, "audio", "video", duration=0.4)
    sound = np.frombuffer(samples(played(audio, tmp_path / "audio")), "<i2")
    assert (len(sound), sound.any()) == (3200, True)
    assert len(set(pixels(played(video, tmp_path / "video")))) == 10


@pytest.mark.parametrize("release", ["4.4", "7.1"])
def test_a_short_rotated_clip_is_turned_once_scored_and_played(tmp_path, release):
    white_on_the_left = "color=black:s=96x48:d=0.2,drawbox=w=48:h=48:c=white:t=fill"
    flat = lavfi(tmp_path / "flat.mp4", white_on_the_left)
    clip = turned(tmp_path / "clip.mp4", flat, (0, 1, -1, 0))
    folder, ticks = tmp_path / "trial", range(0, 36_000, 3600)
    with with_release(release, tmp_path):
        [medium] = prepare(tmp_path, clip, video_codec="h264", duration=0.4)
        receive(medium, folder)
        ssim = SsimMeter(AVC, medium).measure(folder, ticks)
        film = played(medium, folder)
        stills = Player().decode(film, [tick / 90_000 for tick in ticks], folder)
        rgb = b"".join(Image.open(each).tobytes() for each in stills)
        media_type, excerpt = Player().encode(rgb, (48, 96), 25, 60_000)

    assert "48x96" in medium.record.format
    grey = ffmpeg("-i", film, "-pix_fmt", "gray", "-f", "rawvideo", "-")
    top, bottom = np.frombuffer(grey, np.uint8).reshape(10, 2, 48, 48).mean(axis=(0, 2, 3))
    assert (top, bottom) == pytest.approx((255, 0), abs=10)
    assert ssim > 0.95
    assert len(rgb) == 3 * len(grey)
    assert (media_type, b"avc1" in excerpt) == ("video/mp4", True)


def test_doctor_fails_an_ffmpeg_that_cannot_read_the_samples(tmp_path):
    refusing = 'case "$*" in *frame=*) echo "No match for section" >&2; exit 1;; esac'
    env = stand_in(tmp_path, "ffprobe", f'{refusing}\nexec {need("ffprobe")} "$@"')
    status, rows = doctor(env)
    assert (status, rows["FFmpeg"]["state"]) == (1, "missing")
    assert "No match for section" in rows["FFmpeg"]["detail"]


def test_doctor_names_the_codec_that_an_ffmpeg_cannot_encode(tmp_path):
    refusing = 'case "$*" in *libvpx*) echo "Unknown encoder" >&2; exit 1;; esac'
    env = stand_in(tmp_path, "ffmpeg", f'{refusing}\nexec {need("ffmpeg")} "$@"')
    status, rows = doctor(env)
    states = [rows[check]["state"] for check in ("FFmpeg", "Opus", "H.264", "VP8")]
    assert (status, states) == (0, ["ok", "ok", "ok", "limited"])
