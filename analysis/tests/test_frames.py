"""What `load` has beyond the CSV files: each packet, and each row's arm."""

import numpy as np
import pandas as pd
import pytest
from synthetic_calls import make_call, only_at
from synthetic_commands import add_commands
from synthetic_results import VIDEO, ResultsFolder

from curvecall_analysis import load
from curvecall_analysis.format.sweep import SweepPoint

RELEASED = ["arm", "trial", "seq", "media_ms", "delay_ms", "added_delay_ms", "lateness_ms"]
RELEASED += ["seal_ms", "network_ms", "queue_ms", "open_ms", "plain_bytes", "sender", "receiver"]


def test_each_packet_that_was_sent_is_opened_or_lost(tmp_path):
    call = make_call(lost=[3, 7], network_ms=only_at(20, 200, otherwise=10))
    call.sent["wire_bytes"] += np.arange(50)
    call.also_receive(1007, "rejected", after_row=5)
    frames = load(ResultsFolder(tmp_path).arm(call).path)
    packets, lost = frames.packets, frames.lost
    assert list(packets)[: len(RELEASED)] == RELEASED
    assert lost[["seq", "media_ms", "wire_bytes", "fate"]].to_numpy().tolist() == [
        [1003, 60, 320, "lost"],
        [1007, 140, 324, "rejected"],
    ]
    assert len(packets) == 48
    assert not packets.seq.is_monotonic_increasing
    assert (packets.wire_bytes == 317 + packets.seq - 1000).all()
    assert packets.seq[packets.late].tolist() == [1020]
    assert packets.frame.isna().all()
    assert not load(tmp_path, playout_ms=300).packets.late.any()


def test_a_video_packet_has_its_frame_even_after_one_that_was_lost_whole(tmp_path):
    call = make_call(4, video_packets=2, lost=[2, 3, 7], first_timestamp=2**32 - 4000)
    frames = load(ResultsFolder(tmp_path).arm(call, media_record=VIDEO).path)
    assert frames.packets.frame.tolist() == [0, 0, 2, 2, 3]
    assert frames.lost.frame.tolist() == [1, 1, 3]


@pytest.mark.parametrize("name", ["summary", "streams", "comparisons", "trials", "packets", "lost"])
def test_every_frame_says_what_its_arm_is(tmp_path, name):
    folder, arms = ResultsFolder(tmp_path), {}
    for value in (1, 2):
        point = SweepPoint(name="rekey", value=value, unit="", varies="suite")
        for curve, suite in (("A", "srtp"), ("B", "ecies")):
            label = f"={curve}{value}"
            calls = (make_call(5, lost=[1]) for _ in "12")
            folder.arm(*calls, curve=curve, suite=suite, point=point, label=label)
            arms[label] = [curve, suite, "ideal", "rekey", value]
    frame = getattr(load(tmp_path), name)
    labels = frame["candidate" if name == "comparisons" else "arm"]
    found = frame[["curve", "suite", "link", "sweep", "sweep_value"]].to_numpy().tolist()
    assert found == [arms[label] for label in labels] != []


def test_a_run_without_a_packet_has_the_same_columns(tmp_path):
    full = load(ResultsFolder(tmp_path / "full").arm(make_call(lost=[1])).path)
    empty = load(ResultsFolder(tmp_path / "empty").arm().trial(None, "failed").path)
    assert list(empty.packets) == list(full.packets)
    assert list(empty.lost) == list(full.lost)
    assert full.lost.sweep_value[0] is pd.NA


def test_what_the_link_cannot_see_of_a_commands_packet_is_blank(tmp_path):
    frames = load(add_commands(ResultsFolder(tmp_path).arm(make_call()), repeats=1).path)
    ours, theirs = (frames.packets[frames.packets.suite == s] for s in ("ecies", "command"))
    unseen = ["delay_ms", "added_delay_ms", "seal_ms", "open_ms", "plain_bytes", "late"]
    assert theirs[unseen].isna().all(axis=None)
    assert ours[unseen].notna().all(axis=None)
    assert theirs.network_ms.tolist() == [10] * 19
    assert frames.lost[["seq", "wire_bytes"]].to_numpy().tolist() == [[3, 172]]
