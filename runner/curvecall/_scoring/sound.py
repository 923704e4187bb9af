"""Scores the sound that a listener was played against what was spoken."""

import hashlib
import struct
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING

from curvecall_analysis.format.files import RECEIVED_AUDIO
from curvecall_analysis.format.listening import WORST_SCORES, Listening, SoundRecord
from curvecall_analysis.format.observed import RECORDED
from curvecall_analysis.format.records import Stream

from .._common.errors import Failure
from .._common.files import scratch_folder
from .._media.formats import sound_codec_of
from .._media.hearing import write_heard
from .recorded import in_step, read_recorded
from .scores import RATE, SCORERS, obstacle_to

if TYPE_CHECKING:
    import numpy as np

    from .scores import Sound

_SHORTEST_S = 2  # about a sentence
_PIECE_S = 10  # ViSQOL is made for clips of this length, and STOI's memory grows with the clip
_SILENT = 0.001  # 60 dB below full scale


class SoundScorer:
    """See curvecall_analysis.format.listening."""

    def __init__(self) -> None:
        self._known: dict[tuple[str, bytes], float | None] = {}  # the arms of a block hear alike

    def score(self, listening: Listening) -> SoundRecord:
        lacking = {name: why for name in listening.scores if (why := _obstacle(name, listening))}
        wanted = [name for name in listening.scores if name not in lacking]
        try:
            scores = self._measure(listening, wanted) if wanted else {}
            why = "too little was spoken"
        except (Failure, OSError, ValueError, struct.error) as error:
            scores, why = {}, f"its sound cannot be read ({error})"
        lacking |= {name: why for name in wanted if name not in scores}
        return SoundRecord(hearing_sha256=listening.hearing.sha256, scores=scores, lacking=lacking)

    def _measure(self, listening: Listening, names: list[str]) -> dict[str, float]:
        """Each is the mean over the pieces that have speech."""
        found: dict[str, list[float]] = {}
        with scratch_folder() as scratch:
            pieces = _recorded_pieces if listening.stream.codec == RECORDED else _pieces
            for spoken, played in pieces(listening, scratch):
                for name in names:
                    if (score := self._of_piece(name, spoken, played)) is not None:
                        found.setdefault(name, []).append(score)
        return {name: fmean(scores) for name, scores in found.items()}

    def _of_piece(self, name: str, spoken: "Sound", played: "Sound") -> float | None:
        if abs(spoken).max() < _SILENT:
            return None
        if abs(played).max() < _SILENT:
            return WORST_SCORES[name]
        key = name, hashlib.sha256(spoken.tobytes() + played.tobytes()).digest()
        if key not in self._known:
            self._known[key] = SCORERS[name](spoken, played)
        return self._known[key]


def _obstacle(name: str, listening: Listening) -> str | None:
    if listening.stream.seconds < _SHORTEST_S:
        return f"a call must last {_SHORTEST_S} s to be scored"
    wav = listening.logs / RECEIVED_AUDIO
    if listening.stream.codec == RECORDED and not (wav.is_file() and wav.stat().st_size):
        return f"its receiver left no sound in {RECEIVED_AUDIO}"
    return obstacle_to(name)


def _pieces(listening: Listening, scratch: Path) -> Iterator[tuple["Sound", "Sound"]]:
    """What was spoken and what was played, in step."""
    from scipy.io import wavfile  # slow to load, and only a call with sound needs it

    stream, played = listening.stream, scratch / "played.wav"
    write_heard(listening.logs, stream, listening.hearing, played)
    codec = sound_codec_of(stream)
    assert codec
    rate, heard = wavfile.read(played, mmap=True)
    heard = heard[codec.lag_ticks(stream) :]
    for start, end in _cuts(len(heard), stream):
        yield _spoken(listening.spoken, start, end, rate), _for_scoring(heard[start:end], rate)


def _recorded_pieces(listening: Listening, scratch: Path) -> Iterator[tuple["Sound", "Sound"]]:
    """The same, from the file of a user's program."""
    spoken = _spoken(listening.spoken, 0, round(listening.stream.seconds * RATE), RATE)
    heard = in_step(spoken, read_recorded(listening.logs / RECEIVED_AUDIO, scratch))
    for start, end in _cuts(len(spoken), listening.stream):
        yield spoken[start:end], heard[start:end]


def _cuts(samples: int, stream: Stream) -> Iterator[tuple[int, int]]:
    count = max(round(stream.seconds / _PIECE_S), 1)
    return pairwise(samples * number // count for number in range(count + 1))


def _spoken(file: Path, start: int, end: int, rate: int) -> "Sound":
    """The ends count samples at that rate. The clip loops, as it did in the call."""
    import numpy as np
    from scipy.io import wavfile

    clip_rate, clip = wavfile.read(file, mmap=True)
    if not len(clip):
        raise Failure(f"{file.name} is empty")
    places = np.arange(start * clip_rate // rate, end * clip_rate // rate)
    return _for_scoring(clip[places % len(clip)], clip_rate)


def _for_scoring(samples: "np.ndarray", rate: int) -> "Sound":
    import numpy as np
    from scipy.signal import resample_poly

    mono = samples.reshape(len(samples), -1).mean(axis=1) / 2**15
    return np.asarray(resample_poly(mono, RATE, rate), np.float64)
