"""The files that stand in for a browser's microphone and camera."""

from functools import cache
from pathlib import Path
from tempfile import mkdtemp
from typing import TYPE_CHECKING

from ..._media.ffmpeg import LOCAL_FILES_ONLY, run_ffmpeg
from ..._media.prepared import Prepared

if TYPE_CHECKING:
    import numpy as np

LEAD_MS = 200  # of silence, as the device starts a moment before its track is sent

_SPARE_S = 2
_AUDIBLE = 0.003  # 50 dB below full scale


def capture_file(medium: Prepared, duration_s: float, scratch: Path) -> Path:
    """It is longer than the call."""
    folder = Path(mkdtemp(dir=scratch))
    if medium.write_spoken:
        clip, file = folder / "clip.wav", folder / "microphone.wav"
        medium.write_spoken(clip)
        inputs = ["-stream_loop", "-1", "-i", str(clip)]
        conversion = ["-af", f"adelay={LEAD_MS}:all=1", "-ar", "48000", "-bitexact"]
    else:
        assert medium.pictures
        source, track, filters = medium.pictures
        file, rate = folder / "camera.y4m", f"{1000 / medium.format.unit_ms:.6f}"
        inputs = [*LOCAL_FILES_ONLY, *source]
        # A film may end with the call, and Chromium would then repeat a picture as it loops.
        held = "tpad=stop=-1:stop_mode=clone"
        conversion = ["-filter_complex", f"[0:{track}]{filters},{held},format=yuv420p", "-r", rate]
    length = ("-t", f"{duration_s + _SPARE_S:g}")
    run_ffmpeg("make the browser's capture file", *inputs, *conversion, *length, str(file))
    return file


def onset_of(samples: "np.ndarray", rate: int) -> float | None:
    """The seconds of silence before the first sound, if there is any."""
    is_audible = abs(samples) > _AUDIBLE
    return int(is_audible.argmax()) / rate if is_audible.any() else None


@cache
def onset_of_microphone(file: Path) -> float | None:
    from scipy.io import wavfile

    rate, samples = wavfile.read(file, mmap=True)
    return onset_of(samples.reshape(len(samples), -1).mean(axis=1) / 2**15, rate)


@cache
def digests_of_camera(file: Path) -> list[bytes]:
    """Of each picture's plane of brightness, as recording.js takes them."""
    hashing = ("-vf", "extractplanes=y", "-f", "framehash", "-hash", "sha256", "-")
    listing = run_ffmpeg("read the browser's capture file", "-i", str(file), *hashing)
    rows = (line for line in listing.splitlines() if not line.startswith("#"))
    return [bytes.fromhex(row.split()[-1]) for row in rows]
