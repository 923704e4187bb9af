"""What a browser played of a stream of sound, by our recordings of both its ends."""

import wave
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import TYPE_CHECKING

from curvecall_analysis.format import files

from ..._scoring.recorded import likeness_along
from .devices import LEAD_MS, onset_of, onset_of_microphone
from .messages import PeerReport, Played, Sound

if TYPE_CHECKING:
    import numpy as np

_BLOCK_S, _LONGEST_DELAY_S = 0.25, 3
_SPEECH_LEVEL, _CLEARLY_ALIKE = 0.01, 0.6
_RATE = 8000  # at which two recordings are compared


def play_out_sound(
    sender: PeerReport, receiver: PeerReport, microphone: Path, duration_s: float, folder: Path
) -> Played:
    """Writes received.wav, which begins where the medium does."""
    assert sender.spoken
    assert receiver.heard
    start_ms = _start_of_medium(sender.spoken, microphone)
    frames = [each for each in sender.seal if 0 <= each.start - start_ms < 1000 * duration_s]
    found = _mouth_to_ear_ms(sender, sender.spoken, receiver, receiver.heard)
    delays_ms = [ms for said_ms, ms in found if said_ms < start_ms + 1000 * duration_s]
    heard_ms = receiver.ms(sender.ns(start_ms)) + min(delays_ms, default=0)
    _write_from(heard_ms, receiver.heard, folder / files.RECEIVED_AUDIO)
    return Played(frames, median(delays_ms) if delays_ms else None)


def _start_of_medium(spoken: Sound, microphone: Path) -> float:
    """When the device gave the medium's first sample."""
    if not spoken.times:
        return 0
    in_file, recorded = onset_of_microphone(microphone), onset_of(_samples_of(spoken), spoken.rate)
    if in_file is None or recorded is None:
        return spoken.times[0] + LEAD_MS
    return float(_times_ms(spoken, recorded)) - 1000 * in_file + LEAD_MS


def _samples_of(sound: Sound) -> "np.ndarray":
    import numpy as np

    return np.frombuffer(sound.samples, "<f4")


def _times_ms(sound: Sound, places_s: "float | np.ndarray") -> "np.ndarray":
    """Of these places in the recording. A chunk is handed over when its last sample is."""
    import numpy as np

    return np.asarray(np.interp(places_s, np.cumsum(sound.lengths) / sound.rate, sound.times))


def _write_from(start_ms: float, sound: Sound, wav: Path) -> None:
    chunks = zip(sound.lengths, sound.times, strict=True)
    samples = _samples_of(sound)[sum(length for length, ms in chunks if ms < start_ms) :]
    with wave.open(str(wav), "wb") as file:
        file.setparams((1, 2, sound.rate or _RATE, 0, "NONE", ""))
        file.writeframes((samples.clip(-1, 1) * 32767).astype("<i2").tobytes())


def _mouth_to_ear_ms(
    sender: PeerReport, spoken: Sound, receiver: PeerReport, played: Sound
) -> Iterator[tuple[float, float]]:
    """For each stretch of speech that can be found in what was played, after when it was said."""
    import numpy as np

    if not spoken.times or not played.times:
        return
    (said, said_ms), (heard, heard_ms) = _timed(spoken), _timed(played)
    heard_ms = heard_ms + sender.ms(receiver.origin_ns)
    block = round(_BLOCK_S * _RATE)
    for start in range(0, len(said) - block, block):
        piece, first = said[start : start + block], np.searchsorted(heard_ms, said_ms[start])
        near = heard[first : first + _LONGEST_DELAY_S * _RATE]
        if piece.std() > _SPEECH_LEVEL and len(near) > block:
            likeness = likeness_along(piece, near)
            if likeness.max() > _CLEARLY_ALIKE:
                yield said_ms[start], float(heard_ms[first + likeness.argmax()] - said_ms[start])


def _timed(sound: Sound) -> tuple["np.ndarray", "np.ndarray"]:
    import numpy as np
    from scipy.signal import resample_poly

    samples = resample_poly(_samples_of(sound).astype(np.float64), _RATE, sound.rate)
    return samples, _times_ms(sound, np.arange(len(samples)) / _RATE)
