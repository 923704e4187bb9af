"""How what is sent differs from the user's file or live source."""

from .ffmpeg import Source, Track, is_cover


class Conversion:
    def __init__(self, source: str | None = None, sha256: str | None = None) -> None:
        self.source, self.sha256 = source, sha256
        self.steps: list[str] = []
        self.warnings: list[str] = []  # the steps that a user would not expect

    def note(self, *steps: str) -> None:
        self.steps += steps

    def warn(self, step: str) -> None:
        self.steps.append(step)
        self.warnings.append(step)

    def warn_of_errors(self, stderr: str) -> None:
        if stderr:
            self.warn("FFmpeg met errors in the file, so parts may be missing or patched")


def begin_conversion(source: Source, track: Track) -> Conversion:
    """Starts by naming the parts of the file that a player offers and the call leaves out."""
    conversion, kind = Conversion(source.name, source.sha256), track["codec_type"]
    if len(tracks := source.tracks(kind)) > 1:
        conversion.note(f"only {kind} track {tracks.index(track) + 1} of {len(tracks)} is sent")
    if track is (source.video or source.audio):  # only once for each file
        if any(map(is_cover, source.streams)):
            conversion.note("the cover picture is left out")
        if source.tracks("subtitle"):
            conversion.note("the subtitles are left out")
    return conversion
