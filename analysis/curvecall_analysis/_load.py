"""A results folder as pandas frames."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from operator import attrgetter
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from ._arrays import Ints
from ._metrics.arm import ArmResults
from ._metrics.experiment import measure_experiment
from ._metrics.sheets import stream_sheet, summary_sheet, trial_sheet
from ._metrics.stream import StreamResults
from ._read.packets import PARTS
from ._stats.comparisons import compare, comparison_sheet
from ._stats.groups import group_arms
from .format.settings import Buffer

_PACKET_TIMES = ("delay_ms", "added_delay_ms", *(f"{part}_ms" for part in PARTS))
_OF_THE_ARM = ["curve", "suite", "engine", "media", "link", "sweep", "sweep_value"]
_UNSEEN = [*(name for name in _PACKET_TIMES if name != "network_ms"), "plain_bytes", "late"]
_NULLABLE = {"plain_bytes": "Int64", "late": "boolean"}
_FATES = ["lost", "rejected", "incomplete"]


@dataclass(frozen=True)
class Frames:
    summary: pd.DataFrame
    """A row for each arm, as in summary.csv."""
    comparisons: pd.DataFrame
    """As in comparisons.csv."""
    trials: pd.DataFrame
    """A row for each trial that counts."""
    packets: pd.DataFrame
    """A row for each opened packet."""
    notes: list[str]
    """What was left out and why, and whatever else the report would warn of."""
    streams: pd.DataFrame = field(default_factory=pd.DataFrame)
    """A row for each arm and stream, as in streams.csv."""
    lost: pd.DataFrame = field(default_factory=pd.DataFrame)
    """A row for each packet that was sent and never opened."""
    folders: tuple[Path, ...] = ()
    """Those that were read. A run's own has its report.html."""

    def __repr__(self) -> str:
        """Short, as a notebook prints the value of a cell."""
        frames = {name: each for name, each in vars(self).items() if isinstance(each, pd.DataFrame)}
        rows = ", ".join(f"{name}: {len(frame)}" for name, frame in frames.items())
        return f"<Frames of {', '.join(map(str, self.folders))}; rows of {rows}>"


def load(
    *folders: str | PathLike[str], margin_ms: float | None = None, playout_ms: Buffer | None = None
) -> Frames:
    """Computes everything from the logs, and writes nothing. Several folders are merged.

    The margin and the playout buffer default to the run's own. Raises ResultsError if the folders
    cannot be read or merged.
    """
    paths = tuple(map(Path, folders))
    results = measure_experiment(paths, margin_ms, playout_ms)
    summary = summary_sheet(results.arms).frame()
    comparisons = comparison_sheet(compare(group_arms(results.arms), results)).frame()
    arms = summary.set_index("arm")[_OF_THE_ARM]
    # A frame of packets is long, and repeats few names.
    compact = arms.astype(dict.fromkeys(arms.select_dtypes("str"), "category"))
    return Frames(
        summary=summary,
        comparisons=_with_arms(comparisons, arms, on="candidate"),
        trials=_with_arms(trial_sheet(results.arms).frame(), arms),
        packets=_with_arms(_opened(results.arms), compact),
        notes=results.all_notes,
        streams=_with_arms(stream_sheet(results.arms).frame(), arms),
        lost=_with_arms(_never_opened(results.arms), compact),
        folders=paths,
    )


def _with_arms(frame: pd.DataFrame, arms: pd.DataFrame, on: str = "arm") -> pd.DataFrame:
    """Adds the arm's columns that the frame lacks, after its own."""
    lacking = arms[[name for name in arms if name not in frame]]
    rows = lacking.take(arms.index.get_indexer(pd.Index(frame[on])))
    return pd.concat([frame, rows.set_axis(frame.index)], axis=1)


def _unseen_in(arm: ArmResults) -> list[str]:
    """Of commands, only the link's record is known. A browser has a buffer of its own."""
    return _UNSEEN if arm.setup.arm.commands else ["late"]


class _Packets:
    """Some of the packets of every stream, one stream after another."""

    def __init__(self, arms: list[ArmResults], seqs_of: Callable[[StreamResults], Ints]) -> None:
        named = [(a.label, t.source.name, s) for a in arms for t in a.trials for s in t.streams]
        self._streams = [stream for *_, stream in named]
        self._rows = [np.searchsorted(s.sent.seq, seqs_of(s)) for s in self._streams]
        self._unseen = {arm.label: _unseen_in(arm) for arm in arms if not arm.setup.arm.in_java}
        self._arm = self._repeated([label for label, _, _ in named])
        self._trial = self._repeated([trial for _, trial, _ in named])

    def joined(self, values: Callable[[StreamResults], np.ndarray], dtype: type) -> np.ndarray:
        """Takes a value for each of these packets."""
        return np.concatenate([np.empty(0, dtype), *map(values, self._streams)])

    def as_sent(self, values: Callable[[StreamResults], np.ndarray], dtype: type) -> np.ndarray:
        """Takes a value for each packet that was sent."""
        chosen = (values(s)[rows] for s, rows in zip(self._streams, self._rows, strict=True))
        return np.concatenate([np.empty(0, dtype), *chosen])

    def frame(self, times: Mapping[str, object], fate: Mapping[str, object]) -> pd.DataFrame:
        frames = self.as_sent(_frame_numbers, np.int64)
        table = pd.DataFrame(
            {
                "arm": self._arm,
                "trial": self._trial,
                "seq": self.as_sent(lambda s: s.sent.seq, np.int64),
                "media_ms": self.as_sent(lambda s: s.sent.media_ms, np.float64),
                **times,
                "plain_bytes": self.as_sent(lambda s: s.sent.plain_bytes, np.int64),
                "sender": self._repeated([s.source.sender for s in self._streams]),
                "receiver": self._repeated([s.source.receiver for s in self._streams]),
                "frame": pd.arrays.IntegerArray(frames, frames < 0),
                "wire_bytes": self.as_sent(lambda s: s.sent.wire_bytes, np.int64),
                **fate,
            }
        )
        if self._unseen:
            table = table.astype({name: kind for name, kind in _NULLABLE.items() if name in table})
        for label, names in self._unseen.items():
            table.loc[table["arm"] == label, [name for name in names if name in table]] = None
        return table

    def _repeated(self, names: list[str]) -> "pd.Categorical[str]":
        return pd.Categorical(names).repeat([len(rows) for rows in self._rows])


def _opened(arms: list[ArmResults]) -> pd.DataFrame:
    packets = _Packets(arms, lambda s: s.opened.seq)
    times = {n: packets.joined(attrgetter(f"opened.{n}"), np.float64) for n in _PACKET_TIMES}
    return packets.frame(times, {"late": packets.joined(lambda s: s.playout.is_late, np.bool)})


def _never_opened(arms: list[ArmResults]) -> pd.DataFrame:
    def fates(stream: StreamResults) -> np.ndarray:
        came = [np.isin(stream.sent.seq, s) for s in (stream.incomplete_seq, stream.rejected_seq)]
        return np.select(came, [_FATES.index("incomplete"), _FATES.index("rejected")])

    packets = _Packets(arms, lambda s: np.setdiff1d(s.sent.seq, s.opened.seq))
    codes = packets.as_sent(fates, np.int64)
    return packets.frame({}, {"fate": pd.Categorical(_FATES, _FATES).take(codes)})


def _frame_numbers(stream: StreamResults) -> np.ndarray:
    """-1 for audio. A packet that belongs to no frame counts with the one before, as for rates."""
    if not stream.frames:
        return np.full(len(stream.sent.seq), -1)
    return np.maximum(np.searchsorted(stream.frames.sent_ms, stream.sent.media_ms, "right") - 1, 0)
