"""Reads how long each call of a trial took to agree its keys, and what it sent for that."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import final

import numpy as np

from .._arrays import Floats, Ints, column, elapsed_ms
from .._errors import UnusableTrialError
from ..format.files import SETUPS
from .clock import ClockMap
from .logs import read_table

_COLUMNS = (
    *("hello_ns", "handshake_ns", "client_keys_ns", "server_keys_ns"),
    *("flights", "datagrams", "bytes", "sync_ns", "status"),
)
_UNKNOWN = -1


@final
@dataclass(frozen=True)
class Handshakes:
    """The arrays are of those that ended. The last three leave out what a call did not log."""

    failed: int
    clock_bound_ms: float
    cookie_ms: Floats  # from the first hello until the key exchange could begin
    handshake_ms: Floats  # from then until both ends had their keys
    round_trips: Floats
    datagrams: Ints
    sent_bytes: Ints
    sync_ms: Floats

    @property
    def count(self) -> int:
        return len(self.handshake_ms) + self.failed

    @property
    def failed_pct(self) -> float:
        return 100 * self.failed / self.count

    def percentile_ms(self, rank: float) -> float | None:
        """Those that failed count as the slowest, so it is None if it falls among them."""
        every = np.append(self.handshake_ms, np.full(self.failed, np.inf))
        found = float(np.percentile(every, rank, method="inverted_cdf"))
        return found if found < np.inf else None


def read_handshakes(
    folders: Sequence[Path], clock_for: Callable[[int, int], ClockMap], notes: list[str]
) -> Handshakes:
    """`clock_for` takes the first and the last of the server's times that it must cover."""
    every = np.concatenate([read_table(folder / SETUPS, _COLUMNS, notes) for folder in folders])
    if not len(every) or not set(every["status"]) <= {"ok", "failed"}:
        raise UnusableTrialError(f"{SETUPS} is empty, or a row has an unknown status")
    ended = every[every["status"] == "ok"]

    def known(name: str) -> Ints:
        values = column(ended, name)
        return np.compress(values != _UNKNOWN, values)

    start_ns, server_ns = column(ended, "handshake_ns"), column(ended, "server_keys_ns")
    handshake_ms, bound_ms = elapsed_ms(start_ns, column(ended, "client_keys_ns")), 0.0
    if len(server_ns) and (server_ns != _UNKNOWN).all():
        clock = clock_for(int(server_ns.min()), int(server_ns.max()))
        handshake_ms = np.maximum(handshake_ms, -clock.one_way_ms(server_ns, start_ns))
        bound_ms = clock.bound_ms
    return Handshakes(
        failed=len(every) - len(ended),
        clock_bound_ms=bound_ms,
        cookie_ms=elapsed_ms(column(ended, "hello_ns"), start_ns),
        handshake_ms=handshake_ms,
        round_trips=column(ended, "flights") / 2,
        datagrams=known("datagrams"),
        sent_bytes=known("bytes"),
        sync_ms=known("sync_ns") / 1e6,
    )
