"""The interval of `--repeats auto`, which must hold although the run looks at it to stop."""

import numpy as np
import pytest

from curvecall_analysis._stats.paired import Level, half_width, paired_interval
from curvecall_analysis._stats.sequential import sequence_radius
from curvecall_analysis._stats.settling import AUDIO_DELAY_SHARES, OTHER_SHARES, is_quotable

RUNS = 2000
MARGIN = 0.1
MOST = 40  # repeats, after which the time limit ends a run

NOISES = {
    "t with 2 degrees of freedom": lambda random, size: 0.02 * random.standard_t(2, size),
    "rare stalls": lambda random, size: (
        random.normal(0, 0.02, size) + (random.random(size) < 0.05) * random.pareto(1.5, size)
    ),
}


def stopped_runs(noise, planted, level, shares=AUDIO_DELAY_SHARES, runs=RUNS):
    """Each arm's call has noise of its own, and each run stops by the product's rule."""
    arms = NOISES[noise](np.random.default_rng(14), (2, runs, MOST))
    for differences in (planted + arms[0] - arms[1]).tolist():
        for count in range(2, MOST + 1):
            found = paired_interval(differences[:count], level, MARGIN)
            if is_quotable(found, MARGIN, shares):
                break
        yield found


def test_the_sequence_gives_the_interval_that_its_authors_publish():
    """The example of their R package, avlm: 100 values, 92 degrees of freedom."""
    half = 0.15864 * sequence_radius(100, 92, 0.05, g=11.31)
    assert half == pytest.approx((1.4087195 - 0.4238730) / 2, abs=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("noise", "shares"), list(zip(NOISES, (AUDIO_DELAY_SHARES, OTHER_SHARES), strict=True))
)
def test_without_a_difference_at_most_one_run_in_twenty_names_a_winner(noise, shares):
    runs = list(stopped_runs(noise, 0, Level(1, sequential=True), shares))
    assert sum(found.has_winner for found in runs) <= 0.05 * RUNS
    assert sum(found.verdict == "equivalent" for found in runs) > 0.5 * RUNS


@pytest.mark.slow
@pytest.mark.parametrize(("noise", "planted"), list(zip(NOISES, (0.05, 0.3), strict=True)))
def test_the_interval_at_the_stop_covers_a_planted_difference(noise, planted):
    runs = list(stopped_runs(noise, planted, Level(1, sequential=True)))
    assert sum(found.low <= planted <= found.high for found in runs) >= 0.95 * RUNS
    assert sum(found.verdict == "higher" for found in runs) > 0.5 * RUNS


@pytest.mark.parametrize(("sequential", "holds"), [(True, True), (False, False)])
def test_it_holds_at_every_count_at_once_and_students_interval_does_not(sequential, holds):
    values = np.random.default_rng(3).normal(size=(RUNS, 200))
    missed = np.zeros(RUNS, bool)
    for count in range(2, 201):
        some = values[:, :count]
        half = half_width(count, Level(1, sequential)) * some.std(axis=1, ddof=1)
        missed |= abs(some.mean(axis=1)) > half
    assert (missed.mean() <= 0.05) == holds


@pytest.mark.parametrize(
    ("difference", "half", "quotable"),
    [(0.06, 0.024, True), (0.06, 0.03, False), (0, 0.02, True), (0, 0.05, False), (4, 0.9, True)],
)
def test_a_verdict_on_audio_delay_is_not_enough_until_its_interval_is_narrow(
    difference, half, quotable
):
    level = Level(1, sequential=True)
    spread = np.tile([-1, 1], 5) * half / half_width(10, level) * 0.9**0.5
    found = paired_interval(list(difference + spread), level, MARGIN)
    assert found.half == pytest.approx(half)
    assert found.verdict != "inconclusive"
    assert is_quotable(found, MARGIN, AUDIO_DELAY_SHARES) == quotable
