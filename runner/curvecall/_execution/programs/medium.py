"""The files of a medium that programs are given, by the variables that name them."""

import math
import re
import wave
from pathlib import Path
from tempfile import mkdtemp

from ..._media.ffmpeg import run_ffmpeg
from ..._media.prepared import Prepared

_SPARE_S = 2  # so that the file does not end before the call
_PLAIN_WAV = ("-map_metadata", "-1", "-bitexact")


def files_for_programs(medium: Prepared, duration_s: float, scratch: Path) -> dict[str, str]:
    """Their names are plain. Sound is what it is scored against, looped as our server loops it."""
    folder = Path(mkdtemp(dir=scratch))
    if not medium.write_spoken:
        assert medium.file
        suffix = re.sub(r"[^a-z0-9.]", "", medium.file.suffix.lower())
        file = folder / f"media{suffix}"
        file.symlink_to(medium.file.resolve())
        return {"MEDIA_FILE": str(file)}
    clip, file, narrow = (folder / name for name in ("clip.wav", "media.wav", "media-8khz.wav"))
    medium.write_spoken(clip)
    with wave.open(str(clip)) as once, wave.open(str(file), "wb") as looped:
        looped.setparams(once.getparams())
        clip_s, samples = once.getnframes() / once.getframerate(), once.readframes(-1)
        for _ in range(math.ceil((duration_s + _SPARE_S) / clip_s)):
            looped.writeframes(samples)
    for_a_phone = ("-ar", "8000", "-ac", "1", *_PLAIN_WAV)
    run_ffmpeg("resample the medium", "-i", str(file), *for_a_phone, str(narrow))
    return {"MEDIA_FILE": str(file), "MEDIA_FILE_8KHZ": str(narrow)}
