"""Scores from the sound itself. The analysis says what was in time, and the runner listens."""

import hashlib
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple, Protocol

from pydantic import BaseModel

from .records import Stream

WORST_SCORES = {"stoi": 0.0, "visqol": 1.0}  # of each score that there is
_ALWAYS = "stoi"


class Hearing(NamedTuple):
    """What a playout buffer made of a stream's opened packets, by their ticks."""

    late: frozenset[int] = frozenset()
    too_late_for_fec: frozenset[int] = frozenset()  # in time, but not for the missing one before

    @property
    def sha256(self) -> str:
        return hashlib.sha256(repr([sorted(ticks) for ticks in self]).encode()).hexdigest()


class Listening(NamedTuple):
    """One received stream of sound."""

    logs: Path
    stream: Stream
    hearing: Hearing
    spoken: Path
    scores: tuple[str, ...]  # those that it is to get


class SoundRecord(BaseModel, frozen=True):
    """sound.json."""

    hearing_sha256: str  # the scores hold only for a buffer that plays the same packets
    scores: dict[str, float] = {}
    lacking: dict[str, str] = {}  # why, for each score that could not be had


class Scorer(Protocol):
    def score(self, listening: Listening) -> SoundRecord:
        """It changes nothing in the results folder."""


def scores_wanted(asked: Iterable[str], budgets: Iterable[str]) -> tuple[str, ...]:
    """A budget on a score asks for it."""
    limits = (budget.rpartition(":")[2] for budget in budgets)
    budgeted = (re.split(r"\W", limit.strip().lower())[0] for limit in limits)
    wanted = {_ALWAYS, *asked, *budgeted}
    return tuple(name for name in WORST_SCORES if name in wanted)
