import pytest
from synthetic_calls import HEALTH, make_call

from curvecall_analysis import ResultsError
from curvecall_analysis.concurrent_calls import measure_concurrent_calls, stalled_ms
from curvecall_analysis.format.records import Stall


def write(folder, *calls):
    clients = [folder / f"client{index}" for index in range(len(calls))]
    for call, client in zip(calls, clients, strict=True):
        call.write_client(client)
        call.write_server(folder / "served" / call.server["call_id"])
    return clients, folder / "served"


def test_a_call_that_opened_no_packet_is_loss(tmp_path):
    found = measure_concurrent_calls(*write(tmp_path, make_call(), make_call(lost=range(50))))
    assert (found.packets, found.lost, found.delay_p99_ms) == (100, 50, None)


@pytest.mark.parametrize("name", ["sent.csv", "received.csv", "server.json", "client.json"])
def test_a_log_that_was_cut_off_is_never_loss(name, tmp_path):
    folders = write(tmp_path, make_call())
    [file] = tmp_path.rglob(name)
    file.write_bytes(file.read_bytes()[:-3])
    with pytest.raises(ResultsError, match=f"client0: {name} is"):
        measure_concurrent_calls(*folders)


def test_the_processes_cpu_time_is_shared_among_all_calls_packets(tmp_path):
    calls = [make_call(), make_call()]
    for call in calls:
        call.server["health"] = HEALTH | {"cpu_ms": 10}
        call.client["health"] = HEALTH | {"cpu_ms": 20}
    assert measure_concurrent_calls(*write(tmp_path, *calls)).cpu_ms_per_packet == 30 / 100


def test_packets_count_only_after_the_time_to_settle(tmp_path):
    folders = write(tmp_path, make_call(lost=range(25)))
    found = measure_concurrent_calls(*folders, settle_s=0.5)
    assert (found.packets, found.lost, found.delay_p99_ms) == (25, 0, 11.5)


def test_a_stall_that_two_witnesses_saw_counts_once():
    spans_ms = [(10, 30), (15, 35), (100, 105)]
    assert stalled_ms([Stall(start_ns=a * 10**6, end_ns=b * 10**6) for a, b in spans_ms]) == 30
    assert stalled_ms([]) == 0
