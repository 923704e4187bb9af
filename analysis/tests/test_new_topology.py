"""A shape of call that the analysis has never heard of: one speaker, and three listeners."""

import pytest
from reading import Page
from synthetic_results import RELAY, ResultsFolder
from synthetic_topologies import add_conference

from curvecall_analysis import load
from curvecall_analysis._metrics.formulas.emodel import mos, rating
from curvecall_analysis.analyze import analyze
from curvecall_analysis.format import topology
from curvecall_analysis.progress import Progress

BROADCAST = topology.Topology("broadcast", speakers=(1,), listeners=(2, 3, 4))
COPY_KBPS = 317 * 8 * 50 / 1000


@pytest.fixture(autouse=True)
def _every_call_is_a_broadcast(monkeypatch):
    monkeypatch.setattr(topology, "topology_of", lambda _: BROADCAST)


@pytest.mark.parametrize(("once", "copies"), [(False, 3), (True, 1)])
def test_its_streams_and_rates_are_measured(once, copies, tmp_path):
    add_conference(ResultsFolder(tmp_path), once=once, lost={(1, 3): range(5)})
    frames = load(tmp_path)
    assert frames.streams[["sender", "receiver", "loss_pct"]].to_numpy().tolist() == [
        ["party 1", "party 2", 0],
        ["party 1", "party 3", 10],
        ["party 1", "party 4", 0],
    ]
    assert frames.streams["mos"][0] == pytest.approx(mos(rating(20 + 21.5 + 60)), abs=1e-6)
    [row] = frames.summary.itertuples()
    assert (row.call, row.parties, row.worst_stream) == ("broadcast", 4, "party 1 to party 4")
    assert (row.uplink_kbps, row.downlink_kbps) == pytest.approx((copies * COPY_KBPS, COPY_KBPS))
    assert (row.party_cpu_pct, row.handshakes) == (10, 4)


def test_the_report_and_the_live_page_say_only_what_is_true_of_it(tmp_path):
    folder = add_conference(ResultsFolder(tmp_path))
    folder.manifest.links["wifi"] = RELAY.model_copy(update={"rate_bps": 300_000})
    found = analyze([folder.save().path], tmp_path, plots=None)
    assert "one way to encrypt a broadcast of 4" in found.answer.subject
    assert "sends each listener a copy of 144 kbit/s" in " ".join(found.verdicts)
    assert {"worst stream\nms", "up\nkbit/s"} <= found.table.figures.keys()
    text = Page(found.report).text
    assert "We measured RTP broadcasts of 4 parties" in text
    assert "Only party 1 spoke" in text
    for untrue in ("Every party spoke", "round trip", "overfilled", "conference"):
        assert untrue not in text
    [trace] = Progress(tmp_path, folder.manifest).traces(folder.manifest.trials[0])
    assert trace["direction"] == "party 1 to party 2"
