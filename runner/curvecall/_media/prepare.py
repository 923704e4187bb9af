"""Opens the user's files, and prepares each of their media for the calls."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from curvecall_analysis.format.settings import Settings

from .._common.console import say
from .._common.errors import BadInput
from .._common.installation import SAMPLES
from .._jvm.catalogue import Protection
from .ffmpeg import Source
from .formats import choose_codec
from .prepared import Prepared, Target, under_one_mtu
from .video.jpeg import JPEG

_MAX_FILE_GB = 64


def prepare_media(
    settings: Settings, protections: Sequence[Protection], scratch: Path, *, by_label: bool = False
) -> dict[str, Prepared]:
    """Each medium under its label. A file with both sound and picture gives two.

    A caller's hello names the medium by its kind, or by that label if `by_label` is set.
    """
    codec = choose_codec(settings)
    entries = list(dict.fromkeys(settings.media))
    names = [Path(entry).name for entry in entries]
    preparations: dict[str, Callable[[], Prepared]] = {}
    for index, (entry, name) in enumerate(zip(entries, names, strict=True)):
        folder = scratch / f"media-{index}"
        folder.mkdir()
        label = name if names.count(name) == 1 else entry
        asked_as = f"{label}:audio" if by_label else "audio"
        target = Target(asked_as, folder, settings, tuple(protections))
        source = _open(entry, folder, settings.duration)
        parts = {
            each.kind: partial(each.prepare, source, track, target)
            for each, track in ((codec, source.audio), (JPEG, source.video))
            if track
        }
        if not parts:
            raise BadInput(f"media file {entry} has neither sound nor picture")
        for kind, part in parts.items():
            preparations[label if len(parts) == 1 else f"{label}:{kind}"] = part
    return dict(zip(preparations, under_one_mtu(preparations.values()), strict=True))


def announce_conversions(media: Mapping[str, Prepared]) -> None:
    for label, medium in media.items():
        for line in medium.notices(label):
            say(line)


def refuse_oversize(entries: Sequence[str]) -> None:
    """Checked before anything else, since taking a file's digest reads all of it."""
    for entry in entries:
        with suppress(OSError):  # opening it will say why
            if entry not in SAMPLES and Path(entry).stat().st_size > _MAX_FILE_GB << 30:
                raise BadInput(f"media file {entry} is over the limit of {_MAX_FILE_GB} GB")


def _open(entry: str, folder: Path, duration_s: float) -> Source:
    refuse_oversize([entry])
    path = SAMPLES.get(entry, Path(entry))
    try:
        if path.exists() and not path.is_file():
            raise BadInput(f"media file {entry} is not a regular file")
        with path.open("rb") as file:
            sha256 = hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        samples = " and ".join(SAMPLES)
        raise BadInput(
            f"cannot read media file {entry}: {error.strerror} (the samples are {samples})"
        ) from None
    return Source(path, sha256, folder, duration_s)
