import shutil

import pytest
from synthetic_calls import make_call
from synthetic_results import AUDIO, IDEAL, ResultsFolder, rows_of

from curvecall_analysis import load
from curvecall_analysis._errors import ResultsError
from curvecall_analysis._metrics.experiment import measure_experiment

AUDIO_AS_A_CALLER_KNOWS_IT = AUDIO.model_copy(update={"source": None, "sha256": None})


def test_shards_pool_the_same_arm_and_keep_the_others_in_order(tmp_path):
    first = ResultsFolder(tmp_path / "a").arm(make_call(network_ms=10))
    second = ResultsFolder(tmp_path / "b", repeats=9).arm(make_call(network_ms=20))
    second.arm(make_call(), curve="EW256357")
    assert [(r["curve"], r["trials"], r["network_mean_ms"]) for r in rows_of(first, second)] == [
        ("P-256", 2, 15),
        ("EW256357", 1, 10),
    ]


def test_a_trial_given_twice_counts_once(tmp_path):
    ResultsFolder(tmp_path / "a").arm(make_call()).trial(None, "failed")
    shutil.copytree(tmp_path / "a", tmp_path / "copy")
    results = measure_experiment([tmp_path / "a", tmp_path / "copy", tmp_path / "a"])
    assert (len(results.arms[0].trials), len(results.left_out)) == (1, 1)
    assert "given twice" in results.notes[0]


@pytest.mark.parametrize(
    ("experiment", "arm", "cause"),
    [
        ({"mtu": 600}, {}, "its mtu is 600"),
        ({"duration": 9}, {}, "its duration is 9"),
        ({}, {"engine": "tuned"}, "its engine is 'tuned'"),
        ({}, {"media_record": AUDIO.model_copy(update={"sha256": "00"})}, "its media sha256"),
        (
            {},
            {"link": "ideal", "link_record": IDEAL.model_copy(update={"shaper": "netem"})},
            "its link shaper",
        ),
    ],
)
def test_one_label_for_different_settings_is_refused(experiment, arm, cause, tmp_path):
    first = ResultsFolder(tmp_path / "a").arm(make_call())
    second = ResultsFolder(tmp_path / "b", **experiment).arm(make_call(), **arm)
    with pytest.raises(ResultsError, match=f"cannot merge the arm 'P-256 audio': {cause}"):
        rows_of(first, second)


def serving(path, *calls, **arm):
    return ResultsFolder(path, written_by="serve").arm(*calls, **arm)


def calling(path, *calls, two_clocks=False, **arm):
    folder = ResultsFolder(path, written_by="call", two_clocks=two_clocks)
    return folder.arm(*calls, media_record=AUDIO_AS_A_CALLER_KNOWS_IT, **arm)


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(("two_clocks", "bound_ms"), [(False, 0), (True, 10)])
def test_halves_pair_by_call_id(order, two_clocks, bound_ms, tmp_path):
    short, long = make_call(20), make_call(30, start_ns=10**12, network_ms=30)
    folders = [
        serving(tmp_path / "s", short, long),
        calling(tmp_path / "c", long, short, two_clocks=two_clocks),
    ][::order]
    [row] = rows_of(*folders)
    assert (row["trials"], row["trials_failed"], row["packets_received"]) == (2, 0, 50)
    assert (row["network_mean_ms"], row["clock_bound_ms"]) == pytest.approx(
        (20, bound_ms), abs=1e-4
    )
    assert measure_experiment([folder.path for folder in folders]).arms[0].setup.media == AUDIO


def test_the_servers_engine_is_named_and_a_difference_noted(tmp_path):
    call = make_call()
    folders = [serving(tmp_path / "s", call, engine="tuned"), calling(tmp_path / "c", call)]
    assert rows_of(*folders)[0]["engine"] == "tuned"
    [note] = measure_experiment([folder.path for folder in folders]).notes
    assert "sealed on the engine tuned and opened on generic" in note


@pytest.mark.parametrize("half", [serving, calling])
def test_a_lone_half_asks_for_both_folders(half, tmp_path):
    [row] = rows_of(half(tmp_path, make_call()))
    assert (row["trials"], row["trials_failed"]) == (0, 1)
    assert "pass both folders" in measure_experiment([tmp_path]).left_out[0].reason


def test_lone_halves_do_not_spoil_a_whole_call(tmp_path):
    whole = make_call()
    [row] = rows_of(
        calling(tmp_path / "lone", make_call()),
        serving(tmp_path / "s", make_call(), whole),
        calling(tmp_path / "c", whole),
    )
    assert (row["trials"], row["trials_failed"]) == (1, 2)


def test_a_call_fails_if_its_server_did(tmp_path):
    call = make_call()
    server = serving(tmp_path / "s").trial(call, "failed", "disk full")
    [left_out] = measure_experiment([server.path, calling(tmp_path / "c", call).path]).left_out
    assert "disk full" in left_out.reason


def test_trials_on_other_paths_or_processors_are_not_pooled(tmp_path):
    here, there = (ResultsFolder(tmp_path / name).arm().trial(make_call()) for name in "ab")
    host = there.manifest.client_host
    there.manifest.client_host = host.model_copy(update={"cpu": "Other"})
    assert [row["arm"] for row in rows_of(here, there.save())] == [
        "P-256 audio [Test CPU]",
        "P-256 audio [Test CPU to Other]",
    ]
    there.manifest.client_host, there.manifest.real_path = host, True
    with pytest.raises(ResultsError, match="real_path"):
        rows_of(here.save(), there.save())


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"versions": {"java": "25"}}, "different versions of java"),
        ({"system": "Darwin 24"}, "differ in system"),
        ({"cores": 64}, "differ in core count"),
    ],
)
@pytest.mark.parametrize("end", ["server_host", "client_host"])
def test_a_note_names_what_differs_between_the_hosts(tmp_path, change, words, end):
    first, second = (ResultsFolder(tmp_path / name).arm(make_call()) for name in "ab")
    assert load(first.path, second.path).notes == []
    setattr(second.manifest, end, getattr(second.manifest, end).model_copy(update=change))
    [note] = load(first.path, second.save().path).notes
    assert words in note
    assert load(second.path, first.path).notes == [note]


def test_a_note_names_another_release(tmp_path):
    first, second = (ResultsFolder(tmp_path / name).arm(make_call()) for name in "ab")
    second.manifest.versions["curvecall"] = "9.9"
    [note] = load(first.path, second.save().path).notes
    assert f"0.1.0 in {first.path}; 9.9 in {second.path}" in note


def test_the_order_of_the_folders_does_not_choose_the_playout_buffer(tmp_path):
    folders = [
        ResultsFolder(tmp_path / str(ms), playout=ms).arm(make_call(network_ms=[10, 30] * 25)).path
        for ms in (60, 5)
    ]
    forth, back = load(*folders), load(*folders[::-1])
    assert forth.summary.equals(back.summary)
    assert "differ in playout (5 and 60 ms)" in forth.notes[0]
    assert load(*folders, playout_ms=60).notes == []
