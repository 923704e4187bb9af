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
    return prepare_each([settings], protections, scratch, by_label=by_label)[0]


def prepare_each(
    variants: Sequence[Settings],
    protections: Sequence[Protection],
    scratch: Path,
    *,
    by_label: bool = False,
) -> list[dict[str, Prepared]]:
    """For settings that differ only in how media is cut. Each file is read and converted once."""
    codecs = [choose_codec(settings) for settings in variants]
    entries = list(dict.fromkeys(variants[0].media))
    names = [Path(entry).name for entry in entries]
    preparations: list[dict[str, Callable[[], Prepared]]] = [{} for _ in variants]
    for index, (entry, name) in enumerate(zip(entries, names, strict=True)):
        folder = scratch / f"media-{index}"
        folder.mkdir()
        label = name if names.count(name) == 1 else entry
        asked_as = f"{label}:audio" if by_label else "audio"
        source = _open(entry, folder, variants[0].duration)
        source.keeps_conversions = len(variants) > 1
        if not source.audio and not source.video:
            raise BadInput(f"media file {entry} has neither sound nor picture")
        for place, (settings, codec) in enumerate(zip(variants, codecs, strict=True)):
            target = Target(asked_as, folder / str(place), settings, tuple(protections))
            target.folder.mkdir()
            for each, track in ((codec, source.audio), (JPEG, source.video)):
                if track:
                    key = f"{label}:{each.kind}" if source.audio and source.video else label
                    preparations[place][key] = partial(each.prepare, source, track, target)
    return [dict(zip(own, under_one_mtu(own.values()), strict=True)) for own in preparations]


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
