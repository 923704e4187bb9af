"""A sweep's breaks and plots, budgets, and two runs side by side, on synthetic calls."""

import json

import numpy as np
import pandas as pd
import pytest
from reading import Page
from synthetic_calls import make_call, shaper_counts
from synthetic_results import RELAY, VIDEO, ResultsFolder

from curvecall_analysis import ResultsError
from curvecall_analysis._metrics.experiment import measure_experiment
from curvecall_analysis._plots.selection import select_plots
from curvecall_analysis._plots.sweep_plots import sweep_charts
from curvecall_analysis._stats.groups import group_arms
from curvecall_analysis._stats.paired import Level
from curvecall_analysis._stats.sweeps import sweeps_of
from curvecall_analysis._stats.unpaired import welch_half_width
from curvecall_analysis.analyze import PlotOptions, analyze
from curvecall_analysis.before_after import compare_folders
from curvecall_analysis.format.sweep import SweepPoint
from curvecall_analysis.style import styled


def swept(path, **delays_ms):
    """Each arm's network delay at a slowdown of 1, 2, 3 and so on."""
    folder = ResultsFolder(path)
    for suite, delays in delays_ms.items():
        for value, delay in enumerate(delays, start=1):
            point = SweepPoint(name="client_slowdown", value=value, unit="x", varies="device")
            calls = [make_call(network_ms=delay + step) for step in (0, 0.1, 0.2)]
            folder.arm(*calls, suite=suite, label=f"{suite}/{point.key}", point=point)
    return path


@pytest.mark.parametrize(
    ("delays", "words"),
    [
        ([10, 10, 400], "up to 2x,"),
        ([400, 10, 10], "down to 2x,"),
        ([400, 10, 400], "only at 2x,"),
        ([10, 400, 10, 400], "up to 1x (and again at 3x),"),
        ([400, 400, 400], "at none of the values tried (1 to 3x),"),
    ],
)
def test_the_answer_names_each_arms_break(tmp_path, delays, words):
    found = analyze([swept(tmp_path, ecies=delays, srtp=[10] * len(delays))], tmp_path, plots=None)
    assert found.verdicts[0].startswith(f"Audio: ecies keeps MOS above 4 {words} and srtp at every")
    assert "A slow device was modelled" in Page(found.report).text
    good = [value for value, delay in enumerate(delays, start=1) if delay == 10]
    assert found.as_json["breaks"][0]["good"] == good


@pytest.mark.slow
@pytest.mark.usefixtures("svg_only")
def test_a_sweep_draws_each_metric_against_its_value_with_students_interval(tmp_path):
    analyze([swept(tmp_path, ecies=[10, 30], srtp=[5, 6])], tmp_path, plots=PlotOptions())
    names = {file.name.removesuffix("_audio_ideal.pdf") for file in tmp_path.glob("plots/*.pdf")}
    assert names == {
        f"sweep_{n}" for n in ("mos", "delay", "added_delay", "jitter", "loss", "bit_rate")
    }
    row = pd.read_csv(tmp_path / "plots" / "sweep_delay_audio_ideal.csv").iloc[1]
    half = 4.303 * 0.1 / np.sqrt(3)
    assert row.tolist()[1:] == pytest.approx([2, 31.6, 31.6 - half, 31.6 + half], abs=0.001)
    summary = pd.read_csv(tmp_path / "summary.csv")
    assert summary[["sweep", "sweep_value"]].iloc[1].tolist() == ["client_slowdown", 2]


@pytest.mark.parametrize(
    ("call", "link", "cause"),
    [
        ({"network_ms": 400}, {}, "the typical delay is 402 ms"),
        ({"lost": range(0, 50, 5)}, {}, "20% of packets are lost"),
        ({"seal_ms": 25}, {}, "a packet takes 25 ms to seal and 0.5 ms to open"),
        ({}, {"rate_bps": 100_000}, "the call needs 144 kbit/s of the link, headers included"),
    ],
)
def test_the_answer_gives_the_cause_of_a_break(tmp_path, call, link, cause):
    folder = ResultsFolder(tmp_path)
    for value, own in ((1, {}), (2, call)):
        point = SweepPoint(name="delay", value=value, unit="ms", varies="link")
        folder.arm(make_call(**own), label=point.key, point=point, link="wifi")
        changes = link if value == 2 else {}
        folder.manifest.links[f"wifi/{point.key}"] = RELAY.model_copy(update=changes)
    found = analyze([folder.save().path], tmp_path, plots=None)
    assert f"With P-256 ecies at 2 ms, {cause}." in found.verdicts[0]


def test_a_sweeps_plot_marks_its_values_names_its_limit_and_leaves_a_gap_at_the_break(tmp_path):
    results = measure_experiment([swept(tmp_path, ecies=[10, 10, 400, 400])])
    groups = group_arms(results.arms)
    [sweep] = sweeps_of(groups, sequential=False)
    chart_of, *_ = sweep_charts(sweep, select_plots(groups, PlotOptions()), tmp_path).values()
    with styled(3.5):
        figure = chart_of().figure
    [axes] = figure.axes
    assert axes.get_xticks().tolist() == [1, 2, 3, 4]
    np.testing.assert_array_equal(axes.lines[0].get_xdata(), [1, 2, np.nan, 3, 4])
    assert figure.legends[0].texts[-1].get_text() == "limit of a good call, 4"


def test_an_overloaded_point_is_flagged_and_no_line_leads_to_it_across_the_limit(tmp_path):
    folder, narrow = ResultsFolder(tmp_path), RELAY.model_copy(update={"rate_bps": 60_000})
    for value, network_ms, link in (1, 400, narrow), (2, 10, narrow), (3, 10, RELAY):
        point = SweepPoint(name="rate", value=value, unit="kbit/s", varies="link")
        folder.manifest.links[f"wifi/{point.key}"] = link
        call = make_call(network_ms=network_ms, link=shaper_counts())
        folder.arm(call, link_record=link, point=point, label=point.key)
    groups = group_arms(measure_experiment([tmp_path]).arms)
    [sweep] = sweeps_of(groups, sequential=False)
    chart_of, *_ = sweep_charts(sweep, select_plots(groups, PlotOptions()), tmp_path).values()
    with styled(3.5):
        figure = chart_of().figure
    line, flags = figure.axes[0].lines[0], figure.axes[0].collections[-1]
    np.testing.assert_array_equal(line.get_xdata(), [1, np.nan, 2, np.nan, 3])
    assert flags.get_offsets()[:, 0].tolist() == [1, 2]
    legend = [each.get_text() for each in figure.legends[0].texts]
    assert legend[:2] == ["P-256 ecies", "too much for the link"]


def test_a_sweep_has_a_table_for_each_medium(tmp_path):
    folder = ResultsFolder(tmp_path)
    point = SweepPoint(name="client_slowdown", value=2, unit="x", varies="device")
    folder.arm(make_call(), point=point)
    folder.arm(make_call(video_packets=1), media_record=VIDEO, point=point)
    tables = analyze([tmp_path], tmp_path, plots=None).answer.tables
    assert [(each.title, each.headings[1:]) for each in tables] == [
        ("Audio", ["P-256 ecies\nMOS"]),
        ("Video", ["P-256 ecies\n% shown"]),
    ]


def run_with(path, seals_ms, **settings):
    ResultsFolder(path).arm(*(make_call(seal_ms=ms) for ms in seals_ms), **settings)
    return path


@pytest.mark.parametrize(
    ("budget", "is_kept", "words"),
    [
        ("typical_added_delay_ms < 2", True, "is kept. The nearest is P-256 audio, at 1.6 (95%"),
        ("typical_added_delay_ms<1.7ms", True, "straddles the limit"),
        ("typical_added_delay_ms<1.5", False, "straddles the limit"),
        ("packets_sent>=151", False, "is broken by P-256 audio, at 150."),
        ("frames_shown>0", False, "no arm has that figure"),
    ],
)
def test_a_budget_names_the_arm_and_the_figure(tmp_path, budget, is_kept, words):
    found = analyze([run_with(tmp_path, [1, 1.1, 1.2])], tmp_path, plots=None, budgets=[budget])
    assert (
        (found.breach is None)
        == is_kept
        == json.loads(json.dumps(found.as_json))["budgets"][0]["kept"]
    )
    assert words in found.budget_lines[0]
    assert found.budget_lines[0] in Page(found.report).text


def delay_change(before, after):
    return compare_folders(before, after).as_json()["comparisons"][0]


def test_compare_finds_a_planted_change_and_no_winner_in_drift(tmp_path):
    seals_ms = np.array([1, 1.01, 1.02, 1.03])
    before = run_with(tmp_path / "a", seals_ms, suite="padding")
    planted = run_with(tmp_path / "b", seals_ms + 0.2, suite="padding:us=200")
    found = delay_change(before, planted)
    assert (found["verdict"], found["difference"]) == ("higher", pytest.approx(0.2))
    t = 3.287  # Student's at 6 degrees of freedom, with the 5% shared by three leading metrics
    assert found["ci_low"] == pytest.approx(0.2 - t * np.std(seals_ms, ddof=1) / 2**0.5, abs=1e-4)
    drifted = run_with(tmp_path / "c", seals_ms + 0.05, suite="padding")
    assert delay_change(before, drifted)["verdict"] == "equivalent"
    with pytest.raises(ResultsError, match="no arms that are alike"):
        compare_folders(before, run_with(tmp_path / "d", seals_ms, suite="srtp", curve="P-384"))


@pytest.mark.parametrize("sequential", [False, True])
def test_the_unpaired_interval_covers_no_change_with_unequal_counts_and_scatter(sequential):
    chance, covered = np.random.default_rng(3), 0
    for _ in range(2000):
        old, new = chance.standard_t(4, 4), 3 * chance.standard_t(4, 7)
        variances = [old.var(ddof=1) / 4, new.var(ddof=1) / 7]
        covered += abs(new.mean() - old.mean()) <= welch_half_width(
            variances, (4, 7), Level(1, sequential)
        )
    assert covered >= 0.94 * 2000


def test_a_budget_on_delay_fails_for_video_without_a_whole_frame(tmp_path):
    halved = make_call(10, video_packets=2, lost=range(0, 20, 2))
    ResultsFolder(tmp_path).arm(make_call(10, video_packets=2), halved, media_record=VIDEO)
    found = analyze([tmp_path], tmp_path, plots=None, budgets=["typical_delay_ms<150"])
    assert "missing from some or all of its calls" in found.breach


def test_compare_merges_the_folders_that_a_folder_holds(tmp_path):
    for name, seals_ms in (("1", [1, 1.1]), ("2", [1.2, 1.3])):
        run_with(tmp_path / "shards" / name, seals_ms)
    assert delay_change(tmp_path / "shards", run_with(tmp_path / "one", [1]))["trials_before"] == 4
