"""What results and messages say of `serve --source`, whose description may hold passwords."""

import re
import shlex
from itertools import pairwise

from .manifest import Manifest

CAPTURED_LIVE = "captured live by GStreamer"  # the first step of a live medium's conversion

_HIDDEN = "(hidden)"
# The properties and fields of caps that only describe the media, or name a local device.
_HARMLESS = {
    *("device", "is-live", "latency", "num-buffers"),
    *("channels", "format", "freq", "rate", "samplesperbuffer", "volume", "wave"),
    *("framerate", "height", "method", "pattern", "video-direction", "width"),
}
_NAME = r"[A-Za-z][\w-]*"
_SIMPLE_VALUE = r"(\(\w+\))?[\w./-]+,?"
_MEDIA_TYPE = r"(application|audio|image|video)/[\w.+-]+"


def outline(description: str) -> str:
    """The names of its elements and properties, and only the values that are known to be safe."""
    try:
        words = shlex.split(description)
    except ValueError:
        return _HIDDEN
    shown = [
        _element(word) if before == "!" else _property(word)
        for before, word in pairwise(["!", *words])
    ]
    return " ".join(shown)


def hide_secrets(manifest: Manifest) -> None:
    """Up to release 0.3.0, `serve` saved the whole description, and GStreamer's errors as well."""
    for name, media in manifest.media.items():
        if CAPTURED_LIVE not in media.conversion or not media.source:
            continue
        if (safe := outline(media.source)) != media.source:
            manifest.media[name] = media.model_copy(update={"source": safe})
            for trial in manifest.trials:
                if trial.error and trial.error.startswith("the source failed"):
                    trial.error = trial.error.partition(": ")[0]


def _element(word: str) -> str:
    """Caps or an address may stand in an element's place."""
    media_type, *fields = word.split(",")
    if re.fullmatch(_MEDIA_TYPE, media_type):
        return ",".join([media_type, *(field and _property(field.strip()) for field in fields)])
    return word if re.fullmatch(_NAME, word) else _HIDDEN


def _property(word: str) -> str:
    if word == "!":
        return word
    name, has_value, value = word.partition("=")
    if not has_value or not re.fullmatch(_NAME, name):
        return _HIDDEN
    is_safe = name in _HARMLESS and re.fullmatch(_SIMPLE_VALUE, value)
    return word if is_safe else f"{name}={_HIDDEN}"
