"""Where a trial's streams are: by its index, in an older folder, and in two halves."""

import json

import pytest
from synthetic_calls import make_call
from synthetic_results import ResultsFolder, rows_of
from synthetic_topologies import conference, two_way, write_stream

from curvecall_analysis import load
from curvecall_analysis._read.index import read_index
from curvecall_analysis.format import topology


def write_index(trial, *streams):
    keys = "sender", "receiver", "sender_summary", "receiver_summary"
    listed = [dict(zip(keys, each, strict=True)) for each in streams]
    (trial / "streams.json").write_text(json.dumps({"streams": listed}))


DOWN = 0, 1, "server.json", "client.json"
UP = 1, 0, "up/sender.json", "up/receiver.json"


def test_the_index_says_where_the_logs_are_in_any_order(tmp_path):
    folder, trial = two_way(tmp_path, lost=[[7]]), tmp_path / "trials/001"
    without = rows_of(folder)
    (trial / "up").rename(trial / "elsewhere")
    write_index(trial, (1, 0, "elsewhere/sender.json", "elsewhere/receiver.json"), DOWN)
    assert rows_of(folder) == without


@pytest.mark.parametrize(("once", "spoken"), [(True, "to-all"), (False, "to-3")])
def test_an_older_folder_gets_the_index_that_it_lacks(once, spoken, tmp_path):
    conference(tmp_path, 3, once=once)
    trial = tmp_path / "trials/001"
    stream = read_index(topology.conference(3), trial, trial).streams[1]
    assert (stream.route, stream.sender, stream.receiver) == ((1, 3), "party 1", "party 3")
    assert stream.sender_summary == trial / f"party-1/{spoken}/sender.json"
    assert stream.receiver_summary == trial / "party-3/from-1/receiver.json"


@pytest.mark.parametrize(
    ("streams", "reason"),
    [
        ([DOWN], "streams.json and manifest.json describe different calls"),
        ([DOWN, UP, UP], "streams.json and manifest.json describe different calls"),
        ([DOWN, (1, 0, "../002/sender.json", "up/receiver.json")], "streams.json is damaged"),
        ([DOWN, (1, 0, "gone/sender.json", "up/receiver.json")], "client to server, cannot read"),
    ],
)
def test_a_wrong_index_leaves_its_trial_out(streams, reason, tmp_path):
    two_way(tmp_path)
    write_index(tmp_path / "trials/001", *streams)
    frames = load(tmp_path)
    assert frames.summary["trials_failed"].tolist() == [1]
    assert reason in frames.notes[0]


@pytest.mark.parametrize("is_indexed", [False, True])
@pytest.mark.parametrize("ahead_ns", [0, 10**15])
def test_each_half_of_a_two_way_call_has_its_own_ends_logs(is_indexed, ahead_ns, tmp_path):
    down = make_call(network_ms=20, client_ahead_ns=ahead_ns, probe_ms=(40, 40))
    up = make_call(network_ms=60, start_ns=ahead_ns, client_ahead_ns=-ahead_ns, lost=[7])
    served, called = (
        ResultsFolder(tmp_path / end, end, two_clocks=bool(ahead_ns), two_way=True).arm(down).path
        for end in ("serve", "call")
    )
    write_stream(up, called / "trials/001/up", served / "trials/001/up", down.client["call_id"])
    if is_indexed:
        write_index(called / "trials/001", DOWN, UP)
    streams = load(served, called).streams
    assert streams["delay_mean_ms"].tolist() == pytest.approx([21.5, 61.5], abs=0.05)
    assert streams["loss_pct"].tolist() == [0, 2]
