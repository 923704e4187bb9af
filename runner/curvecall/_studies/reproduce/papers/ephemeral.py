"""Miele and Lenstra: what the sieve saves in making a curve, and what twist security costs."""

from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

from ...bench.ephemeral import time_derivations
from ..claims import LESS, MORE, Claim, about, estimated, mean_ratio
from ..sampling import Sampling

_SOURCE = "The slide of timings, on the laptop"
_MS = {"plain": 9, "sieve": 8, "plain twist": 180, "sieve twist": 50}
_NEAR = "the sieve's time over the plain is near the slides'"
# Each claim, the two searches that it compares, and its range, or None for the published ratio.
_CLAIMS = (
    ("Without twist security, the sieve is faster", "sieve", "plain", LESS),
    (f"Without twist security, {_NEAR}", "sieve", "plain", None),
    ("With twist security, the sieve is faster", "sieve twist", "plain twist", LESS),
    (f"With twist security, {_NEAR}", "sieve twist", "plain twist", None),
    ("Twist security slows the plain search", "plain twist", "plain", MORE),
    ("Twist security slows the sieve", "sieve twist", "sieve", MORE),
)


def claims(sampling: Sampling, _: Path) -> Iterator[Claim]:
    means_ms: dict[str, list[float]] = {search: [] for search in _MS}
    for jvm in range(sampling.jvms):
        # Each JVM counts only seeds that no other did, so the interval covers their variation.
        ordinary, twist = time_derivations((jvm + 1) * sampling.seeds_per_jvm)
        times = (ordinary.plain_ms, ordinary.sieve_ms, twist.plain_ms, twist.sieve_ms)
        for search, by_seed in zip(_MS, times, strict=True):
            means_ms[search].append(fmean(by_seed[-sampling.seeds_per_jvm :]))
    for claim, search, other, holds in _CLAIMS:
        ours, theirs, published = means_ms[search], means_ms[other], _MS[search] / _MS[other]
        note = f"{fmean(ours):.1f} ms against {fmean(theirs):.1f} ms"
        found = mean_ratio([a / b for a, b in zip(ours, theirs, strict=True)], note)
        yield estimated(_SOURCE, claim, published, found, holds or about(published))
