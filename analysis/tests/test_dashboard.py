"""The live page's figures are the analysis's own, whether the call has ended or not."""

import numpy as np
import pytest
from synthetic_calls import make_call
from synthetic_results import VIDEO, ResultsFolder, rows_of

from curvecall_analysis import load
from curvecall_analysis._dashboard.traces import MOST_POINTS
from curvecall_analysis._dashboard.under_way import TAIL_BYTES
from curvecall_analysis._metrics.experiment import measure_experiment
from curvecall_analysis.format.records import Stream
from curvecall_analysis.format.topology import ONE_WAY, TWO_WAY, conference
from curvecall_analysis.progress import CallUnderWay, Progress


def noisy_call(frames, seed=1, video_packets=None, **options):
    network_ms = np.random.default_rng(seed).uniform(5, 40, frames * (video_packets or 1))
    return make_call(frames, network_ms=network_ms, video_packets=video_packets, **options)


def under_way(path, call, topology=ONE_WAY, server="server/id", client="trial"):
    """Lays the two logs out as a call does, without the records that come at its end."""
    for folder, name, log in ((server, "sent", call.sent), (client, "received", call.received)):
        (path / folder).mkdir(parents=True, exist_ok=True)
        log.to_csv(path / folder / f"{name}.csv", index=False)
    return CallUnderWay(topology, Stream(**call.client["stream"]), path / "trial", path / "server")


def ended(path, call, **arm):
    folder = ResultsFolder(path / "results").arm(call, **arm)
    [trace] = Progress(folder.path, folder.manifest).traces(folder.manifest.trials[0])
    return trace, rows_of(folder)[0]


@pytest.mark.parametrize("video_packets", [None, 4])
def test_a_call_under_way_is_drawn_as_it_is_at_its_end(video_packets, tmp_path):
    call = noisy_call(100, video_packets=video_packets, lost=[3, 4, 50], first_timestamp=2**32 - 9)
    trace, row = ended(tmp_path, call, **{"media_record": VIDEO} if video_packets else {})
    assert under_way(tmp_path, call).traces() == [trace]
    assert {key: line["summary"] for key, line in trace["lines"].items()} == {
        "delay": f"mean {row['delay_mean_ms']:.3f} ms",
        "added": f"mean {row['added_delay_ms']:.3f} ms",
        "network": f"mean {row['network_mean_ms']:.3f} ms",
        "jitter": f"mean {row['jitter_ms']:.3f} ms",
        "lost": f"3 of {row['packets_sent']} ({row['loss_pct']:.2f}%)",
    }


def test_each_point_is_a_packet_and_a_lost_one_leaves_a_gap(tmp_path):
    trace, _ = ended(tmp_path, make_call(4, network_ms=[10, 12, 0, 14], lost=[2]))
    assert trace["x"] == [0, 0.02, 0.04, 0.06]
    assert {key: line["y"] for key, line in trace["lines"].items()} == {
        "delay": [11.5, 13.5, None, 15.5],
        "added": [1.5, 1.5, None, 1.5],
        "network": [10, 12, None, 14],
        "jitter": [None, 2, None, 2],
        "lost": [0, 0, 1, 1],
    }


def test_a_piece_of_an_incomplete_frame_is_not_lost(tmp_path):
    call = make_call(10, video_packets=2, lost=[4, 5])
    call.also_receive(1004, "incomplete", after_row=3)
    trace, row = ended(tmp_path, call, media_record=VIDEO)
    assert (row["loss_pct"], trace["lines"]["lost"]["summary"]) == (5, "1 of 20 (5.00%)")
    assert under_way(tmp_path, call).traces() == [trace]


@pytest.mark.parametrize("behind", ["server/id/sent.csv", "trial/received.csv"])
def test_a_log_that_is_behind_or_cut_mid_line_shows_no_loss(behind, tmp_path):
    call = under_way(tmp_path, make_call(50))
    lines = (tmp_path / behind).read_text().splitlines(keepends=True)
    (tmp_path / behind).write_text("".join(lines[:31]) + lines[31][:-4])
    [trace] = call.traces()
    assert trace["lines"]["lost"]["summary"] == "0 of 30 (0.00%)"
    assert set(trace["lines"]["delay"]["y"]) == {11.5}
    for so_far in (lines[0], lines[0][:5], ""):
        (tmp_path / behind).write_text(so_far)
        assert call.traces() == []
    (tmp_path / behind).unlink()
    assert call.traces() == []


def test_of_a_long_call_only_the_end_is_read_and_its_figures_hold(tmp_path):
    call = noisy_call(12_000, lost=[10, 11_000], start_ns=10**15)
    call.received = call.received[call.received["seq"] < 12_990]
    [trace] = under_way(tmp_path, call).traces()
    assert (tmp_path / "trial/received.csv").stat().st_size > 2 * TAIL_BYTES
    lost, _, drawn, _ = trace["lines"]["lost"]["summary"].split()
    assert (lost, len(trace["x"])) == ("1", MOST_POINTS)
    assert 1000 < int(drawn) < 4000
    assert trace["x"][-1] == pytest.approx(239.7, abs=0.2)

    call.client["packets_opened"] = len(call.received)
    [arm] = measure_experiment([ResultsFolder(tmp_path / "results").arm(call).path]).arms
    [stream] = arm.streams
    recent = stream.opened.seq >= 12_990 - int(drawn)
    for key, ms in (
        ("delay", stream.opened.delay_ms[recent]),
        ("jitter", stream.transit_changes_ms[recent[1:]]),
    ):
        assert trace["lines"][key]["summary"] == f"mean {ms.mean():.3f} ms"


def test_both_directions_are_drawn_and_one_stream_of_a_conference(tmp_path):
    def delays(call):
        return {each["direction"]: each["lines"]["delay"]["y"][0] for each in call.traces()}

    under_way(tmp_path, make_call(5))
    both = under_way(tmp_path, make_call(5, network_ms=30), TWO_WAY, "trial/up", "server/id/up")
    assert delays(both) == {"server to client": 11.5, "client to server": 31.5}
    logs = "trial/party-1/to-all", "trial/party-2/from-1"
    parties = under_way(tmp_path, make_call(5, network_ms=50), conference(3), *logs)
    assert delays(parties) == {"party 1 to party 2": 51.5}


def test_the_table_and_the_intervals_are_those_of_the_report(tmp_path):
    folder = ResultsFolder(tmp_path)
    folder.arm(*(noisy_call(20, seed, lost=[seed]) for seed in range(3)))
    folder.arm(*(noisy_call(20, seed + 3, seal_ms=2) for seed in range(3)), curve="P-384")
    progress, results = Progress(tmp_path, folder.manifest), load(tmp_path)

    [(label, arm)] = progress.figures(["P-256 audio"]).items()
    row = results.summary.set_index("arm").loc[label]
    keys = ("typical_delay_ms", "typical_added_delay_ms", "delay_mean_ms", "jitter_ms")
    assert [each["value"] for each in arm["figures"]] == [
        *(f"{row[key]:.3f} ms" for key in keys),
        "5.00%",
    ]

    differences, _ = progress.differences(folder.manifest.trials)
    rows = results.comparisons[results.comparisons["metric"].str.startswith("typical")]
    assert len(rows) == 3
    for ours, theirs in zip(differences, rows.itertuples(), strict=True):
        step = theirs.pairs, theirs.difference, theirs.ci_low, theirs.ci_high
        assert (ours["steps"], ours["verdict"]) == ([pytest.approx(step)], theirs.verdict)


def test_a_figure_across_two_clocks_carries_their_error(tmp_path):
    folder = ResultsFolder(tmp_path, two_clocks=True).arm(make_call(client_ahead_ns=10**9))
    [arm] = Progress(tmp_path, folder.manifest).figures(["P-256 audio"]).values()
    bounded = [each["heading"] for each in arm["figures"] if "clocks ± 10" in str(each["doubts"])]
    assert bounded == ["Typical delay", "Mean delay"]


def test_a_note_names_the_watched_folder_among_others(tmp_path):
    watched = ResultsFolder(tmp_path / "a", watch=True).arm(make_call(5))
    other = ResultsFolder(tmp_path / "b").arm(make_call(5))
    assert not [note for note in load(other.path).notes if "watch" in note]
    merged = measure_experiment([watched.path, other.path])
    assert len(merged.arms[0].trials) == 2
    assert any(f"of the calls in {watched.path}. " in note for note in merged.notes)
