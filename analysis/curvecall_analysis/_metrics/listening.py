"""What each listener's buffer played, and the scores of that sound."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from .._errors import UnusableTrialError
from .._grouping import grouped
from .._read.logs import read_record
from .._text import listed
from ..format import files
from ..format.listening import WORST_SCORES, Hearing, Listening, Scorer, SoundRecord
from ..format.records import FrameType
from .arm import ArmResults
from .notes import Bookkeeping
from .stream import StreamResults
from .trial import TrialResults

_NOT_SCORED = "it was not measured for this playout buffer; `curvecall analyze` does that"


def hearing_of(stream: StreamResults) -> Hearing:
    if stream.observed or stream.browser:  # it has a buffer of its own
        return Hearing()
    sent, opened, playout = stream.sent, stream.opened, stream.playout
    rows = np.searchsorted(sent.seq, opened.seq)
    ticks, is_sound = sent.tick[rows], sent.frame_type[rows] != FrameType.SIDE
    late = frozenset(ticks[is_sound & playout.is_late].tolist())
    if stream.receiver.stream.codec.lower() != "opus":
        return Hearing(late)
    is_played = np.isin(sent.seq, opened.seq[~playout.is_late])
    before = np.maximum(rows - 1, 0)
    # The missing packet had to play this much sooner than the one that holds its copy.
    sooner_ms = sent.media_ms[rows] - sent.media_ms[before]
    is_too_late = ~playout.is_late & ~is_played[before] & (playout.spare_ms < sooner_ms)
    return Hearing(late, frozenset(ticks[is_sound & is_too_late].tolist()))


def listenings_of(trial: TrialResults) -> Iterator[Listening]:
    """One for each stream, if the trial is of sound."""
    setup = trial.setup
    if setup.media.kind != "audio":
        return
    spoken = files.spoken_of(trial.source.server_logs.parents[1], setup.arm.media_key)
    for stream in trial.streams:
        logs, scores = stream.source.receiver_logs, setup.scores if trial.samples(stream) else ()
        yield Listening(logs, stream.receiver.stream, hearing_of(stream), spoken, scores)


def with_scores(trial: TrialResults, scorer: Scorer | None) -> TrialResults:
    """Those that the run saved, if they hold for this buffer. The scorer measures any others."""
    if not trial.setup.scores:
        return trial
    streams = [
        replace(stream, sound=_sound(stream, listening, scorer)) if listening.scores else stream
        for stream, listening in zip(trial.streams, listenings_of(trial), strict=True)
    ]
    return replace(trial, streams=streams)


def _sound(stream: StreamResults, listening: Listening, scorer: Scorer | None) -> SoundRecord:
    wanted, sha256 = listening.scores, listening.hearing.sha256
    if stream.ruin:
        return SoundRecord(hearing_sha256=sha256, scores={n: WORST_SCORES[n] for n in wanted})
    saved = _saved(listening) or SoundRecord(hearing_sha256=sha256)
    scores = {name: saved.scores[name] for name in wanted if name in saved.scores}
    missing = tuple(name for name in wanted if name not in scores)
    lacking = {name: saved.lacking.get(name, _NOT_SCORED) for name in missing}
    if missing and scorer:
        fresh = scorer.score(listening._replace(scores=missing))
        scores, lacking = scores | fresh.scores, fresh.lacking
    return SoundRecord(hearing_sha256=sha256, scores=scores, lacking=lacking)


def _saved(listening: Listening) -> SoundRecord | None:
    try:
        record = read_record(listening.logs / files.SOUND, SoundRecord)
    except UnusableTrialError:
        return None
    return record if record.hearing_sha256 == listening.hearing.sha256 else None


def why_unscored(arm: ArmResults, score: str) -> list[str]:
    records = (stream.sound for stream in arm.streams if stream.sound)
    return list(dict.fromkeys(each.lacking[score] for each in records if score in each.lacking))


def notes_on_scores(arms: Sequence[ArmResults]) -> Iterator[str]:
    for score in WORST_SCORES:
        lacks = ((why, _name_of(arm)) for arm in arms for why in why_unscored(arm, score))
        for why, names in grouped(lacks).items():
            yield Bookkeeping(f"{score} is blank for {listed(names)}, as {why}.")


def _name_of(arm: ArmResults) -> str:
    """Our own arms lack a score for the same reason as all others of their medium."""
    own = arm.setup.arm
    return own.title if own.commands and own.title else own.media
