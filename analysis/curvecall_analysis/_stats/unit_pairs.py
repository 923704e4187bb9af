"""A second measure of the difference of two medians, for calls whose packets met the same fates.

If an arm costs every packet the same, its median moves by the median of the packets' own
differences, which scatters far less. A cost on few packets moves the one and not the other.
"""

from collections.abc import Sequence
from statistics import fmean

import numpy as np

from .._arrays import Floats, Series, median
from .._metrics.metric import Metric
from .._metrics.stream import StreamResults
from .._metrics.trial import TrialResults
from .paired import Proxy

# In interquartile ranges of the delay. A packet that is later still moves a median no further.
_REACH = 1.5

_Streams = tuple[StreamResults, StreamResults]  # the candidate's, and the baseline's


def by_unit(metric: Metric, blocks: Sequence[tuple[TrialResults, TrialResults]]) -> Proxy | None:
    """None unless, in every block, the link treated both arms' packets alike."""
    units = metric.value.by_unit
    if not units or not all(_are_twins(*block) for block in blocks):
        return None
    calls = [list(zip(ours.streams, theirs.streams, strict=True)) for ours, theirs in blocks]
    differences = [[_differences(units(a), units(b)) for a, b in call] for call in calls]
    if not all(len(each) for call in differences for each in call):
        return None
    medians = [fmean(map(median, call)) for call in differences]
    return Proxy(medians, _unevenness_ms([pair for call in calls for pair in call]))


def _are_twins(ours: TrialResults, theirs: TrialResults) -> bool:
    """Packets of other sizes would queue differently on the link."""
    pairs = zip(ours.streams, theirs.streams, strict=False)
    return ours.shares_fates_with(theirs) and all(
        np.array_equal(a.sent.wire_bytes, b.sent.wire_bytes) for a, b in pairs
    )


def _differences(ours: Series, theirs: Series) -> Floats:
    _, own, other = np.intersect1d(ours.media_ms, theirs.media_ms, return_indices=True)
    return ours.values_ms[own] - theirs.values_ms[other]


def _unevenness_ms(pairs: Sequence[_Streams]) -> float:
    """How far the arms' added delays differ in shape: about the most that this moves a median."""
    ours: list[Floats] = []
    theirs: list[Floats] = []
    for pair in pairs:
        low_ms, high_ms = np.percentile(pair[1].unit_delay.values_ms, [25, 75])
        reach_ms = _REACH * (high_ms - low_ms)
        for shapes, stream in zip((ours, theirs), pair, strict=True):
            added_ms = stream.unit_added_delay.values_ms
            shapes.append(np.clip(added_ms - median(added_ms), -reach_ms, reach_ms))
    return _wasserstein(np.sort(np.concatenate(ours)), np.sort(np.concatenate(theirs)))


def _wasserstein(ours: Floats, theirs: Floats) -> float:
    """The area between two sorted samples' distributions. SciPy's takes a second to import."""
    steps = np.sort(np.append(ours, theirs))
    below = [np.searchsorted(each, steps[:-1], "right") / len(each) for each in (ours, theirs)]
    return float(np.abs(below[0] - below[1]) @ np.diff(steps))
