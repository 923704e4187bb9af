"""--fail-if-worse, on synthetic runs and benches."""

import json
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from synthetic_calls import make_call
from synthetic_commands import add_commands
from synthetic_results import AUDIO, VIDEO, ResultsFolder, host

from curvecall_analysis import ResultsError
from curvecall_analysis._metrics.experiment import measure_experiment
from curvecall_analysis.before_after import compare_benches, compare_folders, runs

STEADY = (0.30, 0.31, 0.32)


def call(seal_ms=0.3, more_bytes=0, **timings):
    made = make_call(seal_ms=seal_ms, open_ms=0.2, **timings)
    made.sent["wire_bytes"] += more_bytes
    return made


def steady(plus_ms=0.0, **timings):
    return [call(ms + plus_ms, **timings) for ms in STEADY]


def objections(before, after, **options):
    found = compare_folders(before.path, after.path, for_gate=True, **options).as_json()
    assert found["ok"] == (found["failure"] is None) == (not found["objections"])
    return [(each["kind"], *each["metrics"][:1]) for each in found["objections"]]


@pytest.fixture
def before(tmp_path):
    return ResultsFolder(tmp_path / "before").arm(*steady())


@pytest.fixture
def after(tmp_path):
    return ResultsFolder(tmp_path / "after")


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({}, []),
        ({"plus_ms": 0.08}, []),
        ({"plus_ms": -0.25}, []),
        ({"more_bytes": -10}, []),
        ({"plus_ms": 0.3}, [("worse", "typical_delay_ms")]),
        ({"network_ms": 10.3}, [("worse", "typical_delay_ms")]),
        ({"more_bytes": 10}, [("worse", "overhead_bytes")]),
        ({"more_bytes": 1}, [("worse", "overhead_bytes")]),
        ({"lost": range(1, 50, 5)}, [("worse", "loss_pct")]),
    ],
)
def test_only_a_move_in_the_bad_direction_and_past_the_margin_fails(
    before, after, change, expected
):
    assert objections(before, after.arm(*steady(**change))) == expected


def test_a_score_is_worse_when_it_falls(before, after):
    after.arm(*steady(lost=range(1, 50, 5)))
    [fell] = compare_folders(before.path, after.path).objections
    assert {"mos", "played_pct"} <= set(fell.metrics)
    assert objections(after, before) == []


def test_the_margin_can_be_widened(before, after):
    assert objections(before, after.arm(*steady(0.3)), margin_ms=0.5) == []


def test_a_missing_arm_fails_and_a_new_one_does_not(before, after):
    after.arm(*steady()).arm(*steady(), curve="P-384")
    assert objections(before, after) == []
    assert objections(after, before) == [("missing",)]


def test_runs_with_nothing_in_common_fail(before, after):
    assert objections(before, after.arm(*steady(), curve="P-384", suite="srtp")) == [("missing",)]


@pytest.mark.parametrize("state", ["failed", "interrupted", "pending"])
def test_a_trial_that_gave_no_result_fails_in_either_run_and_in_any_arm(before, after, state):
    after.arm(*steady()).trial(None, state)
    assert objections(before, after) == objections(after, before) == [("incomplete",)]
    new_arm = ResultsFolder(after.path.with_name("new")).arm(*steady()).arm(curve="P-384")
    assert objections(before, new_arm.trial(None, state)) == [("incomplete",)]


@pytest.mark.parametrize(
    ("bad", "kind"), [({"lost": range(50)}, "ruined"), ({"seal_ms": 20.5}, "overloaded")]
)
def test_one_more_bad_call_fails_although_no_interval_shows_it(before, after, bad, kind):
    assert objections(before, after.arm(*steady(), call(**bad)))[0] == (kind,)


def test_a_call_that_the_link_cut_off_fails_unless_as_many_were_before(before, after):
    after.arm(*steady()).trial(None).manifest.trials[-1].cut_off = "no answer"
    assert objections(before, after.save())[0] == ("ruined",)
    assert objections(after, before) == objections(after, after) == []


def test_a_figure_that_is_now_blank_fails(before, after):
    after.arm(*steady(), media_record=AUDIO.model_copy(update={"codec": "opus"}))
    assert objections(before, after) == [("blank", "mos")]


def test_a_call_without_a_whole_frame_fails(tmp_path, after):
    whole = [call(ms, frames=10, video_packets=2) for ms in STEADY]
    before = ResultsFolder(tmp_path / "video").arm(*whole, media_record=VIDEO)
    halved = call(frames=10, video_packets=2, lost=range(0, 20, 2))
    after.arm(*whole, halved, media_record=VIDEO)
    assert objections(before, after) == [("blank", "typical_delay_ms")]


@pytest.mark.parametrize(
    ("calls", "words"),
    [
        (lambda: [call()], "too few repeats"),
        (lambda: [call(0.1), call(0.9)], "too noisy"),
        (lambda: [call(20.5), call(20.6)], "overloaded"),
        (lambda: [call(lost=range(50)) for _ in "12"], "no time was measured"),
    ],
)
def test_a_gate_that_could_not_have_failed_does_not_pass(after, calls, words):
    after.arm(*calls())
    [doubt] = compare_folders(after.path, after.path).objections
    assert doubt.kind == "undecided"
    assert words in doubt.reason


def test_a_leap_is_not_lost_in_the_correction(before, after):
    after.arm(*(call(ms, lost=range(1, n)) for ms, n in zip(STEADY, (5, 6, 7), strict=True)))
    assert objections(before, after) == [("undecided", "loss_pct")]


def test_an_arm_with_commands_is_gated_on_what_the_link_saw(tmp_path, after):
    before = add_commands(ResultsFolder(tmp_path / "commands"))
    assert objections(before, before) == []
    assert objections(before, add_commands(after, wire_bytes=182)) == [("worse", "packet_bytes")]


def noisy_trials(path, seed, count, plus_ms=0.0):
    """Each has its own process's offset, its own draws of a link like wifi, and maybe a stall."""
    chance = np.random.default_rng(seed)

    def noisy():
        network_ms = 10 + chance.normal(0, 2, 100).clip(-5, 5)
        network_ms[chance.integers(100)] += 30 * (chance.random() < 0.2)
        lost = np.flatnonzero(chance.random(100) < 0.01)
        seal_ms = 0.3 + plus_ms + 0.02 * chance.standard_t(5)
        return call(seal_ms, frames=100, network_ms=network_ms, lost=lost)

    return measure_experiment([ResultsFolder(path).arm(*(noisy() for _ in range(count))).path])


def test_like_runs_pass_19_times_in_20_and_a_planted_delay_never(tmp_path, monkeypatch):
    """Each run is drawn from a pool of trials that were measured once."""
    pools = {"like": noisy_trials(tmp_path / "like", 1, 80)}
    pools["planted"] = noisy_trials(tmp_path / "planted", 2, 20, plus_ms=0.3)
    chance = np.random.default_rng(3)

    def passes(second, repeats):
        order = chance.permutation(80)
        later = order[repeats : 2 * repeats] if second == "like" else chance.permutation(20)
        drawn = []
        for pool, places in ((pools["like"], order), (pools[second], later)):
            [arm] = pool.arms
            trials = [arm.trials[place] for place in places[:repeats]]
            drawn.append(replace(pool, arms=[replace(arm, trials=trials)]))
        monkeypatch.setattr(runs, "measure_experiment", lambda *_, **__: drawn.pop(0))
        return not compare_folders(tmp_path, tmp_path).failure

    assert sum(passes("like", repeats) for repeats in (3, 5) * 50) >= 95
    assert not any(passes("planted", repeats) for repeats in (2, 3, 5) * 7)


def bench(path, *cases, cores=2):
    path.mkdir()
    usual = {"op": "seal", "bytes": 160, "suite": "srtp", "curve": "none", "engine": "none"}
    usual |= {"mean_us": 2.0, "error_us": 0.05}
    (path / "bench.json").write_text(json.dumps([usual | case for case in cases]))
    (path / "host.json").write_text(host("a").model_copy(update={"cores": cores}).model_dump_json())
    return path


@pytest.mark.parametrize(
    ("cases", "kinds"),
    [
        ([{}, {"op": "open"}, {"bytes": 1024}], []),
        ([{"mean_us": 2.15}, {"op": "open", "mean_us": 1}], []),
        ([{"mean_us": 2.5}, {"op": "open"}], ["worse"]),
        ([{"mean_us": 2.5, "suite": "mine"}, {"op": "open"}], ["worse"]),
        ([{"error_us": 3}, {"op": "open"}], ["undecided"]),
        ([{}], ["missing"]),
        ([{"op": "add"}], ["missing", "missing"]),
    ],
)
def test_the_gate_on_two_benches(tmp_path, cases, kinds):
    folders = bench(tmp_path / "a", {}, {"op": "open"}), bench(tmp_path / "b", *cases)
    assert [each.kind for each in compare_benches(*folders, for_gate=True).objections] == kinds


def test_two_benches_get_the_interval_that_scipy_gives_for_their_forks(tmp_path):
    forks = np.array([[2.0, 2.1, 1.9, 2.05], [2.6, 2.2, 2.9, 2.5]])
    errors = stats.t.ppf(0.975, 3) * stats.sem(forks, axis=1)
    folders = [
        bench(tmp_path / str(n), {"mean_us": forks[n].mean(), "error_us": errors[n]}, cores=n + 1)
        for n in (0, 1)
    ]
    found = compare_benches(*folders).as_json()
    expected = stats.ttest_ind(forks[1], forks[0], equal_var=False).confidence_interval()
    [row] = found["comparisons"]
    assert (row["ci_low"], row["ci_high"]) == pytest.approx(expected, abs=1e-4)
    assert [each["name"] for each in found["differences"]] == ["core count"]


def test_a_damaged_bench_or_a_run_beside_a_bench_is_refused(tmp_path, before):
    good = bench(tmp_path / "good", {})
    with pytest.raises(ResultsError, match="only with a bench"):
        compare_benches(before.path, good)
    with pytest.raises(ResultsError, match=r"damaged: 0\.mean_us"):
        compare_benches(good, bench(tmp_path / "bad", {"mean_us": float("nan")}))
    with pytest.raises(ResultsError, match="no cases"):
        compare_benches(bench(tmp_path / "empty"), good, for_gate=True)


@pytest.mark.parametrize("check", ["encrypts", "authenticates"])
def test_a_library_that_stops_protecting_fails_whatever_its_figures(tmp_path, check):
    sound = {
        "role": "cipher",
        "name": "mine",
        "sha256": "",
        "encrypts": True,
        "authenticates": True,
    }
    good, bad = (
        ResultsFolder(tmp_path / name).arm(*steady(), plugins=[plugin])
        for name, plugin in (("good", sound), ("bad", sound | {check: False}))
    )
    assert objections(good, bad) == [("unprotected",)]
    assert objections(bad, good) == objections(bad, bad) == []
