"""The medians that lead the answer, and how two calls' medians are subtracted."""

import numpy as np
import pytest
from synthetic_calls import make_call, only_at, shaper_counts
from synthetic_results import NETEM, RELAY, VIDEO, ResultsFolder, row_for

from curvecall_analysis import load

TYPICAL = ("typical_delay_ms", "typical_added_delay_ms", "typical_jitter_ms")


def difference(folder, metric):
    return load(folder.path).comparisons.set_index("metric").loc[metric, "difference"]


def test_one_slow_packet_moves_the_mean_and_the_tail_but_no_typical_figure():
    row = row_for(make_call(seal_ms=only_at(7, 11, otherwise=1), network_ms=[10, 12] * 25))
    # Half the packets take 11.5 ms and half 13.5, but for one of the latter.
    assert [row[key] for key in TYPICAL] == pytest.approx([12.5, 1.5, 2])
    assert row["delay_mean_ms"] == pytest.approx(12.7)
    assert row["tail_delay_ms"] == pytest.approx(13.5 + 0.51 * 10)


def test_video_goes_by_frames_each_as_late_as_its_last_packet():
    row = row_for(make_call(10, video_packets=4), media_record=VIDEO)
    assert [row[key] for key in TYPICAL] == pytest.approx([14.5, 4.5, 0])
    assert row["delay_p50_ms"] == pytest.approx(13)


def test_an_arm_has_the_mean_of_its_trials_medians(tmp_path):
    folder = ResultsFolder(tmp_path).arm(*(make_call(seal_ms=ms) for ms in (1, 2, 6)))
    frames = load(folder.path)
    assert list(frames.trials["typical_added_delay_ms"]) == pytest.approx([1.5, 2.5, 6.5])
    assert frames.summary["typical_added_delay_ms"][0] == pytest.approx(3.5)


@pytest.mark.parametrize(("link", "expected"), [(RELAY, 0.05), (NETEM, 2.05)])
def test_calls_that_met_the_same_fates_are_subtracted_packet_by_packet(link, expected, tmp_path):
    network_ms, folder = np.array([3, 5, 7, 9, 11.0]), ResultsFolder(tmp_path)
    counts = shaper_counts(shaper=link.shaper)
    folder.arm(make_call(5, network_ms=network_ms, link=counts), link_record=link, curve="A")
    # Its second packet is held up, which moves its median to the next packet's.
    slower = make_call(5, network_ms=network_ms, seal_ms=[1.05, 9, 1.05, 1.05, 1.05], link=counts)
    folder.arm(slower, link_record=link, curve="B")
    assert difference(folder, "typical_delay_ms") == pytest.approx(expected)


def test_a_packet_that_one_arm_lost_does_not_shift_the_pairs_after_it(tmp_path):
    folder, network_ms = ResultsFolder(tmp_path), np.random.default_rng(1).uniform(3, 15, 50)
    for curve, seal_ms, lost in ("A", 1, [3]), ("B", 1.05, []):
        call = make_call(network_ms=network_ms, seal_ms=seal_ms, lost=lost, link=shaper_counts())
        folder.arm(call, link_record=RELAY, curve=curve)
    assert difference(folder, "typical_delay_ms") == pytest.approx(0.05)
    assert difference(folder, "typical_jitter_ms") == pytest.approx(0, abs=1e-6)
