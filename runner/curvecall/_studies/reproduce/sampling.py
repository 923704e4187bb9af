"""How many samples a quick run and a full run take."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Sampling:
    name: str = "full"
    jvms: int = 5
    rounds: int = 15  # in each JVM
    warmup_ms: int = 130  # the least for each case
    most_rsa_bits: int = 15360
    seeds_per_jvm: int = 12
    time_limit: str = "15m"  # for the calls of Figures 2 to 5, on each engine
    duration_s: float = 5
    rate_repeats: int = 3  # of Figure 1, whose 571-bit calls are slow
    rate_duration_s: float = 2
    searches: bool = True  # whether to repeat the search for EW256357


FULL = Sampling()
QUICK = Sampling(
    name="quick",
    jvms=3,
    rounds=9,
    warmup_ms=70,
    most_rsa_bits=3072,
    seeds_per_jvm=7,
    time_limit="45s",
    duration_s=1,
    rate_repeats=2,
    rate_duration_s=1,
    searches=False,
)
