"""The live page's server and feed, with no real call."""

import socket
import threading
from http.client import HTTPConnection

import pytest
from live_page import shown
from product import refusal
from synthetic_calls import make_call
from synthetic_results import ResultsFolder

from curvecall._common.errors import Failure
from curvecall._dashboard import dashboard, listening
from curvecall._dashboard.dashboard import Dashboard
from curvecall._dashboard.feed import Feed
from curvecall._dashboard.server import PageServer
from curvecall._jvm.orders import MediaFormat
from curvecall_analysis.format.topology import ONE_WAY, conference
from curvecall_analysis.progress import Progress

PCMU = MediaFormat(codec="PCMU", clock_rate=8000, channels=1, ticks_per_unit=160, ticks=8000)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    manifest = ResultsFolder(tmp_path_factory.mktemp("run")).manifest
    with listening.listen(Feed(), manifest, 0) as server, server.serving():
        yield server


def ask(server, path, method="GET", **headers):
    connection = HTTPConnection("127.0.0.1", server.port)
    connection.request(method, path, headers=headers)
    return connection.getresponse()


def two_arms(path, repeats):
    folder = ResultsFolder(path)
    for curve, step_ms in (("P-256", 0), ("P-384", 0.1)):
        folder.arm(*(make_call(5, seal_ms=1 + step_ms * n) for n in range(repeats)), curve=curve)
    feed = Feed()
    return folder, feed, Dashboard(feed, path, folder.manifest, Progress(path, folder.manifest))


def test_the_page_is_on_loopback_and_may_load_nothing_from_elsewhere(server):
    assert server.socket.getsockname()[0] == "127.0.0.1"
    with ask(server, "/", Host="localhost:8000") as page:
        assert b"<title>curvecall" in page.read()
        assert page.headers["Content-Security-Policy"].startswith("default-src 'none';")


@pytest.mark.parametrize(
    ("request_", "status"),
    [
        ({"path": "/manifest.json"}, 404),
        ({"path": "/../server.py"}, 404),
        ({"path": "/", "method": "POST"}, 501),
        ({"path": "/events", "Host": "example.test"}, 403),
        ({"path": "/", "Host": "127.0.0.1.example.test"}, 403),
    ],
)
def test_all_else_is_refused_in_silence(request_, status, server, capsys):
    with ask(server, **request_) as answer:
        assert answer.status == status
    assert not capsys.readouterr().err


def test_a_browser_gets_the_last_word_and_no_thread_is_left(capsys):
    before, feed = set(threading.enumerate()), Feed()
    server = PageServer("127.0.0.1", 0, feed)
    with server, server.serving():
        events = ask(server, "/events")
        assert events.readline() == b"data: []\n"
        feed.publish({("run", ""): "ended"})
    with events:
        assert b'data: [["run","","ended"]]\n' in events.readlines()
    assert set(threading.enumerate()) <= before
    assert not capsys.readouterr().err


def test_a_taken_port_gets_a_line_and_another_port(capsys, tmp_path):
    manifest = ResultsFolder(tmp_path).manifest
    with socket.create_server(("127.0.0.1", 0)) as other:
        taken = other.getsockname()[1]
        with listening.listen(Feed(), manifest, taken) as server:
            assert manifest.watch_port == server.port != taken
    warning, address = capsys.readouterr().err.splitlines()
    assert f"cannot have port {taken} (Address already in use)" in warning
    assert address == f"Live page: http://127.0.0.1:{server.port}/"


def test_a_port_that_cannot_exist_is_refused():
    assert "--watch-port should be less than" in refusal("run", "--watch", "--watch-port", 70000)


@pytest.mark.parametrize(
    ("port", "words"), [("", "docker compose port client 7358"), ("8000", "//127.0.0.1:8000/")]
)
def test_in_compose_the_line_leads_to_the_hosts_port(port, words, monkeypatch, capsys, tmp_path):
    manifest = ResultsFolder(tmp_path).manifest.model_copy(update={"in_compose": True})
    monkeypatch.setattr(listening, "PageServer", lambda host, port, feed: port)
    monkeypatch.setenv("WATCH", "true")
    monkeypatch.setenv("WATCH_PORT", port)
    assert listening.listen(Feed(), manifest, 0) == 7358
    assert ("WATCH_PORT=8000" in manifest.resume_command(tmp_path)) == bool(port)
    assert words in capsys.readouterr().err


def test_logs_are_read_only_for_a_browser_and_never_replace_an_ended_call():
    feed, reads = Feed(), []

    def read_while_the_call_ends():
        reads.append(1)
        feed.publish({("traces", "arm"): "whole"})
        return {("traces", "arm"): "partial"}

    feed.publish({}, read_while_the_call_ends)
    assert not reads
    assert (shown(feed), reads) == ({("traces", "arm"): "whole"}, [1])


def test_a_resumed_run_shows_its_earlier_intervals_and_their_count_is_bounded(
    tmp_path, monkeypatch
):
    def repeats_drawn():
        return [step[0] for step in shown(feed)["differences", ""][0]["steps"]]

    monkeypatch.setattr(dashboard, "MOST_STEPS", 4)
    folder, feed, page = two_arms(tmp_path, 5)
    last = [trial for trial in folder.manifest.trials if trial.repeat == 4]
    for trial in last:
        trial.state = "pending"
    with page.showing_the_run():
        assert repeats_drawn() == [1, 2, 3, 4]
        assert shown(feed)["figures", "P-384 audio"]["trials"] == 4
        for trial in last:
            trial.state = "done"
        page.calls_ended(last)
        page.repeat_ended()
        assert repeats_drawn() == [1, 3, 5]
        assert shown(feed)["figures", "P-384 audio"]["trials"] == 5


def test_a_call_whose_server_is_out_of_reach_is_said_to_be_unseen(tmp_path):
    folder, feed, page = two_arms(tmp_path, 1)
    for topology, state in ((ONE_WAY, "calling unseen"), (conference(3), "calling")):
        page.call_begins(folder.manifest.trials[0], topology, PCMU, server_calls=None)
        assert shown(feed)["run", ""]["state"] == state


@pytest.mark.parametrize(
    ("error", "state"), [(KeyboardInterrupt(), "interrupted"), (Failure("full"), "stopped")]
)
def test_the_page_learns_how_the_run_stopped(error, state, tmp_path):
    _, feed, page = two_arms(tmp_path, 1)
    with pytest.raises(type(error)), page.showing_the_run():
        raise error
    assert shown(feed)["run", ""]["state"] == state
