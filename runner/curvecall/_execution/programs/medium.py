"""The file of a medium that programs are given."""

import math
import re
import wave
from pathlib import Path
from tempfile import mkdtemp

from ..._media.prepared import Prepared

_SPARE_S = 2  # so that the file does not end before the call


def file_for_programs(medium: Prepared, duration_s: float, scratch: Path) -> Path:
    """Its name is plain. Sound is what it is scored against, looped as our own server loops it."""
    folder = Path(mkdtemp(dir=scratch))
    if not medium.write_spoken:
        assert medium.file
        suffix = re.sub(r"[^a-z0-9.]", "", medium.file.suffix.lower())
        file = folder / f"media{suffix}"
        file.symlink_to(medium.file.resolve())
        return file
    clip, file = folder / "clip.wav", folder / "media.wav"
    medium.write_spoken(clip)
    with wave.open(str(clip)) as once, wave.open(str(file), "wb") as looped:
        looped.setparams(once.getparams())
        samples = once.readframes(once.getnframes())
        for _ in range(
            math.ceil((duration_s + _SPARE_S) * once.getframerate() / once.getnframes())
        ):
            looped.writeframes(samples)
    return file
