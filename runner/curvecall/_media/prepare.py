"""Opens the user's files, and prepares each of their media for the calls."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import mkdtemp
from typing import NamedTuple

from curvecall_analysis.format.settings import Settings

from .._common.console import say
from .._common.errors import BadInput
from .._jvm.catalogue import Protection
from .audio.codec import AudioCodec
from .capture.wire.files import is_capture
from .entries import Entry, parse_entry
from .ffmpeg import Source, Track
from .formats import choose_codecs, choose_video_codec, codec_named, label_with, video_format
from .prepared import Prepared, Target, under_one_mtu
from .repair import with_repair

_CAPTURE_SUFFIXES = {".pcap", ".pcapng", ".cap", ".snoop"}


class Opened(NamedTuple):
    """A medium whose file has been read, and that can be cut into packets in several ways."""

    asked_as: str  # in the hello of a caller that names it by its label
    prepare: Callable[[Target], Prepared]
    file: Path


def prepare_media(
    settings: Settings, protections: Sequence[Protection], scratch: Path, *, by_label: bool = False
) -> dict[str, Prepared]:
    """A caller's hello names each medium by its kind, or by its label if `by_label` is set."""
    media = open_media(settings, scratch)
    return prepare_opened(media, settings, protections, scratch, by_label=by_label)


def open_media(
    settings: Settings, scratch: Path, *, keep_conversions: bool = False
) -> dict[str, Opened]:
    """Each medium under its label. A file with both sound and picture gives two, and a capture
    one for each stream. Sound gives one for each codec.
    """
    video_codec = choose_video_codec(settings)
    codecs = choose_codecs(settings)
    entries = [parse_entry(text) for text in dict.fromkeys(settings.media)]
    names = [Path(entry.file).name for entry in entries]
    files = {(name, entry.file) for name, entry in zip(names, entries, strict=True)}
    media: dict[str, Opened] = {}
    captures = {}

    def add(label: str, asked_as: str, prepare: Callable[[Target], Prepared]) -> None:
        if label in media:
            raise BadInput(f"--media names {label} twice")
        media[label] = Opened(asked_as, prepare, entry.path)

    for index, (entry, name) in enumerate(zip(entries, names, strict=True)):
        folder = scratch / f"media-{index}"
        folder.mkdir()
        label = name if sum(name == other for other, _ in files) == 1 else entry.file
        sha256 = entry.digest()
        if is_capture(entry.path):
            # Imported late, as dpkt is slow to load.
            from .capture.choosing import choose_streams
            from .capture.replay import load_streams
            from .capture.streams import survey

            if entry.path not in captures:
                captures[entry.path] = survey(entry.path)
            capture = captures[entry.path]
            choice = choose_streams(capture, entry.stream, entry.given, settings.duration)
            for stream in load_streams(capture, choice, sha256, settings.duration, folder):
                alone = len(capture.streams) == 1 and not entry.stream
                own = label if alone else f"{label}:{stream.name}"
                add(own, own, stream.prepare)
            continue
        source = open_source(entry, sha256, folder, settings.duration)
        source.keeps_conversions = keep_conversions
        has_both = source.audio and source.video
        if source.audio:
            for codec in codecs:
                own = label_with(f"{label}:audio" if has_both else label, codec, codecs)
                asked_as = label_with(f"{label}:audio", codec, codecs)
                add(own, asked_as, partial(_prepare_sound, codec, source, source.audio))
        if source.video:
            prepare = partial(
                video_format(video_codec, source, source.video).prepare, source, source.video
            )
            add(f"{label}:video" if has_both else label, f"{label}:video", prepare)
    return media


def _prepare_sound(codec: AudioCodec, source: Source, track: Track, target: Target) -> Prepared:
    if target.swept_bitrate and "bitrate" in codec.option_names:
        codec = codec_named(f"{codec.spelled}:bitrate={target.swept_bitrate}")
    return codec.prepare(source, track, target)


def prepare_opened(
    media: Mapping[str, Opened],
    settings: Settings,
    protections: Sequence[Protection],
    scratch: Path,
    *,
    by_label: bool = False,
    swept_bitrate: str | None = None,
) -> dict[str, Prepared]:
    """The settings may differ from those that opened the media only in how packets are cut."""
    settings = settings.model_copy(update={"video_codec": choose_video_codec(settings)})
    choose_codecs(settings)  # refuses a ptime that a codec lacks

    def prepare(medium: Opened) -> Prepared:
        name = medium.asked_as if by_label else "audio"
        folder = Path(mkdtemp(prefix="medium-", dir=scratch))
        target = Target(name, folder, settings, tuple(protections), swept_bitrate=swept_bitrate)
        return with_repair(replace(medium.prepare(target), file=medium.file), settings)

    prepared = under_one_mtu(partial(prepare, medium) for medium in media.values())
    return dict(zip(media, prepared, strict=True))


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
