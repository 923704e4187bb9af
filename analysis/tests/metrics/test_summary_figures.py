"""Every column of the summary, from calls whose answers can be worked out by hand."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from synthetic_calls import make_call, only_at, shaper_counts
from synthetic_results import NETEM, RELAY, VIDEO, row_for

from curvecall_analysis._metrics.formulas.emodel import mos, rating


def test_a_steady_audio_call():
    call = make_call(timer_ms=0.25, seal_ms=2, network_ms=10, handoff_ms=0.125, open_ms=1)
    assert row_for(call) == pytest.approx(
        {
            "arm": "P-256 audio",
            "curve": "P-256",
            "suite": "ecies",
            "engine": "generic",
            "media": "audio",
            "link": "ideal",
            "call": "one-way",
            "parties": 2,
            "worst_stream": "server to client",
            "worst_delay_ms": 13.375,
            "uplink_kbps": 0,
            "downlink_kbps": 126.8,
            "party_cpu_pct": 90,
            "server_cpu_pct": 90,
            "host_overloaded": False,
            "parties_vanished": 0,
            "tampered": None,
            "tampered_opened": None,
            **dict.fromkeys(
                ("readable_by", "misrouted", "handshakes", "cookie_ms", "clock_sync_ms")
            ),
            **dict.fromkeys(
                f"handshake_{each}" for each in ("ms", "p50_ms", "p95_ms", "failed_pct")
            ),
            **dict.fromkeys(f"handshake_{each}" for each in ("round_trips", "datagrams", "bytes")),
            "trials": 1,
            "packets_sent": 50,
            "packets_received": 50,
            "loss_pct": 0,
            "rejected": 0,
            "delay_mean_ms": 13.375,
            "delay_p50_ms": 13.375,
            "delay_p99_ms": 13.375,
            "added_delay_ms": 3.375,
            "paper_delay_ms": 13,
            "jitter_ms": 0,
            "seal_mean_us": 2000,
            "open_mean_us": 1000,
            "overhead_bytes": 145,
            "packet_bytes": 317,
            **dict.fromkeys(("payload_type", "first_media_ms", "first_media_bytes")),
            **dict.fromkeys(("server_command_cpu_ms", "server_command_peak_rss_mb")),
            **dict.fromkeys(("client_command_cpu_ms", "client_command_peak_rss_mb")),
            "endpoint": "java",
            **dict.fromkeys(("end_to_end_ms", "jitter_buffer_ms", "concealed_pct")),
            **dict.fromkeys(("target_kbps", "picture_height", "padding_kbps")),
            "packets_per_s": 50,  # first to last packet would give 51.02
            "wire_kbps": 50 * 317 * 8 / 1000,
            "arrival_jitter_ms": 0,
            "jitter_mad_ms": 0,
            "link_jitter_ms": 0,
            "network_mean_ms": 10,
            "frame_delay_mean_ms": None,
            "frame_jitter_ms": None,
            "frames_sent": None,
            "frames_complete": None,
            "duplicates": 0,
            "reordered": 0,
            "strangers": 0,
            "trials_failed": 0,
            "saturated": False,
            "shaper": "none",
            "shaper_dropped": None,
            "queue_dropped": None,
            "clock_bound_ms": 0,
            "overflowed": 0,
            "constant_time": None,
            "packets_precomputed": 0,
            "real_path": False,
            "setup_ms": 23.4,
            "weak": False,
            "lateness_mean_ms": 0.25,
            "queue_mean_ms": 0.125,
            "pdv_p99_ms": 0,
            "ipdv_p99_ms": 0,
            "late": 0,
            "loss_bursts": 0,
            "loss_burst_mean": None,
            "loss_burst_max": 0,
            "r_factor": rating(20 + 13.375 + 60),
            "mos": mos(rating(20 + 13.375 + 60)),
            "frames_shown": None,
            "freezes": None,
            "frozen_ms": None,
            "payload_kbps": 64,
            "timer_error_p99_ms": 0.25,
            "gc_ms": 4,
            "server_cpu_us": 18_000,
            "client_cpu_us": 18_000,
            "others_cores": None,
            "stalled": False,
            "stall_max_ms": 0,
            "trials_outside_model": 0,
            "trials_rerun": 0,
            "typical_delay_ms": 13.375,
            "typical_added_delay_ms": 3.375,
            "typical_jitter_ms": 0,
            "tail_delay_ms": 13.375,
            "stalled_ms": None,
            "packets_stalled": None,
            **dict.fromkeys(("sweep", "sweep_value", "label")),
            "client_slowdown": 1,
            "server_slowdown": 1,
            "played_pct": 100,
            "incomplete": 0,
            **dict.fromkeys(
                ("frames_frozen", "key_frame_delay_ms", "delta_frame_delay_ms", "ssim")
            ),
            "trials_planned": 1,
            "trials_ruined": 0,
            "link_overfilled": False,
            "repair": "none",
            "link_loss_pct": 0,
            "retransmitted": 0,
            "repaired": 0,
            "repair_kbps": 0,
            "crypto_cpu_pct": 15,
            **dict.fromkeys(("stoi", "visqol", "playout_ms")),
        }
    )


def test_means_weigh_trials_equally_and_percentiles_pool_packets():
    row = row_for(make_call(90, network_ms=8.5), make_call(20, network_ms=28.5, lost=range(10)))
    assert row["delay_mean_ms"] == pytest.approx(20)
    assert row["delay_p50_ms"] == pytest.approx(10)
    assert row["delay_p99_ms"] == pytest.approx(30)
    assert row["loss_pct"] == pytest.approx(100 * 10 / 110)


def test_percentiles_of_a_ramp():
    row = row_for(make_call(101, network_ms=np.arange(101) - 1.5 + 10))
    assert (row["delay_p50_ms"], row["delay_p99_ms"]) == pytest.approx((60, 109))


def test_loss_counts_at_both_ends_and_leaves_the_senders_figures_alone():
    row = row_for(make_call(seal_ms=only_at(0, 6, otherwise=1), lost=[0, 20, 48, 49]))
    assert (row["packets_received"], row["loss_pct"]) == (46, 8)
    assert (row["packets_per_s"], row["seal_mean_us"]) == pytest.approx((50, 1100))
    assert row["jitter_ms"] == pytest.approx(0)


def test_reordered_is_counted_apart_from_lost():
    call = make_call(6, first_seq=65533, network_ms=only_at(1, 80, otherwise=10, packets=6))
    assert list(call.received["seq"] % 65536) == [65533, 65535, 0, 1, 65534, 2]
    row = row_for(call)
    assert (row["packets_received"], row["loss_pct"], row["reordered"]) == (6, 0, 1)


def test_every_packet_that_was_overtaken_is_reordered():
    call = make_call(
        1, video_packets=5, seal_ms=0.01, network_ms=[50, 50.5, 50.2, 49, 51], lost=[4]
    )
    row = row_for(call, media_record=VIDEO)
    assert (row["reordered"], row["loss_pct"]) == (3, 20)


def test_duplicates_rejections_and_strangers_are_neither_received_nor_timed():
    call = make_call(lost=[7])
    call.also_receive(1003, "duplicate", after_row=3)
    call.also_receive(1007, "rejected", after_row=7)
    call.also_receive(-1, "rejected", after_row=20)
    call.client["strangers"] = 5
    row = row_for(call)
    counts = ("packets_received", "duplicates", "rejected", "strangers", "reordered")
    assert [row[name] for name in counts] == [49, 1, 2, 5, 0]
    assert (row["delay_mean_ms"], row["open_mean_us"], row["jitter_ms"]) == pytest.approx(
        (11.5, 500, 0)
    )


def test_video_by_frame():
    # Frame 1 lacks a packet, frame 2 is wholly lost, and frame 3 waits for its first packet.
    network_ms = only_at(9, 28, otherwise=10, packets=15)
    call = make_call(5, video_packets=3, network_ms=network_ms, lost=[4, 6, 7, 8])
    row = row_for(call, media_record=VIDEO)
    assert (row["frames_sent"], row["frames_complete"]) == (5, 3)
    assert row["frame_delay_mean_ms"] == pytest.approx((13.5 + 29.5 + 13.5) / 3)
    assert row["frame_jitter_ms"] == pytest.approx(16)
    assert row["packets_per_s"] == pytest.approx(75)


def test_a_frames_burst_shows_in_packet_jitter_only():
    row = row_for(make_call(video_packets=3, seal_ms=3), media_record=VIDEO)
    assert row["jitter_mad_ms"] == pytest.approx((100 * 3 + 49 * 6) / 149)
    assert (row["frame_jitter_ms"], row["link_jitter_ms"]) == pytest.approx((0, 0))
    assert (row["delay_mean_ms"], row["paper_delay_ms"]) == pytest.approx((16.5, 13.5))


def test_figures_that_do_not_exist_are_empty():
    row = row_for(make_call(1, video_packets=2, lost=[1]), media_record=VIDEO)
    assert row["frames_complete"] == 0
    assert row["delay_mean_ms"] == pytest.approx(11.5)
    assert {row[name] for name in row if "jitter" in name or name.startswith("frame_")} == {None}


def test_shaper_counts_are_summed_for_the_down_direction():
    calls = [make_call(link=shaper_counts(5, 2)), make_call(link=shaper_counts(4, 1))]
    row = row_for(*calls, link_record=RELAY)
    assert (row["shaper"], row["shaper_dropped"], row["queue_dropped"]) == ("relay", 9, 3)


@pytest.mark.parametrize(
    ("second", "dropped"), [(shaper_counts(4, None, "netem"), 9), (None, None)]
)
def test_a_count_that_one_trial_lacks_is_empty_rather_than_low(second, dropped):
    calls = [make_call(link=shaper_counts(5, 2, "netem")), make_call(link=second)]
    row = row_for(*calls, link_record=NETEM)
    assert (row["trials"], row["shaper_dropped"], row["queue_dropped"]) == (2, dropped, None)


@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(
    network_ms=st.lists(st.integers(0, 200), min_size=30, max_size=30),
    lost=st.sets(st.integers(0, 29), max_size=29),
)
def test_any_link_is_measured_as_it_was_set(network_ms, lost):
    row = row_for(make_call(30, network_ms=network_ms, open_ms=0, lost=sorted(lost)))
    kept = [ms for index, ms in enumerate(network_ms) if index not in lost]
    assert row["packets_received"] == len(kept)
    assert row["network_mean_ms"] == pytest.approx(np.mean(kept))
    assert row["delay_mean_ms"] == pytest.approx(np.mean(kept) + 1)
    assert row["added_delay_ms"] == pytest.approx(1)
