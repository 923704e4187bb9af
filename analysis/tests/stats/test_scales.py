"""No interval, and no difference that a run could show, runs off its metric's scale."""

import pytest
from synthetic_calls import make_call
from synthetic_results import ResultsFolder

from curvecall_analysis._metrics.declarations import metric_named
from curvecall_analysis._metrics.experiment import measure_experiment
from curvecall_analysis._report.sentences import sentence
from curvecall_analysis._stats.comparisons import compare
from curvecall_analysis._stats.estimates import estimate
from curvecall_analysis._stats.groups import group_arms
from curvecall_analysis._stats.paired import Level
from curvecall_analysis._stats.unpaired import change


@pytest.mark.parametrize(("key", "least", "most"), [("mos", 1, 4.5), ("loss_pct", 0, 100)])
def test_two_scattered_repeats_span_the_scale_and_no_more(key, least, most, tmp_path):
    folder = ResultsFolder(tmp_path).arm(make_call(), make_call(), curve="A")
    folder.arm(make_call(), make_call(lost=range(1, 49, 2)), curve="B")
    results, metric, length = measure_experiment([tmp_path]), metric_named(key), most - least
    [found] = compare(group_arms(results.arms), results, [metric])
    assert (found.interval.low, found.interval.high) == (-length, length)
    assert "too few to show even the largest possible difference" in sentence(found)
    assert change(metric, tuple(results.arms), Level(1), 0.1).ends == (-length, length)
    assert estimate(metric, results.arms[1], sequential=False).ends == (least, most)


def test_ssim_has_a_scale_and_a_share_of_a_core_has_none():
    assert metric_named("ssim").unit.scale == (0, 1)
    assert metric_named("server_cpu_pct").unit.scale is None
