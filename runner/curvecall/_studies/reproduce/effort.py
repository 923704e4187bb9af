"""How much a run measures."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Effort:
    name: str
    jvms: int
    rounds: int
    warmup_ms: int  # at least, for each entrant of a race
    most_rsa_bits: int
    seeds_per_jvm: int
    repeats: int
    duration_s: float
    rate_repeats: int  # of Figure 1, whose 571-bit calls are slow
    rate_duration_s: float
    searches: bool  # whether to repeat the search for EW256357


QUICK = Effort(
    name="quick",
    jvms=3,
    rounds=9,
    warmup_ms=70,
    most_rsa_bits=3072,
    seeds_per_jvm=7,
    repeats=3,
    duration_s=1,
    rate_repeats=2,
    rate_duration_s=1,
    searches=False,
)
FULL = Effort(
    name="full",
    jvms=5,
    rounds=15,
    warmup_ms=130,
    most_rsa_bits=15360,
    seeds_per_jvm=12,
    repeats=5,
    duration_s=3,
    rate_repeats=3,
    rate_duration_s=2,
    searches=True,
)
