"""Interarrival jitter, by RFC 3550 section 6.4.1."""

import numpy as np
import pandas as pd

from ..._arrays import Floats

_GAIN = 1 / 16


def transit_changes(sent_ms: Floats, received_ms: Floats) -> Floats:
    """|D| for each packet after the first, in arrival order. The clocks' offset cancels."""
    return np.abs(np.diff(received_ms - sent_ms))


def running_jitter(changes_ms: Floats) -> Floats:
    """J += (|D| - J) / 16, starting from 0."""
    from_zero = pd.Series(np.append(0.0, changes_ms))
    return from_zero.ewm(alpha=_GAIN, adjust=False).mean().to_numpy(np.float64)[1:]


def mean_jitter(sent_ms: Floats, received_ms: Floats) -> float | None:
    """As in Wireshark, the first packet has no estimate and is not in the mean."""
    if len(sent_ms) < 2:
        return None
    return float(running_jitter(transit_changes(sent_ms, received_ms)).mean())
