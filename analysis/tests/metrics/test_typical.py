"""The medians that lead the answer, and how two calls' medians are subtracted."""

import numpy as np
import pytest
from synthetic_calls import make_call, only_at, shaper_counts
from synthetic_results import RELAY, VIDEO, ResultsFolder, row_for

from curvecall_analysis import load
from curvecall_analysis.analyze import analyze

TYPICAL = ("typical_delay_ms", "typical_added_delay_ms", "typical_jitter_ms")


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


def on_one_link(path, chance, repeats, extra_ms, packets=250):
    """Arms A and B, whose packets meet the same jitter, and a host's own noise."""
    folder = ResultsFolder(path)
    links_ms = chance.uniform(5, 15, (repeats, packets))
    for curve, extra in ("A", 0), ("B", extra_ms):
        calls = (
            make_call(
                packets,
                network_ms=network_ms,
                seal_ms=0.3 + extra + chance.exponential(0.03, packets),
                link=shaper_counts(),
            )
            for network_ms in links_ms
        )
        folder.arm(*calls, link_record=RELAY, curve=curve)
    return folder


def test_a_cost_on_few_packets_is_quoted_as_the_table_shows_it(tmp_path):
    on_one_link(tmp_path, np.random.default_rng(1), 5, np.resize([2, 0, 0, 0, 0], 250))
    frames = load(tmp_path)
    found = frames.comparisons.set_index("metric")["difference"]
    for key in TYPICAL:
        assert found[key] == pytest.approx(frames.summary[key].diff()[1], abs=1e-5)
    assert found["typical_delay_ms"] > 0.2


def test_a_small_cost_on_every_packet_shows_through_the_links_jitter(tmp_path):
    on_one_link(tmp_path, np.random.default_rng(1), 5, 0.05)
    found = load(tmp_path).comparisons.set_index("metric").loc["typical_delay_ms"]
    assert 0.025 < found["ci_low"] < 0.05 < found["ci_high"] < 0.075


@pytest.mark.parametrize(("packets", "is_paired"), [(2, True), (3, False)])
def test_video_is_paired_only_if_its_frames_have_as_many_packets(packets, is_paired, tmp_path):
    folder = ResultsFolder(tmp_path)
    for curve, own in ("A", 2), ("B", packets):
        calls = (make_call(video_packets=own, link=shaper_counts()) for _ in range(2))
        folder.arm(*calls, media_record=VIDEO, link_record=RELAY, curve=curve)
    lines = analyze([tmp_path], tmp_path, plots=None).verdicts
    assert any("random delays of its own" in line for line in lines) != is_paired


def test_only_the_arms_that_met_delays_of_their_own_are_said_to(tmp_path):
    folder = ResultsFolder(tmp_path)
    for curve, packets in ("A", 2), ("B", 2), ("C", 3):
        calls = (make_call(video_packets=packets, link=shaper_counts()) for _ in range(2))
        folder.arm(*calls, media_record=VIDEO, link_record=RELAY, curve=curve)
    lines = analyze([tmp_path], tmp_path, plots=None).verdicts
    assert any("each call of video with C met random delays" in line for line in lines)
