"""A short call finds a link in each of its states as often as the link is in it."""

import numpy as np
import pytest

from curvecall_netem import Shape
from curvecall_netem.reference_model import simulate

BURSTY = Shape(loss={"to_bad": 0.1, "to_good": 1, "loss_when_bad": 100, "loss_when_good": 0})
FIVE_SECONDS_MS = 20.0 * np.arange(250)


def short_calls(shape, count):
    chance = np.random.default_rng(1)
    return [simulate(shape, FIVE_SECONDS_MS, 172, chance) for _ in range(count)]


@pytest.mark.slow
def test_the_model_loses_the_long_run_share():
    arrived = np.mean([len(call.seq) for call in short_calls(BURSTY, 2000)])
    assert 1 - arrived / 250 == pytest.approx(1 / 11, abs=0.015)


def test_the_model_reorders_the_long_run_share():
    calls = short_calls(Shape(delay_ms=5, reorder=1, gap=301), 300)
    assert np.mean([call.delays_ms == 0 for call in calls]) == pytest.approx(1 / 400, rel=0.15)


def test_netem_is_started_in_a_burst_as_often_as_the_link_is_in_one():
    words = [str(BURSTY.begun_anywhere(seed)) for seed in range(4000)]
    assert set(words) == {"loss gemodel 0.1% 1% 100% 0%", "loss gemodel 1% 0.1% 0% 100%"}
    assert words.count("loss gemodel 1% 0.1% 0% 100%") / 4000 == pytest.approx(1 / 11, abs=0.015)
    assert words == [str(BURSTY.begun_anywhere(seed)) for seed in range(4000)]
