"""The files that stand in for a browser's microphone and camera."""

from pathlib import Path
from tempfile import mkdtemp

from ..._media.ffmpeg import LOCAL_FILES_ONLY, run_ffmpeg
from ..._media.prepared import Prepared

_LEAD_MS = 200  # of silence, as the device starts a moment before its track is sent
_SPARE_S = 2


def capture_file(medium: Prepared, duration_s: float, scratch: Path) -> Path:
    """Chromium loops it."""
    folder = Path(mkdtemp(dir=scratch))
    if medium.write_spoken:
        clip, file = folder / "clip.wav", folder / "microphone.wav"
        medium.write_spoken(clip)
        inputs = ["-stream_loop", "-1", "-i", str(clip)]
        conversion = ["-af", f"adelay={_LEAD_MS}:all=1", "-ar", "48000", "-bitexact"]
    else:
        assert medium.pictures
        source, track, filters = medium.pictures
        file, rate = folder / "camera.y4m", f"{1000 / medium.format.unit_ms:.6f}"
        inputs = [*LOCAL_FILES_ONLY, *source]
        conversion = ["-filter_complex", f"[0:{track}]{filters},format=yuv420p", "-r", rate]
    length = ("-t", f"{duration_s + _SPARE_S:g}")
    run_ffmpeg("make the browser's capture file", *inputs, *conversion, *length, str(file))
    return file
