"""A process's first call must not time the loading of the code that sets a call up."""

import csv
import re

import pytest
from product import run

pytestmark = pytest.mark.optimised

_LOADED = re.compile(r"\[(\d+)ns\] (curvecall\.(?:client|server|rtp\.control|rtp\.keying)\.\w+) ")


@pytest.mark.slow
@pytest.mark.parametrize("kind", [(), ("--parties", 3)], ids=["one-way", "conference"])
def test_neither_end_loads_its_code_during_a_timed_handshake(tmp_path, monkeypatch, kind):
    # Java stamps this log by the clock that the calls' logs use.
    monkeypatch.setenv("_JAVA_OPTIONS", f"-Xlog:class+load:{tmp_path}/%p.classes:timenanos")
    brief = ("--media", "audio", "--link", "ideal", "--repeats", 1, "--duration", 0.2)
    results = run(tmp_path, *brief, "--suite", "ecies", "--curve", "P-256", "--warmup", *kind)

    loads = [
        load for log in tmp_path.glob("*.classes") for load in _LOADED.findall(log.read_text())
    ]
    handshakes = [
        row
        for log in results.folder.rglob("setups.csv")
        for row in csv.DictReader(log.read_text().splitlines())
    ]
    assert loads
    # A party that has its keys goes on to load the code for its media.
    timed = range(
        *(min(int(row[at]) for row in handshakes) for at in ("handshake_ns", "client_keys_ns"))
    )
    assert [name for at_ns, name in loads if int(at_ns) in timed] == []
