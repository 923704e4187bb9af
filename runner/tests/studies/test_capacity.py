import json

import pytest
from product import Results, curvecall, quickest, start, wait_for
from synthetic_calls import make_call, only_at

from curvecall._studies.capacity.search import Capacity, Round, search
from curvecall_analysis.concurrent_calls import measure_concurrent_calls

pytestmark = pytest.mark.optimised


@pytest.mark.parametrize("truth", [0, 1, 24, 25, 137, 499, 500])
def test_the_search_ends_within_a_twentieth_under_the_truth(truth):
    found = search(lambda n: Round(n, 9.9 if n <= truth else 10.0), 500)
    assert 0.95 * truth <= found.calls <= truth
    assert len(found.rounds) < 20


@pytest.mark.parametrize(
    ("rounds", "calls", "stalled"),
    [
        ([(11, 0)], 0, False),
        ([(40, 35), (2, 0)], 1, False),
        ([(40, 35), (11, 0)], 0, False),
        ([(400, 35)], 0, False),
        ([(2, 35)], 1, False),
        ([(None, 35)], 0, False),
        ([(None, 3000), (2, 0)], 1, False),
        ([(40, 35)] * 4, 0, True),
    ],
)
def test_a_miss_counts_unless_a_witnessed_stall_explains_it(rounds, calls, stalled):
    coming = (Round(1, delay_ms, stalled_ms=stalled_ms) for delay_ms, stalled_ms in rounds)
    found = search(lambda _: next(coming), 1)
    assert (found.calls, found.stalled, len(found.rounds)) == (calls, stalled, len(rounds))


def test_the_figure_is_the_median_search_with_its_own_cpu_time():
    def up_to(truth):
        return search(lambda n: Round(n, 1 if n <= truth else 99, "", 0, n / 1000), 500)

    capacity = Capacity([up_to(200), up_to(50), up_to(100)], 500)
    assert (capacity.in_words, capacity.span) == ("100", (50, 200))
    assert capacity.middle.cpu_ms_per_packet == 0.1


def test_only_the_time_with_every_call_counts_and_a_lost_packet_never_comes(tmp_path):
    def measured(name, *calls):
        for index, call in enumerate(calls):
            call.write_client(tmp_path / name / "c" / str(index))
            call.write_server(tmp_path / name / "s" / call.server["call_id"])
        return measure_concurrent_calls(
            list((tmp_path / name / "c").iterdir()), tmp_path / name / "s"
        )

    slow_start = make_call(100, network_ms=only_at(3, 15, otherwise=2, packets=100))
    found = measured("a", slow_start, make_call(100, network_ms=1, start_ns=10**9))
    assert (found.seconds, found.packets, found.delay_p99_ms) == (0.98, 100, 3.5)
    found = measured("b", make_call(100, lost=[7, 8]))
    assert (found.lost, found.delay_p99_ms) == (2, None)


@pytest.mark.slow
def test_capacity_makes_real_calls_at_once(tmp_path):
    flags = ("--suite", "srtp", "--curve", "P-256", "--max-calls", 3, "--duration", 1)
    flags += ("--searches", 2)
    (row,) = json.loads(curvecall("capacity", *flags, "--json", "--out", tmp_path).stdout)
    # How long they took depends on the host.
    assert row["rounds"][0]["calls"] == 3
    assert row["rounds"][0]["note"].startswith("0 of ")
    assert row["rounds"][0]["cpu_ms_per_packet"] > 0
    passed = [(r["search"], r["calls"]) for r in row["rounds"] if (r["delay_p99_ms"] or 10) < 10]
    assert row["searches"] == [max([0] + [n for s, n in passed if s == each]) for each in (1, 2)]
    assert row["calls"] == min(row["searches"])
    assert (tmp_path / "plots" / "capacity.png").exists()


@pytest.mark.slow
def test_serve_takes_calls_at_once_up_to_its_limit(tmp_path):
    flags = ("--suite", "none", "--media", "audio")
    limits = ("--max-calls", 2, "--duration", 3600, "--out", tmp_path / "s")
    with start("serve", "--listen", "127.0.0.1:0", *flags, *limits) as server:
        callers = []
        try:
            address = next(line for line in server.stderr if "Serving" in line).split()[3][:-1]
            callers += [start("call", address, *flags, "--out", tmp_path / n) for n in "ab"]
            logs = [tmp_path / name / "trials" / "001" / "received.csv" for name in "ab"]
            wait_for(lambda: all(log.exists() and ",ok" in log.read_text() for log in logs))
            third = quickest("call", address, *flags, "--out", tmp_path / "c", status=1)
            assert "busy" in third.stderr
            # The server stops sending to callers that vanish, long before the hour is up.
            for caller in callers:
                caller.kill()
            wait_for(lambda: len(Results(tmp_path / "s").manifest["trials"]) == 2)
        finally:
            for process in (server, *callers):
                process.kill()
            for caller in callers:
                caller.communicate()
