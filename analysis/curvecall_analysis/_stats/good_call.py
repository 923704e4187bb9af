"""The limits that a good call keeps."""

from collections.abc import Sequence

from .._metrics.declarations import metric_named
from .._metrics.formulas.playout import is_speech
from .estimates import Limit
from .groups import Group

GOOD_MOS = 4
LEAST_FRAMES_PCT, LEAST_PACKETS_PCT = 95, 99
MOST_FAILED_PCT = 1
LONGEST_DELAY_MS = 150  # what ITU-T G.114 allows one way


def limits_of(groups: Sequence[Group]) -> list[Limit]:
    """The groups are of one medium and kind of call. MOS already counts delay."""
    media = groups[0].media
    if groups[0].call == "setup-only":
        return [Limit(metric_named("handshake_failed_pct"), "<=", MOST_FAILED_PCT)]
    if is_speech(media):
        return [Limit(metric_named("mos"), ">", GOOD_MOS)]
    least = LEAST_FRAMES_PCT if media.kind == "video" else LEAST_PACKETS_PCT
    whole = Limit(metric_named("played_pct"), ">=", least)
    streams = (s for group in groups for m in group.members for s in m.results.streams)
    if any(stream.frames and stream.frames.shown is None for stream in streams):
        whole = Limit(metric_named("loss_pct"), "<=", 100 - LEAST_PACKETS_PCT)
    return [whole, Limit(metric_named("typical_delay_ms"), "<=", LONGEST_DELAY_MS)]
