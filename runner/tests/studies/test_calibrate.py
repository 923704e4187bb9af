import json
import os
import signal
from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest
from product import children, in_process

from curvecall._common.errors import Failure
from curvecall._execution.testbed import local_testbed
from curvecall._jvm.events import Sent
from curvecall._jvm.orders import ProbeOrder, ProbeTrain
from curvecall._studies.calibrate import checks
from curvecall._studies.calibrate.checks import DELAY, LOSS, read, read_rate
from curvecall._studies.calibrate.probing import probers
from curvecall._studies.calibrate.trains import Train, delay_train, rate_train
from curvecall_netem import Profile
from curvecall_netem.reference_model import simulate


def parse_netem(text):
    return Profile(netem=text).link().down


def through(actual, train):
    sent_ms = np.arange(train.pps * train.seconds) * 1000 / train.pps
    return simulate(parse_netem(actual), sent_ms, train.bytes, np.random.default_rng(5))


@cache
def readings(asked, actual):
    train = Train(1000, 10, 83)
    return {
        r.quantity: r for r in read(DELAY + LOSS, parse_netem(asked), train, through(actual, train))
    }


@pytest.mark.slow
@pytest.mark.parametrize(
    ("link", "quantity", "value"),
    [
        ("delay 40ms 6ms", "delay", 40),
        ("delay 40ms 6ms", "spread", 6),
        ("delay 40ms 2ms distribution normal", "spread", 2 * 1.349),
        ("delay 40ms rate 2mbit", "delay", 40.5),  # 125 bytes on the wire
        ("loss gemodel 2% 25%", "loss", 100 * 2 / 27),
        ("loss gemodel 2% 25%", "burst length", 4),
        ("duplicate 3%", "duplication", 3),
        ("corrupt 10%", "loss", 10 * 119 / 125),
    ],
)
def test_what_is_asked_follows_from_the_words(link, quantity, value):
    found = readings(link, link)
    assert found[quantity].asked == pytest.approx(value, rel=0.02)
    assert all(reading.ok for reading in found.values())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("asked", "actual", "quantity"),
    [
        ("delay 40ms", "delay 40.4ms", "delay"),
        ("delay 40ms 5ms", "delay 40ms 6ms", "spread"),
        ("loss 2%", "loss 3%", "loss"),
        ("loss gemodel 2% 25%", "loss 7.4%", "burst length"),
        ("delay 9ms 2ms rate 1gbit", "delay 9ms 2ms", "reordering"),
        ("duplicate 1%", "delay 0", "duplication"),
        ("delay 1ms", "loss 100%", "delay"),
    ],
)
def test_a_link_that_is_not_what_was_asked_is_caught(monkeypatch, asked, actual, quantity):
    monkeypatch.setattr(checks, "_SIMULATIONS", 25)  # enough for errors as large as these
    assert not readings(asked, actual)[quantity].ok


@pytest.mark.parametrize(("actual", "ok"), [("rate 1mbit", True), ("rate 950kbit", False)])
def test_rate(actual, ok):
    shape = parse_netem("rate 1mbit")
    train = rate_train(shape)
    assert read_rate(shape, train, through(actual, train)).ok is ok


def test_probes_never_overload_the_link_whose_delay_they_measure():
    assert delay_train(parse_netem("rate 100kbit"), 10_000, 1).pps * 214 * 8 == pytest.approx(
        50_000
    )


@pytest.mark.slow
def test_the_relay_does_all_that_a_profile_can_say(tmp_path):
    links = [
        "delay 30ms 8ms distribution paretonormal loss gemodel 3% 30% "
        "duplicate 4% corrupt 3% reorder 10% gap 3",
        "3g",
    ]
    flags = ("--shaper", "relay", "--duration", 2, "--seed", 1, "--json", "--out", tmp_path)
    done = in_process("link", "calibrate", *links, *flags, status=None)
    rows = json.loads(done.stdout)
    assert done.returncode == (0 if all(row["ok"] for row in rows) else 1)
    assert {row["direction"] for row in rows if row["link"] == "3g"} == {"down", "up"}
    assert {row["quantity"] for row in rows} == {
        "delay",
        "spread",
        "loss",
        "burst length",
        "reordering",
        "duplication",
        "rate",
    }
    for row in rows:
        # Wider than the command's own tolerance, for a busy host.
        busy = {"ms": 5, "kbit/s": 0.1 * row["asked"], "%": 2, "packets": 0.5}[row["unit"]]
        assert row["measured"] > row["asked"] - row["tolerance"] - busy, row
        if row["quantity"] != "spread":  # to which the host's stalls add without a limit
            assert row["measured"] < row["asked"] + row["tolerance"] + busy, row
    assert (tmp_path / "plots" / "calibration.png").stat().st_size > 10_000


def test_link_list_shows_built_in_profiles_and_ones_own(tmp_path):
    file = tmp_path / "own.toml"
    file.write_text('[links.train]\ndown = "delay 80ms"')
    listed = json.loads(in_process("link", "list", "--json", "--experiment", file).stdout)
    assert [entry["name"] for entry in listed] == [
        "ideal",
        "lan",
        "wifi",
        "wifi-busy",
        "lte",
        "3g",
        "intercontinental",
        "satellite",
        "congested",
        "train",
    ]
    assert (listed[-1]["down"], listed[-1]["up"]) == ("delay 80ms", "")


def overflow_the_relay_from_the_client(ends):
    with ends.through(Profile(netem="delay 1ms").link(), seed=1):
        own = children(SimpleNamespace(pid=os.getpid()))
        (relay,) = [pid for pid, command in own.items() if command.endswith("netem.jar")]
        os.kill(relay, signal.SIGSTOP)
        try:
            ends.client.send(ProbeOrder(send=ProbeTrain(count=400, gap_ns=1000, bytes=60_000)))
            ends.client.expect(Sent)
        finally:
            os.kill(relay, signal.SIGCONT)


@pytest.mark.slow
def test_probes_that_the_relay_drops_on_the_way_up_are_not_the_links_loss():
    with (
        local_testbed("relay", True) as testbed,
        probers(testbed) as ends,
        pytest.raises(Failure, match="the relay could not keep up"),
    ):
        overflow_the_relay_from_the_client(ends)
