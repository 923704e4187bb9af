"""Where the jars and the samples are: inside an installed package, or around it in a clone."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from curvecall_analysis.format.manifest import Command

_PACKAGE = Path(__file__).resolve().parents[1]
_INSTALLED = (_PACKAGE / "data").is_dir()
_DATA = _PACKAGE / "data" if _INSTALLED else _PACKAGE.parents[1]

# What the user types, for the commands that we suggest.
COMMAND: "Command" = "curvecall" if _INSTALLED else "./curvecall"
if os.environ.get("CURVECALL_IN_IMAGE"):
    COMMAND = "docker compose run --rm curvecall"
JARS = _DATA / "build" / "jars"
C_SOURCES = _DATA / "shared-crypto" / "src" / "main" / "c"
SAMPLES = {
    "audio": _DATA / "media-samples" / "speech.wav",
    "video": _DATA / "media-samples" / "clip.mjpeg",
}
