import numpy as np
import pytest
from drawing import left_empty
from matplotlib.figure import Figure
from synthetic_calls import make_call
from synthetic_results import AUDIO, VIDEO, ResultsFolder

from curvecall_analysis._arrays import Series
from curvecall_analysis._look.titles import title_of
from curvecall_analysis._metrics.experiment import measure_experiment
from curvecall_analysis._plots.layout import Trace
from curvecall_analysis._plots.line_charts import cdf_chart, exceeding, late_chart, time_chart
from curvecall_analysis._plots.row_charts import box_chart
from curvecall_analysis._stats.groups import group_arms
from curvecall_analysis.style import label_log_axis, look, save, styled


def groups_of(*folders):
    return group_arms(measure_experiment([folder.path for folder in folders]).arms)


def trace(*trials, name="arm", index=0, flags=(), step_ms=20.0):
    series = [Series(np.arange(len(ms)) * step_ms, np.array(ms, dtype=float)) for ms in trials]
    return Trace(name, name, flags, look(index), series)


@pytest.mark.parametrize(
    ("arms", "names"),
    [
        ([("P-256", "ecies", "generic")], ["P-256 ecies"]),
        ([("P-256", "ecies", "generic"), ("P-384", "ecies", "generic")], ["P-256", "P-384"]),
        ([("P-256", "ecies", "generic"), ("P-256", "ecies", "tuned")], ["generic", "tuned"]),
        (
            [("P-256", "ecies", "tuned"), ("P-384", "ecies", "tuned"), ("none", "none", "none")],
            ["P-256", "P-384", "no encryption"],
        ),
        ([("P-256", "ecies", "generic")] * 2, ["arm 0", "arm 1"]),
    ],
)
def test_arms_are_named_by_what_differs_and_look_different(arms, names, tmp_path):
    folder = ResultsFolder(tmp_path)
    for index, (curve, suite, engine) in enumerate(arms):
        folder.arm(label=f"arm {index}", curve=curve, suite=suite, engine=engine)
    [group] = groups_of(folder)
    assert [member.name for member in group.members] == names
    assert len({look(member.number).color for member in group.members}) == len(arms)
    assert len({look(member.number).linestyle for member in group.members}) == len(arms)


def test_a_cipher_keeps_its_look_in_every_plot(tmp_path):
    folder = ResultsFolder(tmp_path).arm(curve="A").arm(curve="B")
    folder.arm(curve="B", media_record=VIDEO).arm(curve="A", media_record=VIDEO)
    audio, video = ({m.name: look(m.number) for m in group.members} for group in groups_of(folder))
    assert audio == video


def test_file_names_are_safe_and_unique(tmp_path):
    folder = ResultsFolder(tmp_path)
    for name in ("../a b", "A/B", "a-b", "日本", "中国", "x" * 300):
        folder.arm(media=name)
    assert [group.slug for group in groups_of(folder)] == [
        *("a-b_ideal", "a-b_ideal_2", "a-b_ideal_3", "unnamed_ideal", "unnamed_ideal_2"),
        "x" * 40 + "_ideal",
    ]


def test_different_media_under_one_name_never_share_a_plot(tmp_path):
    first = ResultsFolder(tmp_path / "a").arm(make_call())
    alaw = AUDIO.model_copy(update={"codec": "pcma"})
    second = ResultsFolder(tmp_path / "b").arm(make_call(), curve="P-384", media_record=alaw)
    assert [title_of(group) for group in groups_of(first, second)] == [
        "audio (pcmu) on ideal",
        "audio (pcma) on ideal",
    ]


def test_a_line_is_the_mean_over_trials_and_breaks_where_nothing_arrived():
    trials = [Series(np.array([0.0, 20, 40, 80]), np.array([1.0, 2, 3, 4]) * k) for k in (1, 3)]
    [line] = (
        time_chart([Trace("arm", "arm", (), look(0), trials)], "title", "Delay")
        .figure.axes[0]
        .lines
    )
    np.testing.assert_allclose(line.get_xdata(), [0.01, 0.03, 0.05, 0.07, 0.09])
    np.testing.assert_allclose(line.get_ydata(), [2, 4, 6, np.nan, 8])


def test_a_box_shows_the_percentiles_and_means_that_its_key_names():
    axes = box_chart([trace(range(41), range(41, 101))], "title", "Delay").figure.axes[0]
    assert {x for line in axes.lines for x in line.get_xdata()} == {1, 25, 50, 75, 99, 20, 70.5}


@pytest.mark.parametrize(("small", "scale"), [(1, "log"), (100, "linear"), (-1, "linear")])
def test_a_log_axis_rescues_a_dwarfed_arm_but_never_hides_a_negative_value(small, scale):
    traces = [trace([small] * 9), trace([500] * 9)]
    assert time_chart(traces, "title", "Delay").figure.axes[0].get_yscale() == scale
    assert box_chart(traces, "title", "Delay").figure.axes[0].get_xscale() == scale


@pytest.mark.parametrize("limits", [(12, 400), (11, 99), (0.97, 1.04), (2, 9), (0.02, 9e4)])
def test_a_log_axis_has_enough_labels_to_read_a_value_off(limits):
    with styled():
        axes = Figure().add_subplot(yscale="log", ylim=limits)
        label_log_axis(axes.yaxis)
        labels = [float(label.get_text().replace(",", "")) for label in axes.get_yticklabels()]
    assert 3 <= sum(limits[0] <= label <= limits[1] for label in labels) <= 8


@pytest.mark.slow
@pytest.mark.parametrize("chart", [time_chart, cdf_chart, box_chart])
@pytest.mark.parametrize(("arms", "width_in"), [(1, 3.3), (7, 7)])
def test_long_labels_stay_inside_the_figure(chart, arms, width_in, tmp_path):
    flags = ("saturated", "clock ± 10.000 ms")
    traces = [
        trace([1, 10.0**index], name="brainpoolP512r1 ecies generic " * 4, index=index, flags=flags)
        for index in range(arms)
    ]
    with styled(width_in), left_empty(r".*\.pdf"):
        figure = chart(traces, "Delay over time: " + "a long name " * 30, "Delay").figure
        save(figure, tmp_path / "v1.2")
        drawn = figure.get_tightbbox()
    width, height = figure.get_size_inches()
    assert 0 <= drawn.x0 < drawn.x1 <= width
    assert 0 <= drawn.y0 < drawn.y1 <= height
    assert figure.axes[0].get_position().width > 0.33
    assert (tmp_path / "v1.2.png").read_bytes().startswith(b"\x89PNG")
    assert "$" not in (tmp_path / "v1.2.svg").read_text()


@pytest.mark.parametrize("count", [1, 2, 150, 100_000])
def test_a_thinned_distribution_is_exact_at_its_points_and_keeps_both_ends(count):
    values = np.random.default_rng(count).gamma(2, 3, count).round(2)
    steps, above_pct = exceeding(values, count)
    assert (steps[0], above_pct[0], steps[-1]) == (values.min(), 100, values.max())
    np.testing.assert_allclose(above_pct[1:], [100 * (values > x).mean() for x in steps[1:]])
    assert len(steps) < 300


def test_late_loss_is_a_share_of_the_packets_sent():
    data = late_chart([trace([0, 0, 10, 70])], [5], "title", 60).data
    assert data[["buffer_ms", "late_pct"]].to_numpy().tolist() == [[0, 40], [10, 20], [70, 0]]
