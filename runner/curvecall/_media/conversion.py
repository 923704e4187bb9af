"""How what is sent differs from the user's file."""

from dataclasses import dataclass, field

from .ffmpeg import Source, Track, is_cover


@dataclass
class Conversion:
    steps: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)  # the steps that a user would not expect

    def note(self, *steps: str) -> None:
        self.steps += steps

    def warn(self, step: str) -> None:
        self.steps.append(step)
        self.warnings.append(step)

    def note_tracks(self, source: Source, track: Track) -> None:
        """Names the parts of the file that a player offers and the call leaves out."""
        kind = track["codec_type"]
        if len(tracks := source.tracks(kind)) > 1:
            self.note(f"only {kind} track {tracks.index(track) + 1} of {len(tracks)} is sent")
        if track is (source.video or source.audio):  # only once for each file
            if any(map(is_cover, source.streams)):
                self.note("the cover picture is left out")
            if source.tracks("subtitle"):
                self.note("the subtitles are left out")

    def warn_of_errors(self, stderr: str) -> None:
        if stderr:
            self.warn("FFmpeg met errors in the file, so parts may be missing or patched")
