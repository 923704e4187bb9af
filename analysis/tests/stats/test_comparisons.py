import numpy as np
import pytest
from scipy import stats
from scipy.signal import lfilter
from synthetic_calls import make_call
from synthetic_results import NETEM, VIDEO, ResultsFolder

from curvecall_analysis import ResultsError, load
from curvecall_analysis._metrics.experiment import measure_experiment
from curvecall_analysis._report.sentences import sentence
from curvecall_analysis._stats.comparisons import compare
from curvecall_analysis._stats.groups import group_arms
from curvecall_analysis._stats.paired import Level, paired_interval
from curvecall_analysis.analyze import analyze

LINK = [10, 30, 20, 50, 40]  # what the arms of a block share


def two_arms(path, extra_ms, **arm):
    folder = ResultsFolder(path)
    folder.arm(*(make_call(network_ms=ms) for ms in LINK[: len(extra_ms)]), curve="A", **arm)
    calls = (
        make_call(network_ms=ms, seal_ms=1 + more) for ms, more in zip(LINK, extra_ms, strict=False)
    )
    return folder.arm(*calls, curve="B", **arm)


def row(folder, metric="delay_mean_ms", **options):
    table = load(folder.path, **options).comparisons
    return table[table["metric"] == metric].iloc[0]


def said(folder, metric="delay_mean_ms"):
    results = measure_experiment([folder.path])
    comparisons = compare(group_arms(results.arms), results)
    return sentence(next(each for each in comparisons if each.metric.key == metric))


def test_pairing_finds_half_a_millisecond_under_forty_of_noise(tmp_path):
    extra = [0.5, 0.6, 0.4, 0.55, 0.45]
    folder = two_arms(tmp_path, extra)
    found, expected = row(folder), stats.ttest_1samp(extra, 0).confidence_interval()
    assert (found.baseline, found.candidate, found.verdict) == ("A audio", "B audio", "higher")
    assert (found.difference, found.ci_low, found.ci_high) == pytest.approx((0.5, *expected))
    assert said(folder) == (
        "B has higher mean delay than A, by 0.500 ms (95% interval +0.402 to +0.598), "
        "which is 0.33% of the 150 ms that ITU-T G.114 allows one way."
    )


@pytest.mark.parametrize(
    ("extra", "margin", "verdict"),
    [
        ([-0.5, -0.6, -0.4], None, "lower"),
        ([0.01, 0.011, 0.012], None, "higher"),  # within the margin too, but zero is excluded
        ([0.01, -0.01, 0.02], None, "equivalent"),
        ([0.01, -0.01, 0.02], 0.01, "inconclusive"),
        ([0.3, -0.3, 0.1], None, "inconclusive"),
        ([0.3, -0.3, 0.1], 1, "equivalent"),
    ],
)
def test_the_verdict_in_milliseconds_and_microseconds(tmp_path, extra, margin, verdict):
    table = load(two_arms(tmp_path, extra).path, margin_ms=margin).comparisons.set_index("metric")
    for metric in ("delay_mean_ms", "added_delay_ms", "seal_mean_us"):
        assert table["verdict"][metric] == verdict


def test_an_inconclusive_run_says_what_would_settle_it(tmp_path):
    folder = two_arms(tmp_path, [0.9, -0.3, 0.1, 0.5, -0.2], link_record=NETEM)
    found = row(folder)
    assert f"would take about {found.repeats_needed} repeats, or try --shaper relay" in said(folder)
    assert "relay" not in said(folder, "added_delay_ms")
    sigma = np.std([0.9, -0.3, 0.1, 0.5, -0.2], ddof=1) / 0.9400  # the tables' c4 for five
    draws = np.random.default_rng(1).normal(0.2, sigma, (4000, found.repeats_needed))
    assert np.mean(stats.ttest_1samp(draws, 0, axis=1).pvalue < 0.05) == pytest.approx(
        0.8, abs=0.03
    )


@pytest.mark.parametrize("level", [Level(1), Level(40), Level(1, True), Level(40, True)])
@pytest.mark.parametrize("count", [2, 3, 5, 30, 1000])
def test_a_detectable_difference_has_the_power_that_scipy_gives_it(count, level):
    differences = np.random.default_rng(1).normal(size=count)
    found, error = paired_interval(differences, level, None), stats.sem(differences)
    sigmas = found.detectable / error * stats.chi.mean(count - 1) / (count - 1) ** 0.5
    assert stats.nct.sf(found.half / error, count - 1, sigmas) == pytest.approx(0.8, abs=1e-6)


def test_a_constant_difference_is_exact(tmp_path):
    calls = [make_call() for _ in range(3)]
    for call in calls:
        call.sent["wire_bytes"] -= 129
    folder = (
        ResultsFolder(tmp_path).arm(*(make_call() for _ in calls), curve="A").arm(*calls, curve="B")
    )
    found = row(folder, "overhead_bytes")
    assert (found.ci_low, found.ci_high, found.verdict, found.exact) == (-129, -129, "lower", True)
    assert said(folder, "overhead_bytes") == "B has lower overhead than A, by exactly 129 bytes."
    assert row(folder, "loss_pct").verdict == "equivalent"


def test_one_more_lost_packet_twice_is_not_an_exact_difference(tmp_path):
    folder = ResultsFolder(tmp_path).arm(make_call(), make_call(), curve="A")
    found = row(folder.arm(make_call(lost=[3]), make_call(lost=[9]), curve="B"), "loss_pct")
    assert (found.difference, found.verdict, found.exact) == (2, "inconclusive", False)


@pytest.mark.parametrize("repeats", [2, 3, 5])
def test_rare_losses_seldom_name_a_false_winner(repeats):
    one, other = np.random.default_rng(3).poisson(0.5, (2, 1000, repeats))
    verdicts = [paired_interval(each, Level(1), None, step=1).verdict for each in one - other]
    assert verdicts.count("lower") + verdicts.count("higher") < 50


def test_a_small_difference_in_a_wide_interval_is_not_shown_as_zero(tmp_path):
    assert "is \N{MINUS SIGN}0.2 ms" in said(two_arms(tmp_path, [-0.99, 0.59]))


@pytest.mark.parametrize(
    ("failed", "reason"),
    [([0, 1], "Only B has a usable trial"), ([2], "Too many trials failed or are missing")],
)
def test_without_a_verdict_the_true_reason_is_given(tmp_path, failed, reason):
    folder = two_arms(tmp_path, [0.5, 0.6])
    for index in failed:
        folder.manifest.trials[index].state = "failed"
    analysis = analyze([folder.save().path], tmp_path, plots=None)
    assert reason in analysis.report.read_text()
    assert reason in analysis.verdicts[-1]


def test_one_repeat_gives_no_interval_and_no_verdict(tmp_path):
    folder = two_arms(tmp_path, [0.5])
    assert row(folder).difference == pytest.approx(0.5)
    assert row(folder)[["ci_low", "ci_high", "verdict"]].isna().all()
    assert "no interval and no verdict" in said(folder)


def test_a_failed_trial_takes_only_its_own_block_out(tmp_path):
    folder = two_arms(tmp_path, [0.5, 9, 0.6, 0.4])
    folder.manifest.trials[1].state = "failed"
    found = row(folder.save())
    assert (found.pairs, found.difference) == (3, pytest.approx(0.5))


def test_arms_from_different_runs_are_not_paired(tmp_path):
    one = ResultsFolder(tmp_path / "1").arm(make_call(), make_call(), curve="A")
    other = ResultsFolder(tmp_path / "2")
    other.manifest.seed = 8
    other.arm(make_call(), make_call(), curve="B")
    table = load(one.path, other.path).comparisons
    assert (table["pairs"] == 0).all()
    assert table["difference"].isna().all()


def test_the_interval_widens_for_every_arm_compared_on_the_metric(tmp_path):
    extra = [0.5, 0.6, 0.4]
    folder = two_arms(tmp_path, extra)
    for curve in "AB":
        folder.arm(*(make_call(video_packets=2) for _ in extra), curve=curve, media_record=VIDEO)
    expected = stats.ttest_1samp(extra, 0).confidence_interval(0.975)
    assert (row(folder).ci_low, row(folder).ci_high) == pytest.approx(expected)
    assert (row(folder).comparisons, row(folder, "frame_delay_mean_ms").comparisons) == (2, 1)


def simulated_trials(rng, arms):
    """1,000 experiments of 5 blocks. Packets are skewed and correlated, and so is each JVM."""
    shape = (1000, arms, 5)
    packets = lfilter([0.3], [1, -0.95], rng.exponential(size=(*shape, 250)), axis=-1)
    return packets.mean(axis=-1) + rng.lognormal(-1, 0.5, shape) + rng.normal(0, 5, (1000, 1, 5))


@pytest.mark.slow
@pytest.mark.parametrize("arms", [2, 6])
def test_false_winners_are_rare_and_a_detectable_difference_is_found(arms):
    rng = np.random.default_rng(7)

    def experiments(planted):
        return [
            [paired_interval(arm - trials[0] + planted, Level(arms - 1), 0.1) for arm in trials[1:]]
            for trials in simulated_trials(rng, arms)
        ]

    null = experiments(0)
    assert 0.02 < np.mean([any(i.verdict in ("lower", "higher") for i in e) for e in null]) < 0.065
    detectable = np.mean([interval.detectable for each in null for interval in each])
    assert 0.76 < np.mean([each[0].verdict == "higher" for each in experiments(detectable)]) < 0.84


def test_the_library_gives_frames_that_agree_and_writes_nothing(tmp_path):
    folder = two_arms(tmp_path, [0.5, 0.7])
    before = sorted(tmp_path.rglob("*"))
    frames = load(str(tmp_path))
    assert sorted(tmp_path.rglob("*")) == before
    assert list(frames.trials["block"]) == [1, 2, 1, 2]
    assert list(frames.trials["delay_mean_ms"]) == pytest.approx([11.5, 31.5, 12, 32.2])
    parts = frames.packets[["lateness_ms", "seal_ms", "network_ms", "queue_ms", "open_ms"]]
    by_arm = parts.sum(axis=1).groupby(frames.packets["arm"]).mean()
    assert list(by_arm) == pytest.approx(list(frames.summary["delay_mean_ms"]))
    with pytest.raises(ResultsError, match="margin"):
        load(folder.path, margin_ms=float("nan"))


@pytest.mark.parametrize("failed", [[0, 1, 2], [0, 2]])
def test_the_other_arms_are_compared_when_the_first_has_too_few_trials(tmp_path, failed):
    folder = two_arms(tmp_path, [0, 0, 0])
    calls = (make_call(network_ms=ms, seal_ms=2) for ms in LINK[:3])
    folder.arm(*calls, curve="A", label="A again", control=True)
    for index in failed:
        folder.manifest.trials[index].state = "failed"
    table = load(folder.save().path).comparisons.query("metric == 'delay_mean_ms' and pairs == 3")
    assert table[["baseline", "candidate", "verdict"]].to_numpy().tolist() == [
        ["B audio", "A again", "higher"]
    ]
    page = analyze([tmp_path], tmp_path, plots=None).report.read_text()
    assert "The baseline is B" in page
    assert "both are the same arm" not in page
    assert "The control differs" not in page


@pytest.mark.parametrize("order", [1, -1])
def test_a_lone_arm_of_another_run_does_not_stop_a_comparison(tmp_path, order):
    lone = ResultsFolder(tmp_path / "lone")
    lone.manifest.seed = 8
    lone.arm(make_call(), make_call(), curve="C")
    folders = [lone.path, two_arms(tmp_path / "two", [0.5, 0.6]).path][::order]
    table = load(*folders).comparisons.query("metric == 'delay_mean_ms' and pairs == 2")
    assert table[["baseline", "candidate"]].to_numpy().tolist() == [["A audio", "B audio"]]
