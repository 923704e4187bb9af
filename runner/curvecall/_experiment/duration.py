"""How long a run will take, roughly, before it starts."""

from collections.abc import Sequence
from itertools import groupby

from curvecall_analysis.format.manifest import Manifest, Trial
from curvecall_analysis.format.settings import FIXED_REPEATS, spelled_time

from .plan import Plan
from .sharing import MOST_AT_ONCE, by_fresh_processes, processes_of

# Measured on 2 cores, with the tuned engine.
_START_S = 2.0  # of a server and a client, with their warm-up
_COLD_START_S = 1.0
_AROUND_A_CALL_S = 0.8
_ROUND_TRIPS = 20  # of a call's handshake and clock probes


def time_in_words(plan: Plan, manifest: Manifest, *, may_run_together: bool) -> str:
    pending = [trial for trial in manifest.trials if trial.state == "pending"]
    repeats = [list(trials) for _, trials in groupby(pending, lambda trial: trial.repeat)]
    if not (stopping := manifest.stopping):
        ends = (sum(_seconds(plan, r, each) for r in repeats) for each in (may_run_together, False))
        return f"The calls will take about {_span(*ends)}."
    most_s = stopping.limit_s - stopping.spent_s
    if not repeats:
        return f"The calls will take up to about {spelled_time(max(most_s, 1))}."
    quick_s, slow_s = (_seconds(plan, repeats[0], each) for each in (may_run_together, False))
    last = pending[-1].repeat if plan.experiment.time_limit else FIXED_REPEATS
    most_s = max(most_s, slow_s * (last - pending[0].repeat + 1))
    return (
        f"A repeat takes about {_span(quick_s, slow_s)}. The run goes on until it has an answer, "
        f"for up to about {spelled_time(most_s)}."
    )


def _seconds(plan: Plan, repeat: Sequence[Trial], together: bool) -> float:
    settings, arms = plan.experiment, {arm.label: arm for arm in plan.arms}
    start_s = _START_S if settings.warmup else _COLD_START_S
    together = together and settings.allows_side_by_side
    seconds = 0.0
    for blocks in by_fresh_processes(repeat, arms, MOST_AT_ONCE if together else 1):
        seconds += start_s * len({processes_of(arms[t.arm]) for block in blocks for t in block})
        for block in blocks:
            link = plan.links[arms[block[0].arm].link_key]
            round_trip_s = (link.down.delay_ms + link.up.delay_ms) / 1000
            seconds += settings.duration + _AROUND_A_CALL_S + _ROUND_TRIPS * round_trip_s
    return seconds


def _span(least_s: float, most_s: float) -> str:
    least, most = spelled_time(least_s), spelled_time(most_s)
    return least if least == most else f"{least.removesuffix(' ' + most.split()[1])} to {most}"
