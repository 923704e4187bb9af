"""The driver, with real processes."""

import re
from contextlib import ExitStack
from typing import get_args
from unittest.mock import Mock

import pytest
from product import ROOT, rows

from curvecall._common.errors import Failure, FailureCode
from curvecall._execution import testbed
from curvecall._execution.driver import TrialProcesses, read_client_record
from curvecall._execution.replays import LinkRequests
from curvecall._execution.requests import call_terms, client_order, server_request, store_offers
from curvecall._experiment.loading import Experiment
from curvecall._experiment.plan import make_plan
from curvecall._jvm.events import parse_event
from curvecall_analysis.format.topology import ONE_WAY


@pytest.mark.slow
def test_two_trials_run_at_once_on_one_testbed(tmp_path):
    experiment = Experiment(
        suite=["none", "padding"], media=["audio"], link=["delay 1ms"], duration=3, warmup=False
    )
    plan = make_plan(experiment, tmp_path)
    (link,) = plan.links.values()
    with testbed.local_testbed("relay", True) as bed, ExitStack() as collected:
        trials = []
        for protection, offer in store_offers(bed, "audio", plan.media["audio"]).items():
            trial = collected.enter_context(TrialProcesses(bed, tmp_path / protection.suite))
            trial.folder.mkdir()
            server = server_request(experiment, ONE_WAY, [offer], [link])
            trial.launch(server, client_order(experiment, ONE_WAY, bed, protection))
            trial.use_link(LinkRequests(bed, tmp_path).request(link, 1, 3, warmup=False))
            trial.await_ready()
            trials.append(trial)
        terms = call_terms(experiment, ONE_WAY, bed, "audio", link)
        for calls in [trial.start([trial.folder], terms) for trial in trials]:
            calls.wait(120)
    assert [read_client_record(trial.folder).packets_opened for trial in trials] == [150, 150]
    assert all((trial.folder / "link.json").exists() for trial in trials)
    first, second = (rows(trial.folder / "sent.csv") for trial in trials)
    assert (first[0]["wire_bytes"], second[0]["wire_bytes"]) == ("172", "317")
    assert max(int(each[0]["due_ns"]) for each in (first, second)) < min(
        int(each[-1]["due_ns"]) for each in (first, second)
    )


def test_a_server_that_fails_to_stop_does_not_hide_ctrl_c(tmp_path):
    agent = Mock()
    agent.start().await_ready.side_effect = KeyboardInterrupt
    agent.start().stop.side_effect = Failure("stopped before the call")
    processes = TrialProcesses(testbed.Testbed(agent), tmp_path)
    with pytest.raises(Failure) as raised, processes:
        processes.prepare(Mock())
    assert isinstance(raised.value.__context__, KeyboardInterrupt)


def test_a_link_that_cannot_start_is_not_blamed_on_the_server(tmp_path):
    server, link = Mock(), Mock()
    server.start().stop.side_effect = Failure("stopped before the call")
    link.start.side_effect = Failure("netem still shapes")
    processes = TrialProcesses(testbed.Testbed(server, link), tmp_path)
    processes.launch(Mock(), None)
    with pytest.raises(Failure, match="netem still shapes"):
        processes.use_link(Mock())


def test_java_has_the_same_failure_codes():
    (source,) = ROOT.glob("shared-io/src/main/**/Failed.java")
    codes = re.search(r"enum Code \{(.*?)\}", source.read_text(), re.DOTALL)[1]
    assert set(re.findall(r"\w+", codes.lower())) == set(get_args(FailureCode))


@pytest.mark.parametrize(
    "line",
    [
        '{"event": "listening"}',
        '{"event": "listening", "port": 1, "host": "x"}',
        '{"event": "failed", "code": "no answer", "message": ""}',
    ],
)
def test_an_event_that_is_not_as_declared_is_refused(line):
    with pytest.raises(ValueError, match="validation error"):
        parse_event(line)
