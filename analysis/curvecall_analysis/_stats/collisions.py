"""Tells from the logs of earlier calls whether calls at the same time would delay each other."""

from collections.abc import Sequence

import numpy as np

from .._arrays import Floats, overlapping, union
from .._metrics.stream import StreamResults

_UNLOGGED_MS = 0.1  # on each side of sealing or opening: the timer, the socket, the relay
_SENDER, _RELAY, _RECEIVER = range(3)


def collision_share(calls: Sequence[tuple[StreamResults, float]], *, own_cores: bool) -> float:
    """Takes each call with its phase. Gives the worst call's share of packets that would wait.

    With `own_cores`, no sender ever waits for a receiver, though it may share one with the relay.
    """
    work = [[spans + phase_ms for spans in _work(stream)] for stream, phase_ms in calls]
    shares = []
    for own in work:
        others = [other for other in work if other is not own]
        for core in ((_SENDER, _RELAY), (_RECEIVER,)) if own_cores else (range(3),):
            busy = union(np.vstack([other[each] for other in others for each in core]))
            shares += [float(overlapping(own[each], busy).mean()) for each in core]
    return max(shares)


def _work(stream: StreamResults) -> tuple[Floats, Floats, Floats]:
    """When the sender, the relay and the receiver worked on each packet."""
    sent, opened = stream.sent, stream.opened
    sealed_ms = sent.media_ms + sent.lateness_ms + sent.seal_ms
    open_ms = opened.media_ms + opened.delay_ms
    arrived_ms = open_ms - opened.open_ms - opened.queue_ms
    return (
        np.column_stack([sealed_ms - sent.seal_ms - _UNLOGGED_MS, sealed_ms + _UNLOGGED_MS]),
        np.column_stack([arrived_ms - _UNLOGGED_MS, arrived_ms]),
        np.column_stack([open_ms - opened.open_ms - _UNLOGGED_MS, open_ms + _UNLOGGED_MS]),
    )
