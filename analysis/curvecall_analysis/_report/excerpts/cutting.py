"""From the files of one reception, or of the original, to a clip."""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import mkdtemp

import numpy as np

from ..._errors import UnusableTrialError
from ..._metrics.listening import hearing_of
from ..._metrics.stream import StreamResults
from ...format import files
from ...format.manifest import MediaRecord
from ...format.observed import RECORDED
from ...format.playing import CannotPlay, Player
from ...format.records import STARTS
from . import film
from .clip import Clip
from .fates import Fate, Reception, Timeline, Worst, tally
from .sound import open_wav, sound_clip

_OUR_SOUND = ("pcmu", "pcma", "l16", "opus")
_LEAST_FILM_BYTES = 25_000


def received_name(media: MediaRecord) -> str | None:
    if media.kind == "audio":
        return files.RECEIVED_AUDIO
    return {"jpeg": files.RECEIVED_VIDEO, **files.RECEIVED_FILMS}.get(media.codec)


def can_be_heard_again(stream: StreamResults) -> bool:
    """If not, received.wav has every packet that was opened, however late."""
    kept = (files.RECEIVED_PACKETS, files.RECEIVED_OPUS)
    is_kept = any((stream.source.receiver_logs / name).is_file() for name in kept)
    return is_kept and stream.receiver.stream.codec.lower() in _OUR_SOUND


@dataclass
class Cutter:
    """Where it cannot make a clip, it gives a sentence that says why."""

    player: Player | None
    scratch: Path
    most_bytes: int  # of a clip
    _originals: dict[Path, Path] = field(default_factory=dict)
    _films: dict[object, Clip] = field(default_factory=dict)  # arms often show the same frames

    def received(self, media: MediaRecord, reception: Reception, worst: Worst) -> Clip | str:
        stream, name = reception.stream, received_name(media)
        folder = stream.source.receiver_logs
        if stream.frames and not stream.frames.complete:
            return "No frame arrived whole."
        if stream.viewing and not stream.viewing.shown:
            return "No frame was shown."
        is_foreign = media.kind == "audio" and media.codec not in _OUR_SOUND
        if not name or (is_foreign and not (folder / name).is_file()):
            return f"This page cannot play {media.codec}."
        return self._cut(folder / name, stream, reception.timeline, worst)

    def original(self, media: MediaRecord, packets: Path, worst: Worst) -> Clip | str | None:
        """None if the folder does not have it, as only `run` keeps it."""
        if not self.player or not packets.is_file() or not (name := received_name(media)):
            return None
        reception = next(iter(worst.receptions.values()))
        if packets not in self._originals:
            folder = Path(mkdtemp(dir=self.scratch))
            sent = reception.stream.receiver.stream
            if sent.codec == RECORDED:
                sent = sent.model_copy(update={"codec": media.codec})
            try:
                self.player.receive(packets, sent, folder)
            except CannotPlay as error:
                return f"{error}."
            self._originals[packets] = folder
        file, timeline = self._originals[packets] / name, reception.timeline.unharmed()
        return self._cut(file, reception.stream, timeline, worst) if file.is_file() else None

    def _cut(
        self, file: Path, stream: StreamResults, timeline: Timeline, worst: Worst
    ) -> Clip | str:
        no_room = f"There is no room in this page: see its {file.name}."
        if self.most_bytes < (_LEAST_FILM_BYTES if stream.frames else 0) or not worst.seconds:
            return no_room
        try:
            clip = (self._film if stream.frames else self._sound)(file, stream, timeline, worst)
        except (CannotPlay, UnusableTrialError) as error:
            return f"{error}."
        except (OSError, EOFError, ValueError):
            return f"Its {file.name} is missing or damaged."
        return clip if len(clip.content) + len(clip.poster) <= self.most_bytes else no_room

    def _sound(self, file: Path, stream: StreamResults, timeline: Timeline, worst: Worst) -> Clip:
        late = timeline.fates == Fate.LATE
        logs = stream.source.receiver_logs
        if self.player and file.parent == logs and can_be_heard_again(stream):
            file = Path(mkdtemp(dir=self.scratch), file.name)
            self.player.hear(logs, stream.receiver.stream, hearing_of(stream), file)
            late[:] = False
        late &= timeline.within(worst.start_s, worst.seconds)
        silent = zip(timeline.starts_s[late], timeline.ends_s[late], strict=True)
        return sound_clip(open_wav(file), worst.start_s, worst.seconds, silent)

    def _film(self, file: Path, stream: StreamResults, timeline: Timeline, worst: Worst) -> Clip:
        if not self.player:
            raise CannotPlay("Only the command `curvecall analyze` can make a film")
        pictures = self._pictures(self.player, file, stream, timeline, worst)
        shown, fps = film.screens(timeline, pictures, worst.start_s, worst.seconds)
        moment_s = worst.seconds / 2 if worst.harmed_s is None else worst.harmed_s - worst.start_s
        poster_at = round(moment_s * fps)
        if tally(timeline, worst.start_s, worst.seconds)[Fate.ALTERED]:
            poster_at = film.most_damaged(shown)
        key = poster_at, fps, *(hashlib.sha256(each.tobytes()).digest() for each in shown)
        if key not in self._films:
            self._films[key] = film.film_clip(shown, fps, poster_at, self.player, self.most_bytes)
        return self._films[key]

    def _pictures(
        self, player: Player, file: Path, stream: StreamResults, timeline: Timeline, worst: Worst
    ) -> film.Pictures:
        frames, sent = stream.frames, stream.sent
        assert frames
        if not len(wanted := film.needed_ticks(timeline, worst.start_s, worst.seconds)):
            return {}
        is_received = file.parent == stream.source.receiver_logs
        rate, scratch = timeline.clock_rate, Path(mkdtemp(dir=self.scratch))
        if viewing := stream.viewing:
            first = int(timeline.ticks[viewing.film_start if is_received else 0])
            return film.decoded_pictures(file, first, wanted, rate, player, scratch)
        whole = frames.ticks
        if is_received:
            whole = whole[np.isin(frames.sent_ms, frames.delay.media_ms)]
        if file.name == files.RECEIVED_VIDEO:
            pictures = film.jpeg_pictures(file.parent, whole, wanted)
        else:
            can_start = np.isin(sent.frame_type, STARTS)
            keys = whole[np.isin(whole, sent.tick[can_start])]
            first = int((keys if len(keys) else whole)[0])
            pictures = film.decoded_pictures(file, first, wanted, rate, player, scratch)
        if not pictures and (timeline.fates != Fate.ALTERED).all():
            raise ValueError
        return pictures
