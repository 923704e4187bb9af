"""What tc is told, and when calls on netem count as seeded, on a kernel that is only modelled."""

import json
import random
from dataclasses import dataclass, field

import pytest

from curvecall_analysis.format.records import ShaperRecord
from curvecall_netem import LinkError, Network, Profile, shaping

MEDIA, PROBE = 0x80, 8  # their first bytes


@dataclass
class Netem:
    words: tuple[str, ...]
    draws: random.Random = field(default_factory=random.Random)
    options: dict = field(default_factory=dict)
    packets: int = 0
    drops: int = 0


class Kernel(Network):
    """As in Linux, a netem has one generator for all the packets that its filter gives it."""

    def __init__(self, *, tc_knows_seeds=True, has_seeds=True):
        self.tc_knows_seeds, self.has_seeds = tc_knows_seeds, has_seeds
        self.netems, self.filters = {}, []

    def device_toward(self, address):
        return address

    def run(self, *command):
        def after(word):
            return command[command.index(word) + 1]

        device = after("dev")
        if "-json" in command:
            return json.dumps(self._listing(device))
        if "seed" in command and not self.tc_knows_seeds:
            raise LinkError('tc: What is "seed"?')
        if "filter" in command:
            self.filters.append((device, "0xc0" in command, after("flowid")))
        elif "netem" in command:
            self._set_netem(device, after("parent"), command)
            if "seed" in command and self.has_seeds:
                netem = self.netems[device, after("parent")]
                netem.options["seed"] = int(after("seed"))
                netem.draws.seed(after("seed"))
        return ""

    def _set_netem(self, device, band, words):
        if "duplicate" in words and any(d == device and b != band for d, b in self.netems):
            raise LinkError("tc: cannot mix duplicating netems with other netems in tree")
        self.netems[device, band] = Netem(words)

    def _listing(self, device):
        return [
            {
                "handle": netem.words[netem.words.index("handle") + 1],
                "options": netem.options,
                "packets": netem.packets,
                "drops": netem.drops,
                "qlen": 0,
            }
            for (own, _), netem in self.netems.items()
            if own == device
        ]

    def netem_for(self, device, first_byte):
        own = (each[1:] for each in self.filters if each[0] == device)
        band = next(band for only_rtp, band in own if first_byte == MEDIA or not only_rtp)
        return self.netems[device, band]

    def send(self, device, first_byte):
        """Returns the draw that decides the packet's fate."""
        netem = self.netem_for(device, first_byte)
        netem.packets += 1
        return netem.draws.random()


def shaped(kernel, options, seed=1, **more):
    return shaping(kernel, Profile(netem=options).link(), "client", "server", seed, **more)


def call(options, probe_every, seed=1, **system):
    """The media's draws, and the counts."""
    kernel, draws = Kernel(**system), []
    with shaped(kernel, options, seed) as read_counts:
        for n in range(60):
            if n % probe_every == 0:
                kernel.send("client", PROBE)
            draws.append(kernel.send("client", MEDIA))
        return draws, read_counts()


def test_one_seed_gives_the_nth_media_packet_one_draw_whenever_probes_come():
    link = "delay 50ms 10ms loss 2%"
    (first, counts), (second, _) = call(link, 12), call(link, 5)
    assert first == second != call(link, 12, seed=2)[0]
    assert (counts["seeded"], counts["down"]["packets"]) == (True, 65)


@pytest.mark.parametrize(
    ("options", "system"),
    [
        ("delay 50ms 10ms", {"tc_knows_seeds": False}),
        ("delay 50ms 10ms", {"has_seeds": False}),
        ("delay 50ms 10ms duplicate 1%", {}),
    ],
)
def test_calls_that_meet_other_draws_are_not_called_seeded(options, system):
    (first, counts), (second, _) = (call(options, every, **system) for every in (12, 5))
    assert first != second
    assert not counts["seeded"]


def test_an_older_folders_netem_was_not_seeded_whatever_it_says():
    record = {"shaper": "netem", **call("delay 50ms 10ms", 12)[1]}
    assert ShaperRecord.model_validate_json(json.dumps(record)).seeded
    del record["media_apart"]
    assert not ShaperRecord.model_validate_json(json.dumps(record)).seeded


def test_a_link_that_draws_nothing_is_the_same_for_all_without_a_seed():
    assert call("delay 50ms", 12, has_seeds=False)[1]["seeded"]


def test_a_queue_that_was_or_may_have_been_full_has_shifted_the_draws():
    assert not call("delay 50ms 10ms loss 1% limit 40", 12)[1]["seeded"]
    kernel = Kernel()
    with shaped(kernel, "delay 50ms 10ms limit 40") as read_counts:
        assert read_counts()["seeded"]
        kernel.netem_for("client", MEDIA).drops = 1
        assert not read_counts()["seeded"]


@pytest.mark.parametrize(("rate", "overtakes"), [("rate 100kbit", False), ("", True)])
def test_the_clients_last_message_never_overtakes_a_queue_of_its_media(rate, overtakes):
    kernel = Kernel()
    with shaped(kernel, f"delay 50ms 10ms {rate}", two_way=True) as read_counts:
        apart = kernel.netem_for("server", MEDIA) is not kernel.netem_for("server", PROBE)
        assert (apart, read_counts()["seeded"]) == (overtakes, overtakes)


def test_media_starts_in_a_burst_as_often_as_the_link_is_in_one():
    def starts_in_a_burst(seed):
        kernel = Kernel()
        with shaped(kernel, "loss gemodel 1% 3%", seed):
            words = kernel.netem_for("client", MEDIA).words
        return words[words.index("gemodel") + 4] == "100%"  # the loss in its first state

    assert sum(map(starts_in_a_burst, range(400))) / 400 == pytest.approx(0.25, abs=0.06)
