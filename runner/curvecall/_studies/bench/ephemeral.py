"""How long does an ephemeral curve take to make, with and without the sieve?"""

import json
from dataclasses import dataclass
from statistics import median

from ..._common.console import progress
from ..._jvm.process import MEASURED_FLAGS, run_jar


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
    """Warm times for `ephemeral`, then `ephemeral-twist`: the same seeds, in one JVM."""
    with progress(1) as begin:
        begin(f"ephemeral curves from {seeds} seeds")
        answer = run_jar("bench", "ephemeral", str(seeds), flags=MEASURED_FLAGS)
    return [_summarize(**times) for times in json.loads(answer)]


def _summarize(curve: str, plain_ms: list[float], sieve_ms: list[float]) -> DerivationTimes:
    plain, sieve = median(plain_ms), median(sieve_ms)
    return DerivationTimes(curve, len(plain_ms), plain, sieve, plain / sieve, plain_ms, sieve_ms)
