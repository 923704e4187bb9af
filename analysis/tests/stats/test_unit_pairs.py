"""The interval of a typical figure holds the true difference, however unevenly a cost falls."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import wasserstein_distance
from synthetic_calls import make_call, shaper_counts
from synthetic_results import RELAY, ResultsFolder

from curvecall_analysis._metrics.declarations import metric_named
from curvecall_analysis._metrics.experiment import measure_experiment
from curvecall_analysis._stats.comparisons import compare
from curvecall_analysis._stats.groups import group_arms
from curvecall_analysis._stats.unit_pairs import _wasserstein

PACKETS, REPEATS, RUNS = 250, 5, 200
METRICS = [metric_named("typical_delay_ms"), metric_named("typical_jitter_ms")]


@pytest.fixture(scope="module")
def steady(tmp_path_factory):
    folder = ResultsFolder(tmp_path_factory.mktemp("steady"))
    for curve in "AB":
        calls = (make_call(PACKETS, link=shaper_counts()) for _ in range(REPEATS))
        folder.arm(*calls, link_record=RELAY, curve=curve)
    return measure_experiment([folder.path])


def with_times(trial, network_ms, seal_ms):
    [stream] = trial.streams
    opened = replace(stream.opened, network_ms=network_ms, seal_ms=seal_ms)
    changes_ms = np.abs(np.diff(opened.delay_ms))
    return replace(trial, streams=[replace(stream, opened=opened, transit_changes_ms=changes_ms)])


def simulated(steady, seed, cost_ms):
    """Both arms meet one link. Each process has an offset of its own, and each packet a noise."""
    chance = np.random.default_rng(seed)
    links_ms = 2 + chance.gamma(3, 0.5, (REPEATS, PACKETS))
    arms = []
    for arm, extra_ms in zip(steady.arms, (0, np.resize(cost_ms, PACKETS)), strict=True):
        hosts_ms = chance.exponential(0.05, links_ms.shape) + chance.normal(
            0.3, 0.005, (REPEATS, 1)
        )
        trials = map(with_times, arm.trials, links_ms, hosts_ms + extra_ms)
        arms.append(replace(arm, trials=list(trials)))
    return [each.interval for each in compare(group_arms(arms), steady, METRICS)]


@pytest.mark.parametrize(
    ("ms", "every"), [(0.05, 1), (0.3, 2), (0.1, 5), (0.4, 5), (2, 5), (5, 50)]
)
def test_the_interval_holds_the_true_difference_and_that_of_the_figures(ms, every, steady):
    cost_ms = [ms] + [0] * (every - 1)
    runs = [simulated(steady, seed, cost_ms) for seed in range(RUNS)]
    for intervals in zip(*runs, strict=True):
        true_ms = np.mean([each.difference for each in intervals])
        assert all(each.low <= each.difference <= each.high for each in intervals)
        # Intervals that hold 95% of the time miss over 20 of 200 once in a thousand tries.
        assert sum(each.low <= true_ms <= each.high for each in intervals) >= 0.9 * RUNS


def test_the_unevenness_is_scipys_wasserstein_distance():
    ours, theirs = (np.sort(np.random.default_rng(n).gamma(2, size=n).round(1)) for n in (40, 70))
    assert _wasserstein(ours, theirs) == pytest.approx(wasserstein_distance(ours, theirs))


def test_an_even_cost_gets_a_narrow_interval(steady):
    runs = [simulated(steady, seed, [0.03]) for seed in range(20)]
    assert sum(delay.verdict == "higher" for delay, _ in runs) >= 18
    assert np.median([jitter.width for _, jitter in runs]) < 0.035
