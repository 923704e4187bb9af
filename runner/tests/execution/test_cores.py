"""Which cores a run counts, measures and takes, on hosts made of fake /proc and /sys trees."""

import os
import sys
from contextlib import ExitStack, closing
from types import SimpleNamespace

import pytest

from curvecall._execution.agents import core as core_agent
from curvecall._execution.agents.host import this_host
from curvecall._execution.quiet import QuietHost
from curvecall._host import cores, kernel, load, quota

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has these files")

CALL_S = 10


class FakeHost:
    def __init__(self, root, monkeypatch):
        self.root, self.allowed, self.busy_s, self.now_s = root, {0, 1}, {}, 0
        self.while_sampling = {}
        this_host()  # which is cached, so it must see the real host first
        monkeypatch.setattr(kernel, "PROC", root / "proc")
        monkeypatch.setattr(kernel, "CPUS", root / "cpu")
        monkeypatch.setattr(os, "sched_getaffinity", lambda _: self.allowed)
        monkeypatch.setattr(os, "sched_setaffinity", lambda *_: None)
        monkeypatch.setattr(core_agent, "obstacle_to_idle_priority", lambda: None)
        clock = SimpleNamespace(
            monotonic=lambda: self.now_s, sleep=lambda s: self.work(s, self.while_sampling)
        )
        for module in (cores, load):
            monkeypatch.setattr(module, "time", clock)

    def write(self, name, text):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(text + "\n")

    def has(self, siblings, allowed=None):
        """`siblings` has each core's list, as the kernel spells it."""
        for core, listed in enumerate(siblings):
            self.write(f"cpu/cpu{core}/topology/thread_siblings_list", str(listed))
        self.busy_s = dict.fromkeys(range(len(siblings)), 100)
        self.allowed = set(allowed or self.busy_s)
        self.work(0, {})

    def in_group(self, files, mount="cgroup2 none rw", group="0::/"):
        self.write("proc/self/mountinfo", f"30 20 0:26 / {self.root}/groups rw shared:4 - {mount}")
        self.write("proc/self/cgroup", group)
        for name, text in files.items():
            self.write(f"groups/{name}", text)

    def work(self, seconds, shares):
        """Lets time pass, in which each of some cores is busy for its share."""
        self.now_s += seconds
        for core, share in shares.items():
            self.busy_s[core] += share * seconds
        ticks = {core: round(s * os.sysconf("SC_CLK_TCK")) for core, s in self.busy_s.items()}
        rows = {"": sum(ticks.values())} | ticks
        self.write("proc/stat", "\n".join(f"cpu{c} {n} 0 0 7 0 0 0 0 0 0" for c, n in rows.items()))

    def load(self, shares, pinned=()):
        return load.load_during(lambda: self.work(CALL_S, shares), pinned)


@pytest.fixture
def host(tmp_path, monkeypatch):
    return FakeHost(tmp_path, monkeypatch)


def quiet_host():
    server, choice = SimpleNamespace(host=this_host), SimpleNamespace(shaper="relay")
    testbed = SimpleNamespace(remote_cores={}, server=server, choice=choice)
    return closing(QuietHost(testbed, awake=True))


@pytest.mark.parametrize(
    ("mount", "group", "files", "limit"),
    [
        (
            "cgroup2 none rw",
            "0::/a/b",
            {"a/cpu.max": "150000 100000", "a/b/cpu.max": "max 100000"},
            1.5,
        ),
        ("cgroup2 none rw", "0::/", {"cpu.max": "max 100000"}, None),
        (
            "cgroup none rw,cpu,cpuacct",
            "4:cpu,cpuacct:/",
            {"cpu.cfs_quota_us": "50000", "cpu.cfs_period_us": "100000"},
            0.5,
        ),
        (
            "cgroup none rw,cpu",
            "4:cpu:/",
            {"cpu.cfs_quota_us": "-1", "cpu.cfs_period_us": "100000"},
            None,
        ),
    ],
)
def test_nothing_spins_under_a_quota(mount, group, files, limit, host):
    host.in_group(files, mount, group)
    assert quota.quota_in_cores() == limit
    assert bool(cores.obstacle_to_spinning()) == bool(limit)


@pytest.mark.parametrize(
    ("allowed", "limit", "count"),
    [([1], "max", 1), (range(64), "max", 64), (range(64), 150_000, 2), ([2, 3], 800_000, 2)],
)
def test_a_host_has_the_cores_that_the_run_may_use(allowed, limit, count, host):
    host.has(range(64), allowed)
    host.in_group({"cpu.max": f"{limit} 100000"})
    assert this_host.__wrapped__().cores == count


@pytest.mark.parametrize(
    ("allowed", "pinned", "shares", "others", "busy"),
    [
        (None, [62, 63], dict.fromkeys(range(64), 0.01), 0.04, False),
        (None, [62, 63], dict.fromkeys(range(30), 1), 0, False),
        (None, [62, 63], {63: 0.6}, 0.6, True),
        (None, [62, 63], {31: 1}, 1, True),  # a sibling
        (None, [], dict.fromkeys(range(64), 0.01), 0.64, False),
        (None, [], dict.fromkeys(range(20), 1), 20, True),
        ([1], [], {0: 1, 33: 1}, 0, False),
        ([1], [], {1: 0.6}, 0.6, True),
    ],
)
def test_only_load_that_can_be_in_a_calls_way_makes_a_host_busy(
    allowed, pinned, shares, others, busy, host
):
    host.has([f"{n % 32},{n % 32 + 32}" for n in range(64)], allowed)
    measured = host.load(shares, pinned)
    assert (measured.others_cores(0), measured.is_busy(0)) == (pytest.approx(others), busy)


def test_the_calls_own_work_is_no_load(host):
    host.has([0, 1])
    assert not host.load({0: 1, 1: 0.2}, [0, 1]).is_busy(call_ms=1000 * CALL_S)


def test_a_system_that_tells_no_load_has_none(host):
    assert load.load_during(lambda: None) is None


@pytest.mark.parametrize(
    ("counter", "per_ms"), [("throttled_usec", 1000), ("throttled_time", 10**6)]
)
def test_the_time_that_a_quota_took_from_a_call_is_recorded(counter, per_ms, host):
    def throttled(ms):
        host.write("groups/cpu.stat", f"nr_throttled 3\n{counter} {ms * per_ms}")

    host.has([0, 1])
    host.in_group({"cpu.max": "50000 100000"})
    throttled(100)
    assert load.load_during(lambda: throttled(350)).throttled_ms == 250


@pytest.mark.parametrize(
    ("siblings", "busy", "physical"),
    [
        (["0,2", "1,3"] * 2, [], 2),
        (["0-1", "0-1", "2-3", "2-3"], [0, 1], 2),
        (["0-3"] * 4 + ["4-7"] * 4, [], 2),
        (["0,4", "1,5", "2,6", "3,7"] * 2, [0, 4, 1, 5], 3),
    ],
    ids=["two cores", "one of two is busy", "four threads each", "two of four are busy"],
)
def test_no_timed_thread_or_spinner_gets_the_sibling_of_another(siblings, busy, physical, host):
    host.has(siblings)
    host.while_sampling = dict.fromkeys(busy, 1)
    with quiet_host() as quiet:
        taken = quiet.record.cores
        assert quiet.cores_here == set(taken.values())
    assert taken.keys() == {"client", "server", "relay"}
    assert len({siblings[core] for core in taken.values()}) == len(set(taken.values())) == physical
    assert len(quiet.record.awake) == physical


def test_ends_that_must_be_siblings_are_pinned_but_nothing_spins(host):
    host.has(["0-1", "0-1"])
    with quiet_host() as quiet:
        assert {quiet.record.cores["client"], quiet.record.cores["server"]} == {0, 1}
        assert quiet.record.awake == []
        assert "hyper-threads of one core" in quiet.record.what_was_lost


def test_a_second_run_keeps_off_the_siblings_of_the_first(host):
    siblings = ["0-1", "0-1", "2-3", "2-3"]
    host.has(siblings)
    with ExitStack() as claims:
        first, second = (cores.claim_core([], claims) for _ in range(2))
    assert siblings[first] != siblings[second]


def test_an_idle_core_goes_before_a_busy_one_and_its_sibling(host):
    host.has(["0-1", "0-1", "2-3", "2-3"])
    host.while_sampling = {3: 1}
    with ExitStack() as claims:
        assert cores.claim_core([], claims) in {0, 1}
