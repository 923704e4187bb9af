import numpy as np
import pytest
from synthetic_calls import make_call, only_at
from synthetic_results import VIDEO, ResultsFolder, row_for, rows_of

from curvecall_analysis import load
from curvecall_analysis._metrics.experiment import measure_experiment
from curvecall_analysis._metrics.formulas.emodel import mos, rating
from curvecall_analysis.format.manifest import HostLoad


def trial_of(tmp_path, call, **arm):
    return measure_experiment([ResultsFolder(tmp_path).arm(call, **arm).path]).arms[0].streams[0]


def test_the_e_models_defaults_give_93_2():
    assert rating() == pytest.approx(93.2, abs=0.01)
    assert mos(rating()) == pytest.approx(4.41, abs=0.005)


@pytest.mark.parametrize("delay_ms", [50, 100, 150, 250, 300])
def test_delay_costs_what_cole_and_rosenbluths_fit_says(delay_ms):
    fitted = 0.024 * delay_ms + 0.11 * max(delay_ms - 177.3, 0)
    assert rating() - rating(delay_ms) == pytest.approx(fitted, abs=0.8)


@pytest.mark.parametrize(
    ("r", "score"), [(90, 4.34), (80, 4.02), (70, 3.6), (50, 2.58), (3, 1), (-9, 1)]
)
def test_mos_at_the_bounds_of_the_quality_classes(r, score):
    assert mos(r) == pytest.approx(score, abs=0.006)


def test_r_counts_the_packet_time_the_buffer_and_late_packets_with_the_lost():
    row = row_for(make_call(network_ms=only_at(11, 80.2, otherwise=10), lost=[10]))
    assert (row["late"], row["packets_received"]) == (1, 49)
    # One burst of two in fifty, after 20 + 11.5 + 60 ms.
    assert row["r_factor"] == pytest.approx(rating(91.5) - 95 * 4 / (4 / (2 * 0.96) + 25.1))


def test_the_playout_buffer_is_a_setting(tmp_path):
    call = make_call(network_ms=only_at(11, 25, otherwise=10))
    folder = ResultsFolder(tmp_path, playout=10).arm(call)
    assert [load(folder.path, playout_ms=ms).summary["late"][0] for ms in (None, 16)] == [1, 0]


def test_ipdv_and_pdv_as_in_rfc_5481(tmp_path):
    delays = np.array([20, 10, 20, 25, 20, 12, 16])
    trial = trial_of(tmp_path, make_call(7, network_ms=delays, lost=[5]))
    assert trial.ipdv.values_ms == pytest.approx([-10, 10, 5, -5])
    assert trial.pdv.values_ms == pytest.approx([10, 0, 10, 15, 10, 6])


def test_ipdv_follows_the_sending_order(tmp_path):
    trial = trial_of(tmp_path, make_call(3, network_ms=[10, 50, 10]))
    assert trial.ipdv.values_ms == pytest.approx([40, -40])


def test_loss_bursts_count_at_both_ends():
    row = row_for(make_call(lost=[0, 1, 20, 47, 48, 49]), make_call(lost=[0, 1]))
    assert (row["loss_bursts"], row["loss_burst_mean"], row["loss_burst_max"]) == (4, 2, 3)


def test_a_freeze_is_a_long_gap_between_frames_that_can_be_shown(tmp_path):
    # Frame 5 alone is no freeze. Frames 20 to 22 lack a packet and 23 is late: 200 ms.
    network = only_at(46, 90.2, otherwise=10, packets=100)
    call = make_call(video_packets=2, network_ms=network, lost=[10, 40, 42, 45])
    row = row_for(call, media_record=VIDEO)
    names = ("frames_complete", "frames_shown", "freezes", "frozen_ms", "mos")
    assert [row[name] for name in names] == [46, 45, 1, 200, None]
    frames = trial_of(tmp_path, call, media_record=VIDEO).frames
    assert frames.wire_kbps == pytest.approx([2 * 1157 * 8 / 40] * 50)
    assert (row["wire_kbps"], row["payload_kbps"]) == pytest.approx((462.8, 400))


@pytest.mark.parametrize(("every", "freezes"), [(1, 1), (3, 0)])
def test_a_freeze_is_judged_by_the_frames_that_were_shown_before_it(every, freezes):
    # A gap of 240 ms stands out among gaps of 40 ms, but not among gaps of 120.
    lost = [frame for frame in range(150) if frame % every or 120 < frame < 126]
    row = row_for(make_call(150, video_packets=1, lost=lost), media_record=VIDEO)
    assert row["freezes"] == freezes


def test_timer_error_leaves_out_packets_that_waited_for_the_one_before():
    row = row_for(make_call(video_packets=4, timer_ms=0.25), media_record=VIDEO)
    assert (row["timer_error_p99_ms"], row["lateness_mean_ms"]) == pytest.approx((0.25, 1.75))


@pytest.mark.parametrize(
    ("host_cpu_ms", "cores", "flagged"), [(2000, 0.1, False), (3600, 0.9, True)]
)
def test_a_busy_host_is_what_is_left_without_the_calls_own_work(
    tmp_path, host_cpu_ms, cores, flagged
):
    folder = ResultsFolder(tmp_path).arm(make_call())
    folder.manifest.trials[0].load = HostLoad(wall_ms=2000, cpu_ms=host_cpu_ms)
    [row] = rows_of(folder.save())
    assert (row["others_cores"], row["server_cpu_us"], row["gc_ms"]) == pytest.approx(
        (cores, 18_000, 4)
    )
    assert any("busy host" in note for note in load(tmp_path).notes) == flagged


def test_the_delivered_rate_falls_with_delay_and_loss(tmp_path):
    call = make_call(3, video_packets=1, seal_ms=0, open_ms=0, network_ms=10, lost=[1])
    frames = trial_of(tmp_path, call, media_record=VIDEO).frames
    assert frames.delivered_kbps == pytest.approx([8000 / 50, 8000 / 80, 16_000 / 130])


def r_after_losing(lost):
    return row_for(make_call(250, lost=lost))["r_factor"]


def test_r_stays_on_its_scale_and_longer_bursts_never_score_better():
    scores = [
        r_after_losing([n for n in range(250) if n // burst % 2]) for burst in (1, 2, 5, 25, 125)
    ]
    assert scores == sorted(scores, reverse=True)
    assert scores[-1] == 0


@pytest.mark.slow
@pytest.mark.parametrize("order", ["random", "one burst", "a burst, then single packets"])
def test_losing_more_packets_never_scores_better(order):
    packets = {
        "random": np.random.default_rng(1).permutation(250),
        "one burst": np.arange(250),
        "a burst, then single packets": np.r_[:55, 56:250:2, 55:250:2],
    }[order]
    scores = [r_after_losing(packets[:count]) for count in (*range(0, 250, 11), 249)]
    assert scores == sorted(scores, reverse=True)
    assert 90 < scores[0] <= 100
    assert scores[-1] == 0


def test_the_terms_without_delay_are_those_that_flent_took_from_g107():
    """Flent, checked against the ITU's own calculator, gives No = -61.1792 and Is = 1.41357."""
    ro = 15 - 1.5 * (8 - 61.17921438624169)
    listener = ro - 10.5 * 117
    idle = listener / 2 + (listener**2 / 4 + 169) ** 0.5
    assert rating() == pytest.approx(ro - 1.4135680813438616 - idle, abs=1e-6)
