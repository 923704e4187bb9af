"""Which calls share processes or run at once, and when `--repeats auto` adds a repeat."""

from collections import Counter

import pytest
from synthetic_calls import make_call
from synthetic_results import ResultsFolder

from curvecall._experiment.loading import load_experiment
from curvecall._experiment.plan import make_plan, schedule
from curvecall._experiment.sharing import by_fresh_processes, processes_of, side_by_side
from curvecall._experiment.stopping import add_repeat_or_stop, stopping_of
from curvecall_analysis.format.manifest import Arm
from curvecall_analysis.progress import Progress


def arms(curves, links):
    made = (
        Arm(
            label=curve + link, curve=curve, suite="ecies", engine="tuned", media="audio", link=link
        )
        for link in links
        for curve in curves
    )
    return {arm.label: arm for arm in made}


@pytest.mark.parametrize("at_once", [1, 4])
def test_every_trial_gets_one_start_and_no_start_has_too_many_processes(at_once):
    every = arms("ABCDEF", "uvwxy")
    trials = schedule(list(every.values()), 1, seed=1)
    found = [
        [t for block in start for t in block]
        for start in by_fresh_processes(trials, every, at_once)
    ]
    assert Counter(t.id for start in found for t in start) == Counter(t.id for t in trials)
    assert max(len({processes_of(every[t.arm]) for t in start}) for start in found) == at_once


@pytest.mark.parametrize("seed", range(5))
def test_curves_on_one_engine_start_together(seed):
    every = {
        label + engine: arm.model_copy(update={"label": label + engine, "engine": engine})
        for label, arm in arms("AB", "u").items()
        for engine in ("native", "tuned", "generic")
    }
    for [block] in by_fresh_processes(schedule(list(every.values()), 1, seed), every, 4):
        assert set(Counter(every[trial.arm].engine for trial in block).values()) == {2}


def test_two_calls_are_half_a_period_apart_and_swap_places_with_each_repeat():
    trials = schedule(list(arms("AB", "u").values()), 2, seed=1)
    first, second = (
        {t.arm: offset for t, offset in side_by_side(trials[at : at + 2], 20, lambda _: True)[0]}
        for at in (0, 2)
    )
    assert abs(first["Au"] - first["Bu"]) == 10
    assert (first["Au"], first["Bu"]) == (second["Bu"], second["Au"])


def test_calls_that_would_meet_are_divided_until_they_do_not():
    trials = schedule(list(arms("ABC", "u").values()), 1, seed=1)
    assert [len(b) for b in side_by_side(trials, 20, lambda offsets: len(offsets) < 3)] == [2, 1]
    assert side_by_side(trials, 20, lambda _: False) == [[(trial, None)] for trial in trials]


@pytest.mark.parametrize(
    ("call", "own_cores", "apart"),
    [
        ({"network_ms": 3}, False, True),
        ({"network_ms": 3, "seal_ms": 11}, True, False),  # it still seals when the other must
        ({"network_ms": 9.5}, True, False),  # the relay delivers it while the other seals
        ({"network_ms": 8.6}, True, True),
        ({"network_ms": 8.6}, False, False),  # it opens when the other seals, perhaps on one core
        ({"network_ms": [13] + [3] * 9}, True, False),
    ],
)
def test_the_logs_decide_whether_two_calls_would_miss_each_other(call, own_cores, apart, tmp_path):
    folder = ResultsFolder(tmp_path).arm(make_call(10, network_ms=3), curve="A")
    folder.arm(make_call(10, **call), curve="B")
    progress = Progress(tmp_path, folder.manifest)
    assert progress.keep_apart({"A audio": 0, "B audio": 10}, own_cores=own_cores) == apart


def plan_of(tmp_path, **flags):
    flags = {"suite": ["none", "padding"], "media": ["audio"], "link": ["ideal", "wifi"]} | flags
    return make_plan(load_experiment(None, flags | {"duration": 0.1, "seed": 1}), tmp_path)


@pytest.mark.parametrize(
    ("flags", "repeats"),
    [({}, None), ({"repeats": 3}, 3), ({"shard": "1/2"}, 5), ({"suite": ["none"]}, 5)],
)
def test_only_a_whole_run_with_something_to_compare_chooses_its_length(flags, repeats, tmp_path):
    assert plan_of(tmp_path, **flags).repeats == repeats


@pytest.mark.parametrize(
    ("limit", "spent_s", "unsettled", "ended"),
    [
        ("100s", 70, "wifi", None),
        ("100s", 90, "wifi", "time_limit"),  # two more calls would take 22 s
        ("100s", 200, "", "settled"),
        (None, 9000, "wifi", None),  # a large experiment still gets five repeats
    ],
)
def test_a_repeat_is_added_for_what_is_open_if_it_fits(limit, spent_s, unsettled, ended, tmp_path):
    plan = plan_of(tmp_path, time_limit=limit)
    manifest = ResultsFolder(tmp_path / "out").manifest
    manifest.trials, manifest.stopping = list(plan.trials), stopping_of(plan)
    manifest.stopping.spent_s = spent_s
    labels = {arm.label for arm in plan.arms if arm.link == unsettled}
    add_repeat_or_stop(plan, manifest, labels)
    added = manifest.trials[8:]
    assert manifest.stopping.ended == ended
    assert {(t.arm, t.repeat) for t in added} == {(label, 3) for label in labels if not ended}
    assert len({trial.id for trial in manifest.trials}) == len(manifest.trials)
