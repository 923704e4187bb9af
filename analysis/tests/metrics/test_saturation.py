import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from synthetic_calls import make_call, only_at
from synthetic_results import VIDEO, ResultsFolder, row_for

from curvecall_analysis import load
from curvecall_analysis._metrics.experiment import measure_experiment
from curvecall_analysis.analyze import analyze


@pytest.mark.parametrize(("stage", "side"), [("seal_ms", "sender"), ("open_ms", "receiver")])
@pytest.mark.parametrize(("video_packets", "cost_ms"), [(None, 20.1), (5, 8.1)])
def test_a_slight_overload_is_saturation(stage, side, video_packets, cost_ms, tmp_path):
    slow = make_call(125, video_packets=video_packets, **{stage: cost_ms})
    ResultsFolder(tmp_path).arm(make_call(), slow)
    results = measure_experiment([tmp_path])
    assert results.arms[0].saturated
    assert f"the {side} could not keep up in 1 of 2 trials" in results.notes[0]


def test_an_overload_that_starts_a_third_of_the_way_in():
    assert row_for(make_call(250, seal_ms=np.repeat([5, 25], [83, 167])))["saturated"]


def test_a_receiver_that_overflowed():
    call = make_call(lost=[30, 31])
    call.client["overflowed"] = 2
    row = row_for(call)
    assert (row["saturated"], row["overflowed"]) == (True, 2)


@pytest.mark.parametrize("frames", [1, 2, 7, 10, 125])
@pytest.mark.parametrize("stage", ["seal_ms", "open_ms"])
def test_bursts_that_drain_in_time_are_not(frames, stage):
    call = make_call(frames, video_packets=13, **{stage: 3})
    assert row_for(call, media_record=VIDEO)["saturated"] is False


def test_a_batch_is_in_each_packets_delay_but_is_work_only_once(tmp_path):
    call = make_call(video_packets=8, seal_ms=2, open_ms=3)
    call.sent["seal_work_ns"] = 1_500_000  # the rest of the 2 ms went into sending
    for log, start in ((call.sent, "seal_start_ns"), (call.received, "open_start_ns")):
        log[start] = log[start].groupby(log.index // 8).transform("min")
    ResultsFolder(tmp_path).arm(call, media_record=VIDEO)
    analyze([tmp_path], tmp_path, plots=None)
    frames = load(tmp_path)
    (row,) = frames.summary.to_dict("records")
    assert (row["seal_mean_us"], row["open_mean_us"], row["saturated"]) == (1500, 3000, False)
    assert frames.packets["seal_ms"][:8].tolist() == [2, 4, 6, 8, 10, 12, 14, 16]
    assert "sealed or opened in batches" in (tmp_path / "report.html").read_text()


def test_a_queue_on_the_link_is_not():
    assert row_for(make_call(network_ms=np.arange(50) * 10))["saturated"] is False


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(
    stage=st.sampled_from(["timer_ms", "handoff_ms"]),
    at=st.integers(0, 249),
    stall_ms=st.integers(20, 6000),
    cost_ms=st.floats(0.1, 17),
)
def test_one_stall_on_a_noisy_host_is_not(stage, at, stall_ms, cost_ms):
    noise_ms = np.random.default_rng(at).exponential(1, 250)
    stalled_ms = noise_ms + only_at(at, stall_ms, otherwise=0, packets=250)
    call = make_call(250, seal_ms=cost_ms, open_ms=cost_ms, **{stage: stalled_ms})
    assert row_for(call)["saturated"] is False


@pytest.mark.parametrize("frames", [1, 2, 5, 9])
@pytest.mark.parametrize("stage", ["seal_ms", "open_ms"])
def test_a_short_call_that_ends_with_a_backlog(frames, stage):
    call = make_call(frames, video_packets=13, **{stage: 4})
    assert row_for(call, media_record=VIDEO)["saturated"] is True


def test_an_overload_in_the_last_fifth():
    assert row_for(make_call(250, seal_ms=np.repeat([5, 25], [210, 40])))["saturated"]


def test_a_stall_in_the_middle_of_sealing_is_a_stall_and_no_backlog():
    call = make_call(seal_ms=only_at(47, 300, otherwise=1))
    call.server["health"] = call.server["health"] | {"pause_max_ms": 295}
    row = row_for(call)
    assert (row["saturated"], row["stalled"]) == (False, True)


def test_an_overflow_that_lost_no_media_is_not():
    call = make_call()
    call.client["overflowed"] = 496
    row = row_for(call)
    assert (row["saturated"], row["overflowed"]) == (False, 0)
