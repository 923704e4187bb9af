"""A call that goes badly: the answer, budgets, sweeps and `compare` all tell the same of it."""

import json
import random
import shutil
from dataclasses import replace

import numpy as np
import pytest
from reading import Page
from synthetic_calls import HEALTH, make_call, shaper_counts
from synthetic_results import AUDIO, RELAY, VIDEO, ResultsFolder

from curvecall_analysis import load
from curvecall_analysis._metrics.declarations import METRICS
from curvecall_analysis._metrics.experiment import measure_experiment
from curvecall_analysis._stats.budgets import check_budgets
from curvecall_analysis._stats.groups import group_arms
from curvecall_analysis._stats.sweeps import sweeps_of
from curvecall_analysis.analyze import PlotOptions, analyze, breaks_a_budget
from curvecall_analysis.before_after import compare_folders
from curvecall_analysis.format.sweep import SweepPoint
from curvecall_analysis.progress import Progress

CALLS = {
    "good": {},
    "lossy": {"lost": range(0, 50, 3)},
    "late": {"network_ms": np.tile([10, 10, 10, 10, 300], 10)},
    "saturated": {"seal_ms": 20.5},
    "dead": {"lost": range(50)},
}
UNLOGGED = {"cut off": "done", "failed": "failed", "killed": "interrupted", "missing": "pending"}


def add_arm(folder, *fates, link_record=RELAY, **arm):
    folder.arm(link_record=link_record, **arm)
    for fate in fates:
        if fate in CALLS:
            folder.trial(make_call(**CALLS[fate], link=shaper_counts()))
        else:
            folder.trial(None, UNLOGGED[fate])
            folder.manifest.trials[-1].cut_off = "no answer" if fate == "cut off" else None
    return folder.save()


def add_points(folder, *points, **arm):
    for value, fates in enumerate(points, start=1):
        point = SweepPoint(name="rekey", value=value, unit="", varies="suite")
        add_arm(folder, *fates, label=point.key, point=point, **arm)
    return folder


def analysed(folder, *budgets):
    return analyze([folder.path], folder.path, plots=None, budgets=budgets)


def kinds(analysis):
    return [finding["kind"] for finding in analysis.as_json["findings"]]


@pytest.mark.parametrize("fate", ["dead", "cut off"])
def test_a_call_that_the_link_ruined_counts_with_all_lost_and_the_worst_score(fate, tmp_path):
    found = analysed(add_arm(ResultsFolder(tmp_path), "good", fate), "loss_pct<=1")
    [row] = found.summary.itertuples()
    assert (row.trials, row.trials_ruined, row.trials_failed) == (2, 1, 0)
    assert (row.loss_pct, row.played_pct) == (50, 50)
    assert load(tmp_path).trials["mos"][1] == 1
    assert "at 50" in found.breach
    assert not found.fault
    assert kinds(found)[0] == "ruined"
    assert found.verdicts[0].startswith("Ruined calls: 1 of 2 with P-256 ecies")


def test_a_run_whose_calls_were_all_cut_off_has_an_answer_and_a_report(tmp_path):
    folder = add_arm(ResultsFolder(tmp_path), "cut off", "cut off")
    add_arm(folder, "cut off", "cut off", curve="B")
    found = analyze([tmp_path], tmp_path, plots=PlotOptions())
    assert found.summary["loss_pct"].tolist() == [100, 100]
    assert not found.lack
    assert "Ruined calls" in Page(found.report).text


def test_release_0_3_0s_failed_trial_is_a_ruined_call_if_nothing_arrived(tmp_path):
    folder = add_arm(ResultsFolder(tmp_path), "good", "dead")
    manifest = json.loads((tmp_path / "manifest.json").read_text())
    manifest["trials"][1] |= {"state": "failed", "error": "the server fell silent for 10 s"}
    del manifest["trials"][1]["cut_off"]
    (tmp_path / "manifest.json").write_text(json.dumps(manifest))
    assert analysed(folder).summary["loss_pct"][0] == 50


@pytest.mark.parametrize(
    ("fate", "budget", "spoiler"),
    [
        ("failed", "loss_pct<=1", "failed"),
        ("killed", "overhead_bytes<200", "missing"),
        ("missing", "trials_failed<1", "missing"),
        ("dead", "delay_p99_ms<1000", "dead"),
        ("dead", "late<=0", "dead"),
        ("cut off", "overhead_bytes<200", "cut_off"),
        ("saturated", "typical_added_delay_ms<1000", "saturated"),
        ("saturated", "mos>1", "saturated"),
        ("dead", "overhead_bytes<200", None),
        ("saturated", "seal_mean_us<30000", None),
        ("good", "loss_burst_mean<2", None),
    ],
)
def test_a_budget_passes_only_on_what_was_measured(fate, budget, spoiler, tmp_path):
    found = analysed(add_arm(ResultsFolder(tmp_path), "good", fate), budget)
    assert found.as_json["budgets"][0]["arms"][0]["spoiled_by"] == spoiler
    assert bool(found.breach) == bool(spoiler)


def test_an_arm_that_rejects_everything_has_no_delay_but_keeps_a_budget_on_tampering(tmp_path):
    call = make_call(link=shaper_counts())
    call.received["status"], call.client["packets_opened"] = "rejected", 0
    folder = ResultsFolder(tmp_path, tamper="100%").arm(call, link_record=RELAY, curve="A")
    add_arm(folder, "good")
    assert "every packet was rejected" in analysed(folder, "delay_p99_ms<1000").breach
    assert not analysed(folder, "tampered_opened<=0").breach


def test_a_budget_skips_only_the_arms_that_cannot_have_its_figure(tmp_path):
    call = make_call(video_packets=1)
    call.sent["frame_type"] = ["key", "delta"] * 25
    vp8 = VIDEO.model_copy(update={"codec": "vp8"})
    folder = ResultsFolder(tmp_path).arm(make_call()).arm(call, media_record=vp8)
    for budget, arm in (("key_frame_delay_ms<1000", "P-256 video"), ("mos>4", "P-256 audio")):
        [found] = analysed(folder, budget).as_json["budgets"]
        assert (found["kept"], [each["arm"] for each in found["arms"]]) == (True, [arm])
    for arm in measure_experiment([tmp_path]).arms:
        unable = (metric for metric in METRICS if not metric.applies_to(arm.setup))
        assert [metric.key for metric in unable if metric.of_arm(arm) is not None] == []


def test_a_budget_on_handshakes_fails_if_none_ended(tmp_path):
    folder = ResultsFolder(tmp_path, setup_only=True)
    for number, (curve, status) in enumerate((("A", "ok"), ("B", "failed")), start=1):
        logs = folder.arm(curve=curve).trial(None).path / f"trials/{number:03}"
        logs.mkdir(parents=True)
        (logs / "setups.csv").write_text(
            "hello_ns,handshake_ns,client_keys_ns,server_keys_ns,flights,datagrams,bytes,sync_ns,"
            f"status\n0,1,2,2,2,2,900,-1,{status}\n"
        )
        record = {"call_id": "c", "calls": 1, "failures": {}, "misrouted": 0, "strangers": 0}
        (logs / "clients.json").write_text(json.dumps(record | {"health": HEALTH}))
    assert "broken by B audio (ruined)" in analysed(folder, "handshake_bytes<1000").breach


def test_a_shard_answers_for_itself_but_the_run_needs_them_all(tmp_path):
    paths = []
    for number, curve in enumerate("ABC", start=1):
        settings = {"shard": f"{number}/3", "repeats": 1, "budget": ["loss_pct<=1"]}
        folder = ResultsFolder(tmp_path / curve, **settings)
        folder.manifest.created += curve
        for each in "ABC":
            add_arm(folder, *["good"] * (each == curve), curve=each)
        paths.append(folder.path)
    assert not breaks_a_budget(paths[0])
    assert not analyze(paths, tmp_path / "all", plots=None).breach
    found = analyze(paths[::2], tmp_path / "some", plots=None)
    assert "broken by B audio: 1 of its 1 trial did not run" in found.breach
    assert kinds(found)[0] == "incomplete"


def test_the_worst_news_comes_before_who_was_faster(tmp_path):
    folder = ResultsFolder(tmp_path)
    for curve, seal_ms in ("A", 1), ("B", 3.5):
        calls = [make_call(video_packets=1, seal_ms=seal_ms + n / 100, lost=[4]) for n in range(3)]
        for call in calls:
            call.sent["frame_type"] = ["key"] + ["delta"] * 49
        folder.arm(*calls, media_record=VIDEO.model_copy(update={"codec": "h264"}), curve=curve)
    found = analysed(folder)
    first = found.as_json["findings"][0]
    assert (first["kind"], first["column"]) == ("poor", "played_pct")
    assert [each["value"] for each in first["arms"]] == [8, 8]
    assert found.verdicts[0].endswith("only 8% with A and B.")
    assert "B is 2.5" in found.verdicts[1]


def test_saturated_arms_get_no_verdict_on_delay_and_no_more_repeats(tmp_path):
    folder = ResultsFolder(tmp_path)
    for number in range(6):
        calls = (make_call(seal_ms=22 + number + wobble) for wobble in (0, 0.7, -0.7))
        folder.arm(*calls, curve=f"C{number}")
    found = analysed(folder)
    verdicts = load(tmp_path).comparisons.set_index("metric")["verdict"]
    assert verdicts[["typical_delay_ms", "typical_added_delay_ms", "mos"]].isna().all()
    assert set(verdicts["seal_mean_us"]) == {"higher"}
    assert kinds(found) == ["saturated", "poor"]
    assert "repeats" not in " ".join(found.verdicts)
    assert Progress(tmp_path, folder.manifest).unsettled_arms() == set()


def test_no_repeats_are_asked_for_arms_that_overfill_their_link(tmp_path):
    folder, narrow = ResultsFolder(tmp_path), RELAY.model_copy(update={"rate_bps": 60_000})
    for curve, seals_ms in (("A", (1, 1)), ("B", (0.5, 1.6))):
        calls = (make_call(seal_ms=ms, link=shaper_counts()) for ms in seals_ms)
        folder.arm(*calls, link_record=narrow, curve=curve)
    assert "repeats" not in " ".join(analysed(folder).verdicts)
    assert Progress(tmp_path, folder.manifest).unsettled_arms() == set()


def test_a_shard_does_not_call_the_others_points_failed(tmp_path):
    add_points(ResultsFolder(tmp_path, shard="1/2", repeats=1), ["good"], [])
    found = analyze([tmp_path], tmp_path, plots=None, with_other_shards=False)
    assert "Audio at rekey=2: These arms are in other shards." in found.verdicts


def test_sound_arms_are_still_compared_when_the_first_is_saturated(tmp_path):
    folder = ResultsFolder(tmp_path)
    for curve, fate in zip("ABC", ("saturated", "good", "good"), strict=True):
        add_arm(folder, fate, fate, curve=curve)
    found = (
        load(tmp_path).comparisons.query("metric == 'typical_delay_ms'").dropna(subset="verdict")
    )
    assert found[["baseline", "candidate"]].to_numpy().tolist() == [["B audio", "C audio"]]


def test_the_largest_difference_is_the_largest_whether_or_not_it_is_settled(tmp_path):
    folder = ResultsFolder(tmp_path)
    arms_ms = {"A": 1, "B": 1.1, "C": 1, "D": 1, "E": 1}
    for curve, ms in arms_ms.items():
        folder.arm(*(make_call(seal_ms=ms) for _ in range(3)), curve=curve)
    folder.arm(*(make_call(seal_ms=ms) for ms in (1, 4, 10)), curve="F")
    assert "The largest difference is F, 4 ms slower, but" in analysed(folder).verdicts[0]


def test_a_sweep_tells_broken_points_from_those_that_it_could_not_judge(tmp_path):
    mostly_good = ["good"] * 12 + ["dead"]
    points = ["good"], mostly_good, ["cut off"], ["saturated"], ["good", "failed"], ["missing"]
    found = analysed(add_points(ResultsFolder(tmp_path), *points))
    [record] = found.as_json["breaks"]
    assert (record["good"], record["broken"], record["unknown"]) == ([1], [2, 3, 4], [5, 6])
    assert record["failed"] == [2, 3]
    assert "keeps MOS above 4 up to rekey=1." in found.verdicts[1]


def test_a_link_that_is_slightly_too_slow_is_no_good_call(tmp_path):
    narrow = RELAY.model_copy(update={"rate_bps": 143_000})  # the call needs 143,600
    folder = add_points(ResultsFolder(tmp_path), ["good"], link_record=narrow)
    found = analysed(folder, "mos>4")
    assert found.summary["mos"][0] > 4
    assert found.as_json["breaks"][0]["broken"] == [1]
    assert "the link is too slow" in found.breach
    assert not analysed(folder, "typical_added_delay_ms<2").breach


@pytest.mark.parametrize(("growth_ms", "is_overfilled"), [(40, True), (0, False)])
def test_on_a_real_path_a_growing_delay_shows_a_slow_link(growth_ms, is_overfilled, tmp_path):
    network_ms = np.random.default_rng(1).uniform(10, 14, 250) + np.linspace(0, growth_ms, 250)
    folder = ResultsFolder(tmp_path)
    folder.manifest.real_path = True
    folder.arm(make_call(250, network_ms=network_ms))
    assert load(tmp_path).summary["link_overfilled"][0] == is_overfilled


@pytest.mark.parametrize(("slow", "ms", "is_saturated"), [(40, 30, True), (1, 400, False)])
def test_an_overload_that_clears_is_saturation_but_one_pause_is_not(
    slow, ms, is_saturated, tmp_path
):
    seal_ms = np.ones(250)
    seal_ms[60 : 60 + slow] = ms
    ResultsFolder(tmp_path).arm(make_call(250, seal_ms=seal_ms))
    assert load(tmp_path).summary["saturated"][0] == is_saturated


@pytest.mark.parametrize(("fate", "is_blamed"), [("lossy", False), ("late", True)])
def test_a_stall_is_blamed_only_for_late_packets(fate, is_blamed, tmp_path):
    call = make_call(**CALLS[fate])
    call.client["health"] = HEALTH | {"pause_max_ms": 30}
    point = SweepPoint(name="loss", value=40, unit="%", varies="suite")
    [line, *_] = analysed(ResultsFolder(tmp_path).arm(call, point=point)).verdicts
    assert "at none of the values" in line
    assert ("A stall of the host" in line) == is_blamed


def test_compare_opens_with_the_calls_that_were_ruined(tmp_path):
    before = add_arm(ResultsFolder(tmp_path / "a"), "good", "good")
    after = add_arm(ResultsFolder(tmp_path / "b"), "cut off", "dead")
    found = compare_folders(before.path, after.path)
    assert found.tables[0].sentence.startswith("In the second run, 2 of 2 trials were ruined.")
    assert "loss is 100 percentage points higher" in found.tables[0].sentence
    assert found.as_json()["outcomes"][0]["after"]["ruined"] == 2


def test_the_live_page_counts_a_call_that_was_cut_off(tmp_path):
    folder = add_arm(ResultsFolder(tmp_path), "good", "cut off")
    [found] = Progress(tmp_path, folder.manifest).figures(["P-256 audio"]).values()
    assert (found["trials"], found["marks"]) == (2, ["partly ruined"])
    assert found["figures"][-1]["value"] == "50.00%"


@pytest.mark.parametrize("plots", [None, PlotOptions(only=["A"])])
def test_a_partial_analysis_leaves_the_whole_one_alone(plots, tmp_path, draw_only):
    draw_only("delay_cdf")
    ResultsFolder(tmp_path).arm(make_call(), curve="A").arm(make_call(), curve="B")
    analyze([tmp_path], tmp_path)
    whole = {file: file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()}
    assert analyze([tmp_path], tmp_path, plots=plots).report == tmp_path / "partial/report.html"
    assert {file: file.read_bytes() for file in whole} == whole


def test_an_analysis_without_the_logs_leaves_the_tables_alone(tmp_path):
    folder = ResultsFolder(tmp_path).arm(make_call())
    analysed(folder)
    shutil.rmtree(tmp_path / "trials")
    analysed(folder)
    assert len((tmp_path / "trials.csv").read_text().splitlines()) == 2


@pytest.mark.parametrize("seed", range(8))
def test_a_worse_trial_never_mends_a_budget_or_a_point(seed, tmp_path):
    chance = random.Random(seed)
    fates = [*CALLS, *UNLOGGED]
    points = [chance.choices(fates, [8, 4, 4, *[1] * 6], k=chance.randint(1, 3)) for _ in "1234"]
    # A call that was measured can go on to be ruined or unmeasured, and a good one to anything.
    worse_than = dict.fromkeys(fates, ("failed", "killed", "missing"))
    worse_than |= dict.fromkeys(("lossy", "late", "saturated"), ("dead", *UNLOGGED))
    worse_than |= {"good": fates[1:]}
    worse = [list(each) for each in points]
    for each in worse:
        place = chance.randrange(len(each))
        each[place] = chance.choice(worse_than[each[place]])
    before, after = (
        measure_experiment(
            [add_points(ResultsFolder(tmp_path / name), *own, media_record=AUDIO).path]
        )
        for name, own in (("before", points), ("after", worse))
    )
    upper = "loss_pct late rejected reordered loss_burst_max loss_burst_mean delay_mean_ms"
    upper += " delay_p99_ms typical_delay_ms typical_added_delay_ms tail_delay_ms jitter_ms"
    bounds = (0, 1, 12, 20, 60, 400)
    budgets = [f"{key}<={bound}" for key in upper.split() for bound in bounds]
    budgets += [f"{key}>={bound}" for key in ("mos", "played_pct") for bound in (2, 4, 60, 95)]
    for old, new in zip(before.arms, after.arms, strict=True):
        kept = [
            {
                str(each.limit)
                for each in check_budgets(replace(run, arms=[arm]), budgets)
                if each.is_kept
            }
            for run, arm in ((before, old), (after, new))
        ]
        assert kept[1] <= kept[0]
    good = [
        {point for point, each in sweep.series[0].ratings(sweep.limits).items() if each.is_good}
        for run in (before, after)
        for sweep in sweeps_of(group_arms(run.arms), sequential=False)
    ]
    assert good[1] <= good[0]
    assert len(good[0]) == sum(set(each) == {"good"} for each in points)
