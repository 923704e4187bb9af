"""What a browser played of a stream, by its own statistics and by our recording of it."""

import base64
import wave
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean, median
from typing import TYPE_CHECKING, Any

from ..._scoring.recorded import likeness_along
from .messages import Frame, PeerReport, Pictures, Sound

if TYPE_CHECKING:
    import numpy as np

_BLOCK_S, _LONGEST_DELAY_S = 0.25, 3
_SPEECH_LEVEL, _CLEARLY_ALIKE = 0.01, 0.6
_RATE = 8000  # at which two recordings are compared


def figures_of(sender: PeerReport, receiver: PeerReport, frames: Sequence[Frame]) -> dict[str, Any]:
    """Fields of a BrowserStream. `frames` are those of the call's own length."""
    inbound, outbound = receiver.stated("inbound-rtp"), sender.stated("outbound-rtp")

    def ratio(part: str, whole: str, factor: float) -> float | None:
        return factor * inbound[part] / inbound[whole] if inbound.get(whole) else None

    figures = {
        "jitter_buffer_ms": ratio("jitterBufferDelay", "jitterBufferEmittedCount", 1000),
        "concealed_pct": ratio("concealedSamples", "totalSamplesReceived", 100),
        "retransmitted": outbound.get("retransmittedPacketsSent", 0),
        "requests": inbound.get("nackCount", 0),
        "target_kbps": outbound.get("targetBitrate", 0) / 1000 or None,
    }
    if isinstance(receiver.played, Pictures):
        figures |= _of_pictures(sender, receiver, receiver.played, frames)
        figures["freezes"] = inbound.get("freezeCount", 0)
        figures["frozen_ms"] = 1000 * inbound.get("totalFreezesDuration", 0)
    elif receiver.played and sender.spoken:
        figures["end_to_end_ms"] = _mouth_to_ear_ms(
            sender, sender.spoken, receiver, receiver.played
        )
    return figures


def _of_pictures(
    sender: PeerReport, receiver: PeerReport, pictures: Pictures, frames: Sequence[Frame]
) -> dict[str, Any]:
    captured = {frame.timestamp: frame.captured for frame in frames}
    shown = [each for each in pictures.decoded if each.timestamp in captured]
    delays_ms = [
        (receiver.ns(each.time) - sender.ns(ms)) / 1e6
        for each in pictures.on_screen
        if each.timestamp is not None and (ms := captured.get(each.timestamp))
    ]
    return {
        "frames_shown": len(shown),
        "picture_height": fmean(each.height for each in shown) if shown else None,
        "end_to_end_ms": median(delays_ms) if delays_ms else None,
    }


def _samples_of(sound: Sound) -> "np.ndarray":
    import numpy as np

    return np.frombuffer(base64.b64decode(sound.samples.partition(",")[2]), "<f4")


def write_played(sound: Sound, wav: Path) -> None:
    with wave.open(str(wav), "wb") as file:
        file.setparams((1, 2, sound.rate or _RATE, 0, "NONE", ""))
        file.writeframes((_samples_of(sound).clip(-1, 1) * 32767).astype("<i2").tobytes())


def _mouth_to_ear_ms(
    sender: PeerReport, spoken: Sound, receiver: PeerReport, played: Sound
) -> float | None:
    """The median over the stretches of speech that can be found in what was played."""
    import numpy as np

    if not spoken.times or not played.times:
        return None
    (said, said_ns), (heard, heard_ns) = _timed(sender, spoken), _timed(receiver, played)
    block, delays_ms = round(_BLOCK_S * _RATE), []
    for start in range(0, len(said) - block, block):
        piece, first = said[start : start + block], np.searchsorted(heard_ns, said_ns[start])
        near = heard[first : first + _LONGEST_DELAY_S * _RATE]
        if piece.std() > _SPEECH_LEVEL and len(near) > block:
            likeness = likeness_along(piece, near)
            if likeness.max() > _CLEARLY_ALIKE:
                delays_ms.append((heard_ns[first + likeness.argmax()] - said_ns[start]) / 1e6)
    return float(median(delays_ms)) if delays_ms else None


def _timed(peer: PeerReport, sound: Sound) -> tuple["np.ndarray", "np.ndarray"]:
    """Its samples, and the time of each: a chunk is handed over when its last one is."""
    import numpy as np
    from scipy.signal import resample_poly

    samples = resample_poly(_samples_of(sound).astype(np.float64), _RATE, sound.rate)
    ends = np.cumsum(sound.lengths) * _RATE / sound.rate
    return samples, np.interp(np.arange(len(samples)), ends, list(map(peer.ns, sound.times)))
