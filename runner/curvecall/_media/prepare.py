"""Opens the user's files, and prepares each of their media for the calls."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from pathlib import Path

from curvecall_analysis.format.settings import Settings

from .._common.console import say
from .._common.errors import BadInput
from .._jvm.catalogue import Protection
from .capture.choosing import choose_streams
from .capture.replay import load_streams
from .capture.streams import survey
from .capture.wire.records import is_capture
from .entries import Entry, parse_entry
from .ffmpeg import Source
from .formats import choose_codec, choose_video_codec, video_format
from .prepared import Prepared, Target, under_one_mtu

_CAPTURE_SUFFIXES = {".pcap", ".pcapng", ".cap", ".snoop"}


def prepare_media(
    settings: Settings, protections: Sequence[Protection], scratch: Path, *, by_label: bool = False
) -> dict[str, Prepared]:
    """Each medium under its label. A file with both sound and picture gives two, and a capture
    one for each stream.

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
    variants = [s.model_copy(update={"video_codec": choose_video_codec(s)}) for s in variants]
    codecs = [choose_codec(settings) for settings in variants]
    entries = [parse_entry(text) for text in dict.fromkeys(variants[0].media)]
    names = [Path(entry.file).name for entry in entries]
    files = {(name, entry.file) for name, entry in zip(names, entries, strict=True)}
    preparations: list[dict[str, Callable[[], Prepared]]] = [{} for _ in variants]
    read_capture = cache(survey)

    def add(place: int, label: str, asked_as: str, prepare: Callable[[Target], Prepared]) -> None:
        if label in preparations[place]:
            raise BadInput(f"--media names {label} twice")
        folder = scratch / f"medium-{place}-{len(preparations[place])}"
        folder.mkdir()
        name = asked_as if by_label else "audio"
        target = Target(name, folder, variants[place], tuple(protections))
        preparations[place][label] = partial(prepare, target)

    for index, (entry, name) in enumerate(zip(entries, names, strict=True)):
        folder = scratch / f"media-{index}"
        folder.mkdir()
        label = name if sum(name == other for other, _ in files) == 1 else entry.file
        sha256, duration_s = entry.digest(), variants[0].duration
        if is_capture(entry.path):
            capture = read_capture(entry.path)
            choice = choose_streams(capture, entry.stream, entry.given, duration_s)
            for stream in load_streams(capture, choice, sha256, duration_s, folder):
                alone = len(capture.streams) == 1 and not entry.stream
                own = label if alone else f"{label}:{stream.name}"
                for place in range(len(variants)):
                    add(place, own, own, stream.prepare)
            continue
        source = open_source(entry, sha256, folder, duration_s)
        source.keeps_conversions = len(variants) > 1
        for place, (settings, codec) in enumerate(zip(variants, codecs, strict=True)):
            for track in filter(None, (source.audio, source.video)):
                each = (
                    codec
                    if track is source.audio
                    else video_format(settings.video_codec, source, track)
                )
                own = f"{label}:{each.kind}" if source.audio and source.video else label
                add(place, own, f"{label}:audio", partial(each.prepare, source, track))
    return [dict(zip(own, under_one_mtu(own.values()), strict=True)) for own in preparations]


def open_source(entry: Entry, sha256: str, folder: Path, duration_s: float) -> Source:
    if entry.text != entry.file:
        raise BadInput(f"{entry.file} is not a capture, so nothing may follow its name")
    try:
        source = Source(entry.path, sha256, folder, duration_s)
    except BadInput:
        if not _CAPTURE_SUFFIXES & set(map(str.lower, entry.path.suffixes)):
            raise
        raise BadInput(
            f"capture {entry.file} is not pcap or pcapng, plain or gzipped; unpack it, or convert "
            "it with editcap -F pcapng"
        ) from None
    if not source.audio and not source.video:
        raise BadInput(f"media file {entry.file} has neither sound nor picture")
    return source


def announce_conversions(media: Mapping[str, Prepared]) -> None:
    for label, medium in media.items():
        for line in medium.notices(label):
            say(line)
