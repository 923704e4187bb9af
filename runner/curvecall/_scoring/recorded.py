"""Lines up the sound that a user's program recorded with what was spoken."""

from pathlib import Path
from typing import TYPE_CHECKING

from .._media.ffmpeg import run_ffmpeg
from .scores import RATE

if TYPE_CHECKING:
    from .scores import Sound

_OPENING_S = 4  # of what was spoken, by which the start of the recording is found
_EARLIEST_S, _LATEST_S = -2, 30  # by which a recording may lag
_BLOCK_S, _MOST_SLIP_S = 0.1, 0.25  # a jitter buffer slips as it stretches or skips
_CLEARLY_ALIKE, _CLEARLY_BETTER = 0.7, 0.1  # correlations
_OF_THE_BEST = 0.9


def read_recorded(wav: Path, scratch: Path) -> "Sound":
    """FFmpeg reads any kind of WAV, even one whose writer never finished its header."""
    import numpy as np

    samples = scratch / "recorded.raw"
    conversion = ("-ac", "1", "-ar", str(RATE), "-f", "f32le")
    run_ffmpeg(f"read {wav.name}", "-f", "wav", "-i", f"file:{wav}", *conversion, str(samples))
    return np.fromfile(samples, "<f4").astype(np.float64)


def in_step(spoken: "Sound", recorded: "Sound") -> "Sound":
    """As long as `spoken`. What the recording lacks is silence."""
    import numpy as np

    lead, block, slip = (round(s * RATE) for s in (-_EARLIEST_S, _BLOCK_S, _MOST_SLIP_S))
    padded = np.pad(recorded, (lead + slip, len(spoken) + (_LATEST_S + 1) * RATE))
    opening = spoken[: _OPENING_S * RATE]
    likeness = _likeness(opening, padded[slip : slip + lead + _LATEST_S * RATE + len(opening)])
    # A clip that loops matches again later, so the first good match counts.
    near = int(np.argmax(likeness >= _OF_THE_BEST * likeness.max()))
    lag = slip + near + int(np.argmax(likeness[near : near + block]))
    heard = np.zeros(len(spoken))
    for start in range(0, len(spoken), block):
        said, at = spoken[start : start + block], min(max(start + lag, slip), len(padded) - RATE)
        likeness = _likeness(said, padded[at - slip : at + slip + len(said)])
        if likeness.max() >= max(_CLEARLY_ALIKE, likeness[slip] + _CLEARLY_BETTER):
            at += int(np.argmax(likeness)) - slip
        heard[start : start + len(said)], lag = padded[at : at + len(said)], at - start
    return heard


def _likeness(short: "Sound", long: "Sound") -> "Sound":
    """The correlation coefficient of `short` with each stretch of `long`."""
    import numpy as np
    from scipy.signal import correlate

    until = np.append(0, np.cumsum(long**2))
    energies = np.maximum(until[len(short) :] - until[: -len(short)], 0) * (short**2).sum()
    return np.asarray(correlate(long, short, "valid", "fft") / np.sqrt(energies + 1e-9))
