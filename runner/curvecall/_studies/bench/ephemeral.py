"""Times the derivation of ephemeral curves, with and without the sieve."""

from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

from ..._common.console import progress
from .jar import ask_bench


class _SeedTimes(NamedTuple):
    curve: str
    plain_ms: list[float]
    sieve_ms: list[float]


@dataclass(frozen=True)
class DerivationTimes:
    curve: str
    seeds: int
    plain_median_ms: float
    sieve_median_ms: float
    ratio: float  # of the medians: plain over sieve
    plain_ms: list[float]  # for each seed
    sieve_ms: list[float]


def time_derivations(seeds: int) -> list[DerivationTimes]:
    """Times `ephemeral` and then `ephemeral-twist`, on the same seeds, in one warm JVM."""
    with progress(1) as begin:
        begin(f"ephemeral curves from {seeds} seeds")
        return [_summarize(*times) for times in ask_bench(list[_SeedTimes], "ephemeral", seeds)]


def _summarize(curve: str, plain_ms: list[float], sieve_ms: list[float]) -> DerivationTimes:
    plain, sieve = median(plain_ms), median(sieve_ms)
    return DerivationTimes(curve, len(plain_ms), plain, sieve, plain / sieve, plain_ms, sieve_ms)
