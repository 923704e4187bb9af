"""Finds a trial's files. Nothing else knows how its folder is laid out."""

from dataclasses import dataclass
from pathlib import Path

from .._errors import UnusableTrialError
from ..format import files
from ..format.streams import IndexedStream, StreamIndex
from ..format.topology import SERVER, Route, Topology
from .logs import StreamSource, read_record


@dataclass(frozen=True)
class TrialIndex:
    streams: list[StreamSource]  # in the topology's order
    callers: Path  # the summary of the process that dialled
    forwarder: Path | None  # its summary
    handshakes: list[Path]  # the folders that log some


def read_index(topology: Topology, server_logs: Path, client_logs: Path) -> TrialIndex:
    """The two folders are one, unless `serve` and `call` each wrote their half."""

    def folder_of(endpoint: int) -> Path:
        return server_logs if endpoint == SERVER else client_logs

    streams = [
        StreamSource(
            each.route,
            topology.name_of(each.sender),
            topology.name_of(each.receiver),
            folder_of(each.sender) / each.sender_summary,
            folder_of(each.receiver) / each.receiver_summary,
        )
        for each in _indexed(topology.streams, client_logs)
    ]
    # The server's listener sums up its whole call with that stream.
    summaries = (each.receiver_summary for each in streams if each.route.sender == SERVER)
    parties = (client_logs / f"party-{party}" for party in range(1, topology.parties + 1))
    return TrialIndex(
        streams,
        callers=next(summaries, client_logs / files.CLIENTS),
        forwarder=server_logs / files.FORWARDER if topology.has_forwarder else None,
        handshakes=[each for each in (client_logs, *parties) if (each / files.SETUPS).exists()],
    )


def _indexed(routes: list[Route], trial: Path) -> list[IndexedStream]:
    file = trial / files.STREAMS
    if not routes or not file.exists():
        return [_in_an_older_folder(route, trial) for route in routes]
    listed = read_record(file, StreamIndex).streams
    if sorted(each.route for each in listed) != sorted(routes):
        raise UnusableTrialError(f"{files.STREAMS} and {files.MANIFEST} describe different calls")
    by_route = {each.route: each for each in listed}
    return [by_route[route] for route in routes]


def _in_an_older_folder(route: Route, trial: Path) -> IndexedStream:
    """Releases up to 0.3.0 wrote no index."""
    sender, receiver = route
    if sender == SERVER:
        spoken, heard = files.SERVER, files.CLIENT
    elif receiver == SERVER:
        spoken, heard = f"up/{files.SENDER}", f"up/{files.RECEIVER}"
    else:
        is_sealed_once = (trial / f"party-{sender}/to-all").exists()
        spoken = f"party-{sender}/to-{'all' if is_sealed_once else receiver}/{files.SENDER}"
        heard = f"party-{receiver}/from-{sender}/{files.RECEIVER}"
    return IndexedStream(
        sender=sender, receiver=receiver, sender_summary=spoken, receiver_summary=heard
    )
