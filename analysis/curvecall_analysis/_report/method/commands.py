"""The method's sentences on arms that run the user's own programs."""

import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence

from ..._metrics.arm import ArmResults
from ..._text import listed
from ...format.manifest import Arm


def design(arms: Iterable[Arm]) -> Iterator[str]:
    own = [(arm, arm.commands) for arm in arms if arm.commands]
    for title, commands in {arm.title: commands for arm, commands in own}.items():
        yield (
            f"For {title}, the server was “{shlex.join(commands.server)}” and the client was "
            f"“{shlex.join(commands.client)}”."
        )
    if own:
        yield (
            f"These programs were given {listed(arm.media for arm, _ in own)}, and chose their own "
            "codecs. Each ran in a network namespace of its own, and the relay carried every IP "
            "packet between the two."
        )


def figures(arms: Sequence[ArmResults], scores: Mapping[str, str]) -> Iterator[str]:
    """`scores` has the name of each score of the sound."""
    streams = [stream for arm in arms if arm.setup.arm.commands for stream in arm.streams]
    if not streams:
        return
    yield (
        "A program's figures are from the link's record of the largest RTP stream in each "
        "measured direction. Network delay runs from when a packet entered the link until it "
        "left, and link jitter is the mean change of that delay. A program's CPU time is of its "
        "whole life, and its memory is the largest sum of its processes' resident peaks."
    )
    records = [stream.sound for stream in streams if stream.sound]
    if heard := [words for key, words in scores.items() if any(key in r.scores for r in records)]:
        yield (
            "The sound that a program recorded was aligned with its source by cross-correlation, "
            f"and compared with it by {listed(heard)}."
        )
