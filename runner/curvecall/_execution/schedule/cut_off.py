"""Tells a call that its link cut off, which is a result, from one that the testbed failed."""

from pathlib import Path

from curvecall_analysis.format import files
from curvecall_analysis.format.records import ShaperRecord
from curvecall_netem import Link

_SLOW_BPS = 1_000_000  # below this, a call's messages can wait in a queue until an end gives up


def link_explains_silence(link: Link, logs: Path) -> bool:
    shapes = (link.down, link.up)
    is_slow = any(shape.rate_bps and shape.rate_bps < _SLOW_BPS for shape in shapes)
    corrupts = any(shape.corrupt for shape in shapes)  # no shaper counts those as dropped
    return link.recording is not None or is_slow or corrupts or _dropped_any(logs)


def _dropped_any(logs: Path) -> bool:
    try:
        counts = ShaperRecord.model_validate_json((logs / files.LINK).read_bytes())
    except FileNotFoundError:  # nothing shaped the link
        return False
    return any(way and way.dropped for way in (counts.down, counts.up))
