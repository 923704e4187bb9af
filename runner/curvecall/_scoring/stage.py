"""Chooses the scorers for each trial of a run. They need the codecs, which the analysis lacks."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from curvecall_analysis.format.files import SOUND
from curvecall_analysis.format.listening import Listening
from curvecall_analysis.format.manifest import Arm, Trial

from .._media.formats import format_of
from .._media.prepared import Prepared
from .._media.video.coded import CodedVideo
from .playing import Scorer, play_out
from .sound import SoundScorer
from .ssim import SsimMeter

if TYPE_CHECKING:
    from curvecall_analysis.progress import Progress


class Scoring:
    def __init__(self, media: Mapping[str, Prepared], progress: "Progress") -> None:
        self._progress = progress
        self._sound_scorer = SoundScorer()
        self._ssim_meters = {
            key: SsimMeter(codec, medium)
            for key, medium in media.items()
            if isinstance(codec := format_of(medium.format), CodedVideo)
        }

    def score(self, trial: Trial, arm: Arm, folder: Path) -> list[str]:
        """Decodes and scores the streams of a trial that is marked done. Returns warnings."""
        listenings = self._progress.listenings(trial)
        if not arm.in_java:  # they have decoded it themselves
            return [each for logs in listenings for each in self._score_sound(listenings, logs)]
        scorers: list[Scorer] = [partial(self._score_sound, listenings)]
        if meter := self._ssim_meters.get(arm.media_key):
            scorers.append(partial(meter.score, self._progress.shown_frames(trial)))
        return play_out(folder, scorers, {logs: each.hearing for logs, each in listenings.items()})

    def _score_sound(self, listenings: Mapping[Path, Listening], logs: Path) -> list[str]:
        """There are no warnings, as the record says why a score is lacking."""
        if (listening := listenings.get(logs)) and listening.scores:
            record = self._sound_scorer.score(listening)
            (logs / SOUND).write_text(record.model_dump_json(indent=2) + "\n")
        return []
