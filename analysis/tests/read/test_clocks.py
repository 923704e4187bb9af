import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from synthetic_calls import make_call
from synthetic_results import ResultsFolder, row_for, rows_of

from curvecall_analysis._arrays import column
from curvecall_analysis._metrics.experiment import measure_experiment
from curvecall_analysis._read.clock import fit_clock


def test_a_receiver_50_ms_behind_on_a_10_ms_path():
    row = row_for(make_call(client_ahead_ns=-50_000_000), two_clocks=True)
    assert row["network_mean_ms"] == pytest.approx(10, abs=1e-4)
    assert row["delay_mean_ms"] == pytest.approx(11.5, abs=1e-4)
    assert row["clock_bound_ms"] == pytest.approx(10, abs=1e-4)


def test_a_negative_delay_is_never_clamped():
    # Slow replies and quick media: the midpoint is 14.5 ms off, and the bound owns up to it.
    row = row_for(make_call(network_ms=2, probe_ms=(1, 30)), two_clocks=True)
    assert row["delay_mean_ms"] == pytest.approx(3.5 - 14.5, abs=1e-4)
    assert row["clock_bound_ms"] == pytest.approx(15.5, abs=1e-4)


def test_a_shared_clock_is_used_as_it_is_and_a_false_claim_is_pointed_out(tmp_path):
    folder = ResultsFolder(tmp_path).arm(make_call(client_ahead_ns=-50_000_000))
    (tmp_path / "trials/001/probes.csv").unlink()
    [row] = rows_of(folder)
    assert (row["delay_mean_ms"], row["clock_bound_ms"]) == pytest.approx((-38.5, 0))
    assert "arrive before they were sent" in measure_experiment([tmp_path]).notes[0]


def test_drift_is_removed():
    call = make_call(3000, drift_ppm=200, probe_ms=(0.1, 0.1))  # 12 ms over the call
    row = row_for(call, two_clocks=True)
    expected = pytest.approx(1 + 10.5 * 1.0002, abs=1e-4)  # in the client's own milliseconds
    assert (row["delay_p50_ms"], row["delay_p99_ms"]) == (expected, expected)
    assert row["clock_bound_ms"] == pytest.approx(0.1, abs=0.001)


def test_one_probe_leaves_the_whole_range_of_drift():
    call = make_call(500, probe_ms=(1, 1))
    call.probes = call.probes[:1]  # answered 10.28 s before the last packet was sealed
    assert row_for(call, two_clocks=True)["clock_bound_ms"] == pytest.approx(
        1 + 0.5 * 10.28, abs=0.001
    )


def test_a_poor_drift_estimate_reaches_neither_jitter_nor_added_delay():
    call = make_call(500, probe_ms=(np.linspace(1, 9, 12), 5))
    row = row_for(call, two_clocks=True)
    assert row["delay_p99_ms"] - row["delay_p50_ms"] > 0.5  # the false drift
    assert (row["jitter_ms"], row["link_jitter_ms"], row["added_delay_ms"]) == pytest.approx(
        (0, 0, 1.5)
    )


def test_probes_that_contradict_each_other_widen_the_bound(tmp_path):
    call = make_call(probe_ms=(1, 1))
    # A second probe at the same moment, with the clock stepped by 6 ms: 4 ms of contradiction.
    call.probes = call.probes.loc[[5, 5]].reset_index(drop=True)
    call.probes.loc[1, ["client_send_ns", "client_receive_ns"]] += 6_000_000
    folder = ResultsFolder(tmp_path, two_clocks=True).arm(call)
    [row] = rows_of(folder)
    assert 2 <= row["clock_bound_ms"] < 2.05  # rounding leaves the drift a little room
    assert row["network_mean_ms"] == pytest.approx(10 - 3, abs=0.3)
    assert "widened by 2.000 ms" in measure_experiment([tmp_path]).notes[0]


def test_an_arm_has_the_largest_bound_of_its_trials():
    row = row_for(make_call(probe_ms=(1, 1)), make_call(probe_ms=(4, 4)), two_clocks=True)
    assert row["clock_bound_ms"] == pytest.approx(4, abs=1e-4)


def test_two_clocks_without_probes_give_no_figure():
    call = make_call()
    call.probes = call.probes[:0]
    row = row_for(call, two_clocks=True)
    assert (row["trials"], row["trials_failed"], row["delay_mean_ms"]) == (0, 1, None)


probe_times = st.lists(st.floats(0, 80), min_size=12, max_size=12)


@pytest.mark.slow
@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@example(start_ns=0, ahead_ns=0, drift_ppm=9, probe_ms=([1] * 11 + [0], [1] * 11 + [0]))
@given(
    start_ns=st.integers(-(2**61), 2**61),
    ahead_ns=st.integers(-(2**62), 2**62),
    drift_ppm=st.floats(-500, 500),
    probe_ms=st.tuples(probe_times, probe_times),
)
def test_the_truth_is_within_the_bound_for_every_packet(start_ns, ahead_ns, drift_ppm, probe_ms):
    call = make_call(
        500,
        network_ms=0,
        start_ns=start_ns,
        client_ahead_ns=ahead_ns,
        drift_ppm=drift_ppm,
        probe_ms=probe_ms,
    )
    sealed = column(call.sent, "seal_end_ns")
    clock = fit_clock(call.probes, start_ns, int(sealed[-1]))
    error_ms = clock.one_way_ms(sealed, column(call.received, "arrival_ns"))
    assert np.abs(error_ms).max() <= clock.bound_ms + 1e-5
    assert clock.bound_ms <= np.add(*probe_ms).min() / 2 + 0.5 * 10.4  # the best probe's alone
