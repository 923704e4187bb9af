"""What differs between FFmpeg's releases. `.ci/run` installs the ones that these tests name."""

import json
import os

import numpy as np
import pytest
from media.prepared_media import lavfi, turned
from product import PLAIN, ROOT, curvecall, ffmpeg, need, run, stand_in, unavailable

pytestmark = pytest.mark.slow

SHORT = (*PLAIN, "--duration", 0.4)


def with_release(release, folder):
    """Only its two programs come first on the PATH, and not the others that came with them."""
    programs = ROOT / "build" / f"ffmpeg-{release}" / "bin"
    if not (programs / "ffmpeg").exists():
        unavailable(f"FFmpeg {release} is not in {programs}, where .ci/run installs it")
    (folder / "bin").mkdir()
    for name in ("ffmpeg", "ffprobe"):
        (folder / "bin" / name).symlink_to(programs / name)
    return {"PATH": f"{folder / 'bin'}:{os.environ['PATH']}"}


def doctor(env):
    done = curvecall("doctor", "--json", env=env, status=None)
    return done.returncode, {row["check"]: row for row in json.loads(done.stdout)}


def test_the_samples_go_through_the_oldest_release(tmp_path):
    results = run(tmp_path, *SHORT, env=with_release("4.4", tmp_path))
    assert [(row["media"], float(row["loss_pct"])) for row in results.summary] == [
        ("audio", 0),
        ("video", 0),
    ]


@pytest.mark.parametrize("release", ["4.4", "7.1"])
def test_a_short_rotated_clip_is_turned_once_scored_and_played(tmp_path, release):
    white_on_the_left = "color=black:s=96x48:d=0.2,drawbox=w=48:h=48:c=white:t=fill"
    flat = lavfi(tmp_path / "flat.mp4", white_on_the_left)
    clip = turned(tmp_path / "clip.mp4", flat, (0, 1, -1, 0))
    flags = ("--media", clip, "--video-codec", "h264", "--playout", 2000, "--plots")
    results = run(tmp_path, *SHORT, *flags, env=with_release(release, tmp_path))

    assert "48x96" in results.manifest["media"]["clip.mp4"]["format"]
    grey = ffmpeg("-i", results.trial() / "received.mp4", "-pix_fmt", "gray", "-f", "rawvideo", "-")
    top, bottom = np.frombuffer(grey, np.uint8).reshape(10, 2, 48, 48).mean(axis=(0, 2, 3))
    assert (top, bottom) == pytest.approx((255, 0), abs=10)
    assert float(results.row()["ssim"]) > 0.95
    assert "<video" in (results.folder / "report.html").read_text()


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
