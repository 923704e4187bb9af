import pytest
from synthetic_calls import make_call

from curvecall_analysis import ResultsError
from curvecall_analysis.concurrent_calls import measure_concurrent_calls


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
