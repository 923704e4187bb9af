import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from synthetic_calls import make_call, only_at
from synthetic_results import VIDEO, ResultsFolder, row_for

from curvecall_analysis._metrics.experiment import measure_experiment
from curvecall_analysis._metrics.formulas.jitter import running_jitter

DAY_NS = 86_400 * 10**9


@pytest.mark.parametrize("first_timestamp", [0, 2**31 - 800, 2**32 - 800])
def test_evenly_spaced_packets_have_none_even_across_the_wrap(first_timestamp):
    row = row_for(make_call(first_timestamp=first_timestamp))
    assert (row["jitter_ms"], row["arrival_jitter_ms"]) == pytest.approx((0, 0))


def test_the_running_figure_starts_from_the_calls_mean(tmp_path):
    ResultsFolder(tmp_path).arm(make_call(3, network_ms=[10, 10, 26]))
    [stream] = measure_experiment([tmp_path]).arms[0].streams
    assert list(stream.jitter.values_ms) == pytest.approx([7.5, 7.5 + 8.5 / 16])


@pytest.mark.parametrize(
    ("stage", "expected"),
    [
        ("network_ms", {"jitter_ms", "arrival_jitter_ms", "link_jitter_ms"}),
        ("seal_ms", {"jitter_ms", "arrival_jitter_ms"}),
        ("open_ms", {"jitter_ms"}),
    ],
)
def test_each_jitter_sees_only_its_own_stages(stage, expected):
    row = row_for(make_call(4, **{stage: only_at(2, 17, otherwise=1, packets=4)}))
    wiresharks = (0 + 1 + 1.9375) / 3
    figures = {"jitter_ms": 32 / 3, "link_jitter_ms": 32 / 3, "arrival_jitter_ms": wiresharks}
    for name, figure in figures.items():
        assert row[name] == pytest.approx(figure if name in expected else 0)


def test_packets_are_taken_in_arrival_order():
    # Transit times as they arrive: 10, 10, 42. In sending order the 42 would count twice.
    assert row_for(make_call(3, network_ms=[10, 42, 10]))["jitter_mad_ms"] == pytest.approx(16)


@pytest.mark.parametrize("start_ns", [30 * DAY_NS, -30 * DAY_NS, 2**63 - DAY_NS, DAY_NS - 2**63])
def test_the_clocks_origin_changes_no_figure(start_ns):
    def row(start_ns):
        noise_ms = np.random.default_rng(1).uniform(5, 9, 150)
        call = make_call(video_packets=3, network_ms=noise_ms, start_ns=start_ns)
        return row_for(call, media_record=VIDEO)

    assert row(start_ns) == row(0)


def test_a_quiet_last_second_does_not_hide_a_noisy_call():
    network_ms = np.concatenate([np.tile([10, 18], 100), np.full(50, 18)])
    row = row_for(make_call(250, network_ms=network_ms))
    assert row["jitter_ms"] == row["jitter_mad_ms"] == pytest.approx(8 * 199 / 249)


@pytest.mark.parametrize("frames", [10, 50, 250])
def test_a_calls_length_does_not_bias_its_jitter(frames):
    call = make_call(frames, video_packets=1, network_ms=np.resize([10, 18], frames))
    row = row_for(call, media_record=VIDEO)
    assert [row[f"{of}jitter_ms"] for of in ("", "link_", "frame_")] == pytest.approx([8] * 3)


@settings(max_examples=50, derandomize=True, deadline=None, database=None)
@given(st.lists(st.floats(0, 1e4), min_size=1, max_size=80))
def test_the_filter_is_the_rfcs_recurrence(changes):
    estimate, expected = 0.0, []
    for change in changes:
        estimate += (change - estimate) / 16
        expected.append(estimate)
    assert list(running_jitter(np.array(changes), start_ms=0)) == pytest.approx(expected)
