"""Lines up the sound that a user's program recorded with what was spoken."""

from pathlib import Path
from typing import TYPE_CHECKING

from .._media.ffmpeg import run_ffmpeg
from .scores import RATE

if TYPE_CHECKING:
    from .scores import Sound

_OPENING_S = 4  # of what was spoken, by which the start of the recording is found
_LEAD_S, _LATEST_S = 2, 30  # by which a recording may begin too late, and too soon
_OF_THE_BEST = 0.85
_BLOCK = RATE // 20
# A jitter buffer slips as it stretches or skips: by up to this much, in each piece.
_PIECE, _REACH = 5 * RATE, RATE
# In blocks that match fully, on top of its own length. So it never pays to hear a sound twice.
_COST_OF_A_SLIP = 0.5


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

    after = len(spoken) + _LATEST_S * RATE + 2 * _REACH + _PIECE
    padded = np.pad(recorded, (_REACH + _LEAD_S * RATE, after))
    opening = spoken[: _OPENING_S * RATE]
    # It begins no later than leaves room for the call, or a clip that loops could match anywhere.
    latest = min(max(len(recorded) - len(spoken), 0) + _REACH, _LATEST_S * RATE)
    at = _REACH + _start_of(opening, padded[_REACH:][: _LEAD_S * RATE + latest + len(opening)])
    heard = []
    for start in range(0, len(spoken), _PIECE):
        said = spoken[start : start + _PIECE]
        at = min(max(at, _REACH), len(padded) - _REACH - _PIECE)
        near = padded[at - _REACH : at + _REACH + len(said)]
        lags = _lags(said, near)
        heard += [near[n * _BLOCK + lag :][:_BLOCK] for n, lag in enumerate(lags)]
        at += len(said) + lags[-1] - _REACH
    return np.concatenate(heard)[: len(spoken)]


def _start_of(opening: "Sound", recorded: "Sound") -> int:
    """Roughly, by loudness alone, which small slips leave alike."""
    import numpy as np

    def loudness(sound: "Sound") -> "Sound":
        return np.asarray(sound[: len(sound) // _BLOCK * _BLOCK].reshape(-1, _BLOCK).std(axis=1))

    said = loudness(opening)
    likeness = likeness_along(said - said.mean(), loudness(recorded))
    return _BLOCK * int(np.argmax(likeness >= _OF_THE_BEST * likeness.max()))


def _lags(said: "Sound", near: "Sound") -> list[int]:
    """For each block, where it lies in `near`: the best path, by Viterbi's algorithm."""
    import numpy as np

    costs = np.arange(2 * _REACH + 1) / _BLOCK
    totals, best = [], np.zeros(len(costs))
    for start in range(0, len(said), _BLOCK):
        block = said[start : start + _BLOCK]
        weight = min(3 * block.std() / (said.std() or 1), 1)  # a pause says little
        totals.append(
            best + weight * likeness_along(block, near[start:][: 2 * _REACH + len(block)])
        )
        from_below = np.maximum.accumulate(totals[-1] + costs) - costs
        from_above = np.maximum.accumulate((totals[-1] - costs)[::-1])[::-1] + costs
        best = np.maximum(totals[-1], np.maximum(from_below, from_above) - _COST_OF_A_SLIP)
    lags = [int(np.argmax(totals.pop()))]
    for total in reversed(totals):
        slip = np.abs(costs - costs[lags[-1]])
        lags.append(int(np.argmax(total - slip - _COST_OF_A_SLIP * (slip > 0))))
    return lags[::-1]


def likeness_along(short: "Sound", long: "Sound") -> "Sound":
    """The correlation coefficient of `short` with each stretch of `long`."""
    import numpy as np
    from scipy.signal import correlate

    until = np.append(0, np.cumsum(long**2))
    energies = np.maximum(until[len(short) :] - until[: -len(short)], 0) * (short**2).sum()
    return np.asarray(correlate(long, short, "valid", "fft") / np.sqrt(energies + 1e-9))
