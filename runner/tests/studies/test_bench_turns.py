"""`bench` on a host whose speed changes, which a stand-in for Java acts out."""

import json
import sys

import pytest
from product import in_process

from curvecall._common.errors import Failure
from curvecall._jvm.catalogue import catalogue
from curvecall._studies.bench import measure
from curvecall._studies.bench.cases import Case
from curvecall_analysis.format.manifest import HostLoad

# Each turn takes the host's next moment. From the 80th on, the host is three times as slow.
FORK = """
import json, os, sys
times = []
for _ in range(int(sys.argv[-3]) + int(sys.argv[-2])):
    print("waiting", flush=True)
    input()
    with open(sys.argv[1], "a") as moments:
        times.append(100 if moments.tell() < 80 else 300)
        moments.write(".")
print(json.dumps({"iterations_us": times[int(sys.argv[-3]):], "allocated_bytes": 0}))
"""
TWINS = [Case("multiply", curve, "tuned", None, None) for curve in ("EW256357", "P-256")]


@pytest.fixture
def forks_run(tmp_path, monkeypatch):
    def install(script):
        command = [sys.executable, "-c", script, str(tmp_path / "moments")]
        monkeypatch.setattr(measure, "java_command", lambda *_: command)

    return install


def test_a_slow_spell_falls_on_all_cases_alike(forks_run):
    forks_run(FORK)
    first, second = measure.measure(TWINS, {}, measure.QUICK)
    assert 100 < first.mean_us == second.mean_us < 300


def test_a_fork_that_is_killed_is_named_as_the_cause(forks_run):
    forks_run("import os; print('waiting', flush=True); input(); os.kill(os.getpid(), 9)")
    with pytest.raises(Failure, match=r"^Java was killed by signal 9"):
        measure.measure(TWINS, {}, measure.QUICK)


@pytest.mark.slow
@pytest.mark.parametrize(("others_ms", "busy"), [(0, False), (10**6, True)])
def test_a_busy_host_is_marked(tmp_path, forks_run, monkeypatch, others_ms, busy):
    def load_during(work):
        work()
        return HostLoad(wall_ms=10**6, cpu_ms=others_ms, unpinned_cores=2)

    forks_run(FORK)
    monkeypatch.setattr(measure, "load_during", load_during)
    flags = ("--quick", "--op", "multiply", "--engine", "tuned", "--no-peers")
    done = in_process("bench", *flags, "--out", tmp_path / "out")
    rows = json.loads((tmp_path / "out" / "bench.json").read_text())
    assert [row["busy_host"] for row in rows] == [busy, busy]
    assert done.stdout.count("(busy host)") == 2 * busy
    assert ("kept this host busy" in done.stderr) is busy


def test_rivals_share_a_heat_and_no_heat_is_too_large():
    engines = [engine.name for engine in catalogue().engines][:5]
    cases = [
        Case(op, f"curve {number}", engine, None, None)
        for op, curves in (("add", 2), ("double", 2), ("multiply", 8))
        for number in range(curves)
        for engine in engines
    ]
    heats = measure.heats_of(cases)
    assert sorted(map(str, (case for heat in heats for case in heat))) == sorted(map(str, cases))
    assert max(map(len, heats)) <= 16
    for op in ("add", "double"):
        assert sum(any(case.op == op for case in heat) for heat in heats) == 1
