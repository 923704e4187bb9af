"""Two-way calls, conferences and handshakes alone, from logs whose every time is known."""

import json
import shutil
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from synthetic_results import RELAY, ResultsFolder, rows_of
from synthetic_topologies import MS, add_conference, conference, handshakes, two_way, write_setups

from curvecall_analysis import load
from curvecall_analysis._metrics.formulas.emodel import mos, rating
from curvecall_analysis._read.clock import ClockMap
from curvecall_analysis.analyze import analyze
from curvecall_analysis.before_after import compare_folders
from curvecall_analysis.format.sweep import SweepPoint


def update(file, **fields):
    file.write_text(json.dumps(json.loads(file.read_text()) | fields))


def on_directions(path):
    [line] = [x for x in analyze([path], path, plots=None).verdicts if x.startswith("Directions")]
    return line


@pytest.mark.parametrize("ahead_ns", [0, 10**15])
def test_each_direction_has_its_row_and_the_summary_covers_both(tmp_path, ahead_ns):
    two_way(tmp_path, ahead_ns, lost=[[7]])
    frames = load(tmp_path)
    down, up = frames.streams.itertuples()
    assert (down.sender, down.receiver, up.sender, up.receiver) == (
        "server",
        "client",
        "client",
        "server",
    )
    assert (down.delay_mean_ms, up.delay_mean_ms) == pytest.approx((21.5, 61.5), abs=0.05)
    assert (down.loss_pct, up.loss_pct) == (0, 2)
    [row] = frames.summary.itertuples()
    assert (row.delay_mean_ms, row.worst_delay_ms) == pytest.approx((41.5, 61.5), abs=0.05)
    assert (row.packets_sent, row.loss_pct, row.worst_stream) == (100, 1, "client to server")
    assert frames.packets.groupby("sender", observed=True).size().to_dict() == {
        "server": 50,
        "client": 49,
    }


def test_mos_takes_half_the_round_trip(tmp_path):
    two_way(tmp_path)
    expected = mos(rating(20 + (21.5 + 61.5) / 2 + 60))
    assert load(tmp_path).streams["mos"].tolist() == pytest.approx([expected] * 2, abs=1e-6)


def test_the_answer_names_the_worse_direction(tmp_path):
    two_way(tmp_path, lost=[range(7, 12)] * 4)
    assert on_directions(tmp_path) == (
        "Directions: The uplink is the slower direction, with a typical delay of 61.50 ms against "
        "21.50 ms. The uplink loses more: 10.0% against 0.0%."
    )


@pytest.mark.parametrize("lost", [[[7]], [[7], [7]], [[7, 8, 9], [], []]])
def test_a_few_packets_do_not_make_a_direction_lossier(lost, tmp_path):
    two_way(tmp_path, lost=lost)
    assert on_directions(tmp_path).endswith("lost 2.0% against 0.0%, which may be chance.")


def test_a_reversed_clock_undoes_the_drift():
    clock = ClockMap(5 * MS, 9000 * MS, offset_ms=3, drift_ms_per_s=0.4)
    server_ns = np.array([5 * MS + 100_000 * MS])
    same_moment_ns = np.array([9000 * MS + 100_000 * MS + 43 * MS])
    assert clock.one_way_ms(server_ns, same_moment_ns) == pytest.approx(0, abs=1e-6)
    assert clock.reversed().one_way_ms(same_moment_ns, server_ns) == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize(("once", "copies"), [(False, 3), (True, 1)])
def test_a_partys_rates_and_cpu_time(tmp_path, once, copies):
    [row] = rows_of(conference(tmp_path, 4, once=once))
    assert row["wire_kbps"] == pytest.approx(317 * 8 * 50 / 1000)
    assert row["uplink_kbps"] == pytest.approx(copies * row["wire_kbps"])
    assert row["downlink_kbps"] == pytest.approx(3 * row["wire_kbps"])
    assert (row["party_cpu_pct"], row["server_cpu_pct"], row["host_overloaded"]) == (10, 5, False)
    assert (row["worst_stream"], row["shaper_dropped"]) == ("party 1 to party 4", 3 + 77)


def test_the_answer_names_the_size_that_overfills_the_uplink(tmp_path):
    conference(tmp_path, 3)
    # A copy is 143.6 kbit/s, so six fit and the seventh does not.
    lines = analyze([tmp_path], tmp_path, plots=None).verdicts
    assert any("overfills the uplink of 1,000 kbit/s from 8 parties" in line for line in lines)


@pytest.mark.usefixtures("svg_only")
def test_a_stream_of_which_nothing_arrived_counts_as_lost(tmp_path):
    conference(tmp_path, 3, lost={(2, 1): range(50)})
    [row] = analyze([tmp_path], tmp_path).summary.itertuples()
    assert (row.loss_pct, row.worst_stream) == (pytest.approx(100 / 6), "party 2 to party 1")
    streams = pd.read_csv(tmp_path / "streams.csv").set_index(["sender", "receiver"])
    assert streams.loc["party 2", "party 1"][["loss_pct", "mos"]].tolist() == [100, 1]


def test_the_streams_of_a_party_that_vanished_count_as_lost(tmp_path):
    conference(tmp_path, 4, vanished=[4], cpu_ms=9000)  # the others waited for it
    shutil.rmtree(tmp_path / "trials/001/party-4")
    frames = load(tmp_path)
    [row] = frames.summary.itertuples()
    assert (row.parties_vanished, row.trials_ruined, row.loss_pct) == (1, 1, 50)
    assert not row.host_overloaded
    assert sorted(frames.streams["loss_pct"]) == [0] * 6 + [100] * 6
    assert analyze([tmp_path], tmp_path, plots=None, budgets=["delay_p99_ms<1000"]).breach


@pytest.mark.parametrize(("silent", "ruined", "failed"), [([3], 1, 0), ([], 0, 1)])
def test_a_party_that_failed_is_a_result_only_if_it_met_silence(silent, ruined, failed, tmp_path):
    conference(tmp_path, 3)
    shutil.rmtree(tmp_path / "trials/001/party-3")
    update(tmp_path / "trials/001/clients.json", failures={3: "why"}, silent=silent)
    [row] = load(tmp_path).summary.itertuples()
    assert (row.trials_ruined, row.trials_failed) == (ruined, failed)


def test_an_overflow_counts_once_however_many_streams_lack_packets(tmp_path):
    conference(tmp_path, 3, lost=dict.fromkeys(permutations((1, 2, 3), 2), range(5)))
    update(tmp_path / "trials/001/link.json", overflowed=3, overflowed_up=1)
    for speaker in (2, 3):  # they share party 1's socket
        update(tmp_path / f"trials/001/party-1/from-{speaker}/receiver.json", overflowed=2)
    assert load(tmp_path).summary["overflowed"][0] == 3 + 1 + 2


def test_the_uplink_is_judged_at_both_ends_of_a_swept_bit_rate(tmp_path):
    folder = ResultsFolder(tmp_path, parties=3)
    for wider in (1, 9):
        point = SweepPoint(name="video_bitrate", value=100 * wider, unit="kbit/s", varies="suite")
        add_conference(folder, once=True, wider=wider, label=point.key, point=point)
    lines = analyze([tmp_path], tmp_path, plots=None).verdicts
    [line] = [each for each in lines if each.startswith("Uplink")]
    light, heavy = line.split("P-256 ecies at ")[1:]
    assert (light[:3], "fits the uplink" in light) == ("100", True)
    assert (heavy[:3], "overfills the uplink" in heavy) == ("900", True)


def test_a_host_that_the_parties_fill_is_marked(tmp_path):
    conference(tmp_path, 3, cpu_ms=1700)
    frames = load(tmp_path)
    assert frames.summary["host_overloaded"][0]
    assert any("overloaded the host" in note for note in frames.notes)


def test_a_handshake_ends_when_both_ends_have_keys_and_a_failure_is_the_slowest(tmp_path):
    rows = [(200, 300), (400, 300), (1200, 1300), None]
    dtls, ours = rows_of(handshakes(tmp_path, (True, rows), (False, rows)))
    assert (dtls["handshake_ms"], dtls["handshake_p50_ms"]) == pytest.approx((2000 / 3, 400))
    assert (dtls["handshake_p95_ms"], dtls["handshake_failed_pct"]) == (None, 25)
    assert (dtls["handshake_round_trips"], dtls["handshake_bytes"], dtls["cookie_ms"]) == (
        1.5,
        900,
        50,
    )
    assert (dtls["setup_ms"], ours["setup_ms"]) == pytest.approx((2000 / 3, 2000 / 3 + 50))
    assert dtls["delay_mean_ms"] is dtls["packets_sent"] is None


@pytest.mark.usefixtures("svg_only")
def test_handshakes_get_verdicts(tmp_path):
    quick, slow = ([[(ms + step, 0)] * 5 for step in (0, 1, 3)] for ms in (200, 400))
    slow[0] = [(401, 0)] * 5
    handshakes(tmp_path, (True, *quick), (True, *slow))
    [line] = analyze([tmp_path], tmp_path).verdicts
    assert line.startswith("C1: Its mean handshake is 200 ms slower than C0's")
    drawn = {file.name for file in tmp_path.glob("plots/*.png")}
    assert drawn == {"differences_audio_ideal.png", "handshake_cdf_audio_ideal.png", "overview.png"}


def test_a_cut_log_of_handshakes_is_not_taken_for_a_smaller_trial(tmp_path):
    handshakes(tmp_path, (True, [(200, 300)] * 3))
    write_setups(tmp_path / "trials/001", (200, 300))
    assert "has 1 whole rows, but the client made 3 calls" in load(tmp_path).notes[0]


def test_a_percentile_is_not_taken_from_the_luckier_trials_alone(tmp_path):
    lucky, unlucky = [(200, 0)] * 4, [(200, 0)] * 3 + [None]
    handshakes(tmp_path, (True, lucky, lucky, lucky), (True, lucky, lucky, unlucky))
    frames = load(tmp_path)
    assert frames.summary["handshake_p95_ms"].isna().tolist() == [False, True]
    assert frames.comparisons.set_index("metric")["pairs"]["handshake_p95_ms"] == 0


def test_a_budget_judges_the_worse_direction(tmp_path):
    two_way(tmp_path, lost=[[7, 8, 9]])
    found = analyze([tmp_path], tmp_path, plots=None, budgets=["loss_pct<5", "delay_mean_ms>20"])
    broken, kept = found.budget_lines
    assert broken.endswith("is broken by P-256 audio, at 6 on its uplink.")
    assert kept.endswith("at 21.5 on its downlink.")


def test_no_direction_is_called_worse_within_the_clocks_bound(tmp_path):
    two_way(tmp_path, ahead_ns=10**15, lost=[()] * 3)
    assert "Neither direction is shown to be slower" in on_directions(tmp_path)


def test_the_answer_names_the_size_that_overfills_the_downlink(tmp_path):
    folder = conference(tmp_path, 3, once=True)
    folder.manifest.links["wifi"] = RELAY.model_copy(update={"rate_bps": 300_000})
    lines = analyze([folder.save().path], tmp_path, plots=None).verdicts
    assert any(
        line.endswith("300 kbit/s is overfilled by P-256 ecies from 4 parties.") for line in lines
    )


def test_the_answer_says_what_share_its_means_leave_out(tmp_path):
    whole, half = [(200, 0)] * 2, [(100, 0), None]
    handshakes(tmp_path, (True, whole, whole), (True, half, [(100, 0)] * 2))
    poor, line = analyze([tmp_path], tmp_path, plots=None).verdicts[:2]
    assert poor == "Poor calls: Too many handshakes failed: 25% with C1."
    assert line.endswith("the handshakes that failed: 25.0% of its own, and 0.0% of C0's.")


def test_two_runs_of_handshakes_are_compared(tmp_path):
    for name, ms in (("before", 200), ("after", 300)):
        handshakes(tmp_path / name, (True, *([(ms + step, 0)] for step in range(3))))
    [arm] = compare_folders(tmp_path / "before", tmp_path / "after").tables
    assert arm.sentence.startswith("In the second run, mean handshake time is 100")
