"""The times in which the host or the relay stood still during a call, and what they touched."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import final

import numpy as np

from ..._arrays import Floats, elapsed_ms, overlapping, union
from ..._read.clock import ClockMap
from ..._read.packets import Opened, Sent
from ...format.records import Stall

_OnBothClocks = tuple[Sequence[Stall], Sequence[Stall]]  # the sender's, and the receiver's
NOTABLE_MS = 20  # a voice packet's time
RUINOUS_MS = 100
_RUINOUS_SHARE = 0.01  # of the call, from which on stalls decide its 99th percentile
RUIN_IN_WORDS = (
    f"stalls of {NOTABLE_MS} ms or more added up to over {RUINOUS_MS} ms and over "
    f"{_RUINOUS_SHARE:.0%} of its length"
)


@final
@dataclass(frozen=True)
class Stalls:
    """From the witnesses and the relay. An arm's own pauses, as for garbage, are not among them."""

    total_ms: float
    packets: int  # that were on their way during one
    host_max_ms: float  # the longest that a witness saw
    ruin: str | None  # why the call is worth running again, if it is


def measure_stalls(
    witness: _OnBothClocks,
    relay: _OnBothClocks,
    clock: ClockMap,
    due_ns: int,
    packets: tuple[Sent, Opened],
) -> Stalls:
    """`due_ns` is when the first packet was due. All times count from there."""
    sent, opened = packets
    until_ms = sent.media_ms + sent.lateness_ms + sent.seal_ms
    until_ms[np.searchsorted(sent.seq, opened.seq)] = opened.media_ms + opened.delay_ms

    def spans(stalls: Sequence[Stall], on_receiver: bool) -> Floats:
        ns = np.array([(each.start_ns, each.end_ns) for each in stalls], np.int64).reshape(-1, 2)
        ms = clock.since_ms(due_ns, ns) if on_receiver else elapsed_ms(due_ns, ns)
        return np.clip(ms, 0, until_ms.max())

    host = union(np.vstack([spans(witness[0], False), spans(witness[1], True)]))
    every = union(np.vstack([host, spans(relay[0], False), spans(relay[1], True)]))
    lengths_ms = np.diff(every).ravel()
    notable_ms = float(lengths_ms[lengths_ms >= NOTABLE_MS].sum())
    ruined = notable_ms > max(RUINOUS_MS, _RUINOUS_SHARE * sent.media_ms[-1])
    who = "host" if 2 * np.diff(host).sum() > lengths_ms.sum() else "relay"
    return Stalls(
        total_ms=float(lengths_ms.sum()),
        packets=int(overlapping(np.column_stack([sent.media_ms, until_ms]), every).sum()),
        host_max_ms=float(np.diff(host).max(initial=0)),
        ruin=f"the {who} stood still for {notable_ms:.0f} ms" if ruined else None,
    )
