"""Interarrival jitter, by RFC 3550 section 6.4.1.

J is a running estimate of the mean |D|, so that is its mean without its start's bias.
"""

from itertools import accumulate

import numpy as np

from ..._arrays import Floats, mean_or_none

_GAIN = 1 / 16


def transit_changes(sent_ms: Floats, received_ms: Floats) -> Floats:
    """|D| for each packet after the first, in arrival order. The clocks' offset cancels."""
    return np.abs(np.diff(received_ms - sent_ms))


def running_jitter(changes_ms: Floats, start_ms: float | None = None) -> Floats:
    """J += (|D| - J) / 16. It starts from the mean |D|, as from 0 a short call would read low."""
    if start_ms is None:
        start_ms = mean_or_none(changes_ms) or 0
    estimates = accumulate(changes_ms.tolist(), lambda j, d: j + (d - j) * _GAIN, initial=start_ms)
    return np.fromiter(estimates, np.float64)[1:]


def wireshark_jitter(sent_ms: Floats, received_ms: Floats) -> float | None:
    """J starts from 0, and the first packet has no estimate and is not in the mean."""
    return mean_or_none(running_jitter(transit_changes(sent_ms, received_ms), start_ms=0))
