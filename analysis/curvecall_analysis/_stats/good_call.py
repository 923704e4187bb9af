"""The limits that a good call keeps."""

from collections.abc import Sequence

from .._metrics.declarations import metric_named
from .estimates import Limit
from .groups import Group

GOOD_MOS = 4
GOOD_STOI = 0.95
LEAST_FRAMES_PCT, LEAST_PACKETS_PCT = 95, 99
MOST_FAILED_PCT = 1
LONGEST_DELAY_MS = 150  # what ITU-T G.114 allows one way


def limits_of(groups: Sequence[Group]) -> list[Limit]:
    """The groups are of one place. It is judged by the first of these figures that it can have."""
    setup = groups[0].setup
    if setup.arm.commands:
        return _limits_from_outside(groups)
    speech = Limit(metric_named("mos"), ">", GOOD_MOS)
    least = LEAST_FRAMES_PCT if setup.media.kind == "video" else LEAST_PACKETS_PCT
    whole = Limit(metric_named("played_pct"), ">=", least)
    if any(s.frames and s.frames.shown is None for group in groups for s in group.streams):
        whole = Limit(metric_named("loss_pct"), "<=", 100 - LEAST_PACKETS_PCT)
    prompt = Limit(metric_named("typical_delay_ms"), "<=", LONGEST_DELAY_MS)
    connected = Limit(metric_named("handshake_failed_pct"), "<=", MOST_FAILED_PCT)
    choices = [[speech], [whole, prompt], [connected]]  # MOS already counts delay
    # FEC and concealment make up for packets that are not played.
    if setup.media.codec == "opus" or setup.arm.in_browser:
        heard = (
            Limit(metric_named("visqol"), ">", GOOD_MOS),
            Limit(metric_named("stoi"), ">=", GOOD_STOI),
        )
        choices[:0] = ([limit, prompt] for limit in heard if _was_scored(groups, limit.metric.key))
    return next(limits for limits in choices if limits[0].metric.applies_to(setup))


def _limits_from_outside(groups: Sequence[Group]) -> list[Limit]:
    alone = (Group(group.slug, [member]) for group in groups for member in group.measured)
    heard = [each for each in alone if not each.members[0].results.opened_nothing]
    prompt = Limit(metric_named("network_mean_ms"), "<=", LONGEST_DELAY_MS)
    if heard and all(_was_scored([each], "stoi") for each in heard):
        return [Limit(metric_named("stoi"), ">=", GOOD_STOI), prompt]
    return [Limit(metric_named("loss_pct"), "<=", 100 - LEAST_PACKETS_PCT), prompt]


def _was_scored(groups: Sequence[Group], score: str) -> bool:
    """A ruined call has the worst score even where no other could have had one."""
    streams = (stream for group in groups for stream in group.streams if not stream.ruin)
    return any(stream.sound and score in stream.sound.scores for stream in streams)
