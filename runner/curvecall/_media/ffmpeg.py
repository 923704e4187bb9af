"""A media file, as FFmpeg reads it."""

import json
import re
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from .._common.errors import BadInput, Failure
from .headerless import headerless_options

# As ffprobe describes them. It calls a track a stream.
Track = dict[str, Any]
Frame = dict[str, Any]

LOCAL_FILES_ONLY = ("-protocol_whitelist", "file")
# Our own filters turn pictures, as FFmpeg's versions differ in which ones they turn.
UNTURNED = "-noautorotate"
_FRAME_ENTRIES = (
    "frame=best_effort_timestamp_time,duration_time,pkt_duration_time,width,height,interlaced_frame"
    ",pict_type:frame_side_data_list"  # FFmpeg 4.4 has no name for the parts of that list
)


class Source:
    def __init__(self, path: Path, sha256: str, scratch: Path, duration_s: float) -> None:
        self.name = path.name
        self.sha256 = sha256
        # A little more is read than the call needs, so that rounding never makes it loop early.
        self.limit_s = duration_s + 1
        # FFmpeg gets a link with a plain name, since it reads meaning into "-", ":" and "%d".
        suffix = path.suffix if re.fullmatch(r"\.\w+", path.suffix) else ""
        self.path = scratch / f"source{suffix}"
        self.path.symlink_to(path.resolve())
        self.keeps_conversions = False  # for a sweep that cuts the same media in several ways
        self._conversions: dict[object, tuple[Path, str]] = {}
        self._answers: dict[object, subprocess.CompletedProcess[str]] = {}
        self._options: Sequence[str] = ()
        listing = self._identify(suffix.lower())
        self.known_by_extension = bool(self._options)
        self.container: str = listing["format"]["format_name"]
        # FFmpeg takes any text file for a video of that text on a terminal.
        self.streams: list[Track] = [
            s for s in listing["streams"] if s.get("codec_name") not in ("ansi", "bintext")
        ]
        self.audio, self.video = _default(self.tracks("audio")), _default(self.tracks("video"))

    def _identify(self, suffix: str) -> Any:
        entries = ("-show_streams", "-show_format")
        try:
            listing = self.probe(*entries, *self._input())
        except BadInput:
            self._options = headerless_options(self.name, suffix, 0)
            if not self._options:
                raise
        else:
            score = listing["format"].get("probe_score", 0)
            self._options = headerless_options(self.name, suffix, score)
        return self.probe(*entries, *self._input()) if self._options else listing

    def tracks(self, kind: str) -> list[Track]:
        return [s for s in self.streams if s.get("codec_type") == kind and not is_cover(s)]

    def frames(self, track: Track, packets: int) -> tuple[list[Frame], bool]:
        """The frames in the track's first packets, and whether the track ends there."""
        select = ("-select_streams", str(track["index"]), "-read_intervals", f"%+#{packets}")
        entries = ("-count_packets", "-show_entries", f"stream=nb_read_packets:{_FRAME_ENTRIES}")
        listing = self.probe("-threads", "0", *select, *entries, *self._input())
        read = int(listing["streams"][0].get("nb_read_packets", 0))
        return list(listing.get("frames", [])), read < packets

    def totals(self, track: Track) -> tuple[int, int, Fraction]:
        """The whole track's packets, bytes and seconds."""
        listing = self.path.with_name("totals")
        copy = ("-map", f"0:{track['index']}", "-c", "copy", "-copyinkf", "-f", "framecrc")
        self.ffmpeg(*self._input(), *copy, str(listing))
        count, start_s, last = 0, Fraction(0), Listed(Fraction(0), Fraction(0), 0, 0)
        for count, last in enumerate(listed_packets(listing), 1):
            start_s = last.time_s if count == 1 else start_s
        return count, last.offset + last.length, last.time_s + last.duration_s - start_s

    def longest_gap_s(self, track: Track) -> float:
        """From the end of one packet of sound to the start of the next."""
        listing = self.read(track, "-c:a", "pcm_s16le", "-f", "framecrc", "-").stdout
        found = re.search(r"^#tb 0: (\S+)", listing, re.MULTILINE)
        tick_s = float(Fraction(found[1])) if found else 0
        rows = (row.split(",") for row in listing.splitlines() if not row.startswith("#"))
        times = ((int(row[2]) * tick_s, int(row[3]) * tick_s) for row in rows)
        gaps = (later - start - length for (start, length), (later, _) in pairwise(times))
        return max(gaps, default=0)

    def filter_log(self, track: Track, option: str, filters: str) -> str:
        """What measuring filters print as the track passes through them."""
        return self.read(track, "-v", "info", "-nostats", option, filters, "-f", "null", "-").stderr

    def convert(
        self, track: Track, file: Path, *output: str, input_options: Sequence[str] = ()
    ) -> str:
        """Writes the file, and returns the errors that FFmpeg read past."""
        key = track["index"], output, tuple(input_options)
        if key in self._conversions:
            kept, errors = self._conversions[key]
            shutil.copyfile(kept, file)
            return errors
        errors = self.read(track, *output, str(file), input_options=input_options).stderr
        if self.keeps_conversions:
            kept = self.path.with_name(f"converted-{len(self._conversions)}")
            self._conversions[key] = shutil.copyfile(file, kept), errors
        return errors

    def read(
        self, track: Track, *output: str, input_options: Sequence[str] = ()
    ) -> subprocess.CompletedProcess[str]:
        """Runs FFmpeg on as much of the track as the call needs."""
        select = ("-map", f"0:{track['index']}", "-t", f"{self.limit_s:f}")
        return self.ffmpeg(*self.input(*input_options), *select, *output)

    def input(self, *options: str) -> tuple[str, ...]:
        return (UNTURNED, *options, *self._input())

    def ffmpeg(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        return self._run("ffmpeg", "-nostdin", "-y", *arguments)

    def probe(self, *arguments: str) -> Any:
        return json.loads(self._run("ffprobe", "-of", "json", *arguments).stdout)

    def _input(self) -> tuple[str, ...]:
        return (*self._options, "-i", str(self.path))

    def _run(self, program: str, *arguments: str) -> subprocess.CompletedProcess[str]:
        command = (program, "-v", "error", *LOCAL_FILES_ONLY, *arguments)
        if command in self._answers:
            return self._answers[command]
        try:
            done = subprocess.run(command, capture_output=True, text=True, errors="replace")
        except FileNotFoundError:
            raise BadInput(f"{program} is not installed; it comes with FFmpeg") from None
        if done.returncode:
            reason = done.stderr.strip().rpartition("\n")[2].replace(f"{self.path}: ", "")
            raise BadInput(f"FFmpeg cannot read media file {self.name}: {reason}")
        if self.keeps_conversions and arguments[-1] in ("-", str(self.path)):  # it wrote no file
            self._answers[command] = done
        return done


class Listed(NamedTuple):
    """One of a track's packets, as FFmpeg calls a frame of video or of compressed sound."""

    time_s: Fraction  # at which it is decoded
    duration_s: Fraction
    offset: int  # among the joined packets
    length: int


def split_into_packets(joined: Path, listing: Path, *options: str) -> list[str]:
    """Output options that write a track's packets end to end, and a list of them."""
    copy = (*options, "-c", "copy", "-f")
    return [*copy, "data", str(joined), *copy, "framecrc", str(listing)]


def listed_packets(listing: Path) -> Iterator[Listed]:
    offset, tick_s = 0, Fraction(0)
    with listing.open() as rows:
        for row in rows:
            if row.startswith("#tb"):
                tick_s = Fraction(row.split()[-1])
            elif not row.startswith("#"):
                _, time, _, duration, length = map(int, row.split(",")[:5])
                yield Listed(time * tick_s, duration * tick_s, offset, length)
                offset += length


def listed_size(listing: Path) -> str:
    """Of a listing of video, as WIDTHxHEIGHT."""
    with listing.open() as rows:
        return next(row.split()[-1] for row in rows if row.startswith("#dimensions"))


def is_cover(track: Track) -> bool:
    return bool(track["disposition"]["attached_pic"])


def _default(tracks: list[Track]) -> Track | None:
    """The track that a player starts with."""
    return max(tracks, key=lambda track: track["disposition"]["default"], default=None)


def run_ffmpeg(task: str, *arguments: str) -> str:
    """For what follows a call. Returns its output; `task` completes "FFmpeg cannot"."""
    command = ["ffmpeg", "-v", "error", "-nostdin", "-y", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode:
        reason = done.stderr.strip().rpartition("\n")[2]
        raise Failure(f"FFmpeg cannot {task}: {reason}")
    return done.stdout


def ffmpeg_version() -> str:
    return _ask("-version").split()[2]


def has_filter(name: str) -> bool:
    return f" {name} " in _ask("-filters")


def has_encoder(name: str) -> bool:
    return f" {name} " in _ask("-encoders")


def each_frame_once() -> tuple[str, str]:
    """Output options under which no frame is dropped or repeated. FFmpeg 5.1 renamed them."""
    return ("-fps_mode" if "-fps_mode" in _ask("-h", "long") else "-vsync"), "passthrough"


def channel_layouts() -> dict[str, list[str]]:
    """The speakers of each named layout, in the order in which FFmpeg guesses layouts."""
    table = _ask("-layouts").partition("DECOMPOSITION")[2]
    return {name: names.split("+") for name, names in re.findall(r"(\S+) +(\S+)", table)}


@cache
def _ask(*options: str) -> str:
    return subprocess.run(["ffmpeg", *options], capture_output=True, text=True).stdout
