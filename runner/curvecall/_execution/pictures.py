"""Scores the pictures of each H.264 or VP8 call, as the analysis cannot run FFmpeg."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from curvecall_analysis.format import files
from curvecall_analysis.format.manifest import Arm, Trial
from curvecall_analysis.format.records import PictureRecord

from .._common.errors import Failure
from .._media.formats import format_of
from .._media.prepared import Prepared
from .._media.video.coded import CodedVideo
from .._media.video.ssim import SsimMeter

if TYPE_CHECKING:
    from curvecall_analysis.progress import Progress


class PictureScorer:
    def __init__(self, media: Mapping[str, Prepared], progress: "Progress") -> None:
        self._progress = progress
        self._meters = {
            key: SsimMeter(codec, medium)
            for key, medium in media.items()
            if isinstance(codec := format_of(medium.format), CodedVideo)
        }

    def score(self, trial: Trial, arm: Arm, folders: Sequence[Path]) -> list[str]:
        """Returns warnings, as the call's timings are whole without the score."""
        if not (meter := self._meters.get(arm.media_key)):
            return []
        for folder, shown in self._progress.shown_frames(trial).items():
            if folder in folders:
                try:
                    ssim = meter.measure(folder, shown.ticks)
                except Failure as error:
                    return [f"there is no SSIM: {error}"]
                record = PictureRecord(ssim=ssim, shown_sha256=shown.sha256)
                (folder / files.PICTURE).write_text(record.model_dump_json(indent=2) + "\n")
        return []
