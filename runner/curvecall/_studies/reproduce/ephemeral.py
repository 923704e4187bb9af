"""Miele and Lenstra: what the sieve saves in making a curve, and what twist security costs."""

from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

from ..bench.ephemeral import time_derivations
from .claims import LESS, MORE, Claim, about, estimated, mean_ratio
from .effort import Effort

_SOURCE = "The slide of timings, on the laptop"
_MS = {"plain": 9, "sieve": 8, "plain twist": 180, "sieve twist": 50}
_CLAIMS = (
    ("Without twist security, the sieve is faster", "sieve", "plain", LESS),
    (
        "Without twist security, the sieve's time over the plain is near the slides'",
        "sieve",
        "plain",
        None,
    ),
    ("With twist security, the sieve is faster", "sieve twist", "plain twist", LESS),
    (
        "With twist security, the sieve's time over the plain is near the slides'",
        "sieve twist",
        "plain twist",
        None,
    ),
    ("Twist security slows the plain search", "plain twist", "plain", MORE),
    ("Twist security slows the sieve", "sieve twist", "sieve", MORE),
)


def claims(effort: Effort, _: Path) -> Iterator[Claim]:
    means_ms: dict[str, list[float]] = {search: [] for search in _MS}
    for jvm in range(effort.jvms):
        # Only its last seeds count for each JVM, so that the interval also covers seeds' luck.
        ordinary, twist = time_derivations((jvm + 1) * effort.seeds_per_jvm)
        times = (ordinary.plain_ms, ordinary.sieve_ms, twist.plain_ms, twist.sieve_ms)
        for search, by_seed in zip(_MS, times, strict=True):
            means_ms[search].append(fmean(by_seed[-effort.seeds_per_jvm :]))
    for claim, search, rival, holds in _CLAIMS:
        ours, theirs, published = means_ms[search], means_ms[rival], _MS[search] / _MS[rival]
        note = f"{fmean(ours):.1f} ms against {fmean(theirs):.1f} ms"
        found = mean_ratio([a / b for a, b in zip(ours, theirs, strict=True)], note)
        yield estimated(_SOURCE, claim, published, found, holds or about(published))
