"""A budget that names a medium or an arm."""

import pytest
from synthetic_calls import make_call
from synthetic_results import VIDEO, ResultsFolder

from curvecall_analysis import ResultsError
from curvecall_analysis._metrics.experiment import measure_experiment
from curvecall_analysis._report.budgets import breach, budget_records
from curvecall_analysis._stats.budgets import check_budgets, parse_budget, refuse_unknown_arms
from curvecall_analysis.format.listening import scores_wanted

ODD = "P-256/ecies:rekey=50/tuned/audio:opus/ideal/rate=64kbit"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = ResultsFolder(tmp_path_factory.mktemp("run"))
    folder.arm(make_call(), label=ODD, suite="ecies:rekey=50", media="audio:opus")
    folder.arm(make_call(), label="plain", suite="none", curve="none", title="Old: a<1")
    folder.arm(make_call(10, video_packets=3), label="film", curve="none", media_record=VIDEO)
    return folder.arm(label="in another shard", curve="P-384", suite="srtp", media="talk.wav")


@pytest.fixture(scope="module")
def results(folder):
    return measure_experiment([folder.path])


@pytest.mark.parametrize(
    ("name", "arms"),
    [
        ("audio", [ODD, "plain"]),
        ("Video ", ["film"]),
        ("audio:opus", [ODD]),
        (ODD, [ODD]),
        ("ecies:rekey=50", [ODD]),
        ("ecies", ["film"]),
        ("none", ["plain"]),
        ("p-256", [ODD]),
        ("Old: a<1", ["plain"]),
        ("ideal", [ODD, "plain", "film"]),
    ],
)
def test_only_the_named_arms_must_keep_it(results, name, arms):
    [record] = budget_records(check_budgets(results, [f"{name}:wire_kbps<200"]))
    assert [each["arm"] for each in record["arms"]] == arms
    assert record["budget"] == f"{name.strip()}:wire_kbps<200"
    assert record["kept"] == ("film" not in arms)


def test_a_named_arm_that_cannot_have_the_figure_breaks_it(results):
    assert "no arm of that name has" in breach(check_budgets(results, ["video:mos>4"]))


def test_a_shard_leaves_it_to_those_that_have_the_arm(results):
    assert check_budgets(results, ["talk.wav:wire_kbps<1"]) == []


def test_a_name_that_matches_nothing_is_refused_before_and_after_the_run(folder, results):
    refuse_unknown_arms(["talk.wav:mos>4", "mos>4"], folder.manifest)
    with pytest.raises(ResultsError, match="did you mean audio"):
        refuse_unknown_arms(["adio:mos>4"], folder.manifest)
    with pytest.raises(ResultsError, match="It has film, none, "):
        check_budgets(results, ["xyz:mos>4"])
    with pytest.raises(ResultsError, match="before its colon"):
        parse_budget(":mos>4")


def test_a_named_budget_asks_for_its_score_and_its_name_for_none():
    assert scores_wanted([], ["ecies:rekey=50: ViSQOL>3"]) == ("stoi", "visqol")
    assert scores_wanted([], ["visqol:mos>3"]) == ("stoi",)
