"""Clips of what an eavesdropper got from the captured packets, and how like the original it is."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np
from PIL import Image

from .._read.packets import RTP_HEADER_BYTES
from .._report.excerpts import film
from .._report.excerpts.clip import Clip
from .._report.excerpts.fates import timeline_of
from .._report.excerpts.sound import clip_of, open_wav
from .._stats.groups import Member
from ..format import files
from ..format.playing import MOST_PIXELS, Player

_TIMESTAMP = slice(4, 8)  # in RTP's header


class Eavesdropper(Protocol):
    """The runner's part, which reads a trial's capture."""

    def packets(self, trial: Path) -> list[bytes]:
        """Its RTP packets, in the order of their arrival."""

    def decode(self, trial: Path) -> Path:
        """Gives their payloads, sealed or not, to the client's decoder. Returns its folder."""


@dataclass(frozen=True)
class Heard:
    member: Member
    clip: Clip
    correlation: float  # Pearson's, of its samples with the original's


@dataclass(frozen=True)
class Seen:
    member: Member
    clip: Clip
    decoded: int  # frames
    sent: int


def trial_of(member: Member) -> Path:
    return member.results.trials[0].source.client_logs


def heard(member: Member, eavesdropper: Eavesdropper, original: Path) -> Heard:
    """Noise is turned down to the loudness of the speech."""
    folder = eavesdropper.decode(trial_of(member))
    wav, seconds = open_wav(folder / files.RECEIVED_AUDIO), _seconds(member)
    got, sent = (each.samples(0, seconds).astype(float) for each in (wav, open_wav(original)))
    gain = min(1.0, float(sent.std() / got.std()))
    correlation = float(np.corrcoef(got.ravel(), sent.ravel())[0, 1])
    return Heard(member, clip_of(wav, np.rint(gain * got).astype("<i2")), correlation)


def seen(member: Member, eavesdropper: Eavesdropper, player: Player, most_bytes: int) -> Seen:
    """If no frame can be decoded, each frame's bytes are drawn as grey pixels."""
    timeline, seconds = timeline_of(member.results.streams[0]).unharmed(), _seconds(member)
    folder, captured = eavesdropper.decode(trial_of(member)), eavesdropper.packets(trial_of(member))
    pictures: film.Pictures = {}
    if (folder / files.RECEIVED_VIDEO).stat().st_size:
        pictures = film.jpeg_pictures(folder, timeline.ticks, timeline.ticks)
    first = member.results.streams[0].receiver.stream.first_timestamp
    shown, fps = film.screens(timeline, pictures or _as_pixels(captured, first), 0, seconds)
    clip = film.film_clip(shown, fps, len(shown) // 2, player, most_bytes)
    return Seen(member, clip, len(pictures), len(timeline.ticks))


def _seconds(member: Member) -> float:
    return member.results.streams[0].receiver.stream.seconds


def _as_pixels(captured: Sequence[bytes], first_timestamp: int) -> film.Pictures:
    frames: dict[int, bytes] = {}
    for packet in captured:
        tick = (int.from_bytes(packet[_TIMESTAMP]) - first_timestamp) % 2**32
        frames[tick] = frames.get(tick, b"") + packet[RTP_HEADER_BYTES:]
    width, height = MOST_PIXELS
    zoom = math.ceil(math.sqrt(width * height / min(map(len, frames.values()))))
    size = width // zoom, height // zoom
    return {
        tick: Image.frombytes("L", size, data)
        .resize(MOST_PIXELS, Image.Resampling.NEAREST)
        .convert("RGB")
        for tick, data in frames.items()
    }
