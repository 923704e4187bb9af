"""Which plots a group of arms gets, and their files."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from statistics import fmean

import numpy as np

from curvecall_analysis._arrays import Series
from curvecall_analysis._charts import Chart, Trace
from curvecall_analysis._compare import Comparison
from curvecall_analysis._csv import write_csv
from curvecall_analysis._groups import Group, Member
from curvecall_analysis._line_charts import (
    burst_chart,
    cdf_chart,
    cost_chart,
    frame_chart,
    late_chart,
    time_chart,
)
from curvecall_analysis._packets import PARTS
from curvecall_analysis._row_charts import box_chart, interval_chart, parts_chart
from curvecall_analysis._text import format_bound
from curvecall_analysis._trial import TrialFigures
from curvecall_analysis._view import View
from curvecall_analysis.style import save, styled

_NOTHING = Series(np.empty(0), np.empty(0))


@dataclass(frozen=True)
class Plot:
    png: Path
    topic: str
    rank: int  # a full report drops the highest first
    title: str
    caption: str


@dataclass(frozen=True)
class _Subject:
    members: list[Member]
    comparisons: Sequence[Comparison]
    baseline: str
    playout_ms: float


_Draw = Callable[[_Subject, str], Chart | None]


@dataclass(frozen=True)
class _Kind:
    name: str
    topic: str
    heading: str
    draw: _Draw
    caption: str


def _trace(member: Member, one_way: bool = False) -> Trace:
    arm = member.results
    flags = arm.marks
    if arm.precomputed:
        flags.append("keys made in advance")
    if one_way and arm.clock_bound_ms:
        flags.append(f"clock {format_bound(arm.clock_bound_ms)} ms")
    return Trace(arm.label, member.name, tuple(flags), member.look)


def _traces(
    subject: _Subject, series: Callable[[TrialFigures], Series], one_way: bool = False
) -> list[Trace]:
    return [
        replace(_trace(member, one_way), trials=trials)
        for member in subject.members
        if (trials := [s for s in map(series, member.results.trials) if len(s.values_ms)])
    ]


def _of_series(
    chart: Callable[[Sequence[Trace], str, str], Chart],
    quantity: str,
    series: Callable[[TrialFigures], Series],
    one_way: bool = False,
) -> _Draw:
    def draw(subject: _Subject, title: str) -> Chart | None:
        traces = _traces(subject, series, one_way)
        return chart(traces, title, quantity) if traces else None

    return draw


def _frame_delay(trial: TrialFigures) -> Series:
    if not (frames := trial.frames):
        return _NOTHING
    numbers = np.searchsorted(frames.sent_ms, frames.delay.media_ms)
    return Series(numbers.astype(float), frames.delay.values_ms)


def _frame_data_rate(trial: TrialFigures) -> Series:
    frames = trial.frames
    return Series(np.arange(frames.sent, dtype=float), frames.wire_kbps) if frames else _NOTHING


def _frame_delivery(trial: TrialFigures) -> Series:
    frames = trial.frames
    return (
        Series(np.arange(frames.sent, dtype=float), frames.delivered_kbps) if frames else _NOTHING
    )


def _differences(subject: _Subject, title: str) -> Chart | None:
    shown = {member.results.label: member for member in subject.members}
    comparisons = [
        each
        for each in subject.comparisons
        if each.metric.headline and each.interval and each.candidate.results.label in shown
    ]
    if not comparisons:
        return None
    labels = dict.fromkeys(each.candidate.results.label for each in comparisons)
    return interval_chart([_trace(shown[label]) for label in labels], comparisons, title)


def _parts(subject: _Subject, title: str) -> Chart:
    arms = [member.results.trials for member in subject.members]
    means_ms = {
        part: np.array([fmean(t.opened.mean_of_part(part) for t in trials) for trials in arms])
        for part in PARTS
    }
    return parts_chart([_trace(m, one_way=True) for m in subject.members], means_ms, title)


def _late(subject: _Subject, title: str) -> Chart:
    sent = [sum(t.server.packets_sent for t in m.results.trials) for m in subject.members]
    return late_chart(_traces(subject, lambda trial: trial.pdv), sent, title, subject.playout_ms)


def _bursts(subject: _Subject, title: str) -> Chart | None:
    bursts = [np.concatenate([t.loss_bursts for t in m.results.trials]) for m in subject.members]
    if not any(map(len, bursts)):
        return None
    return burst_chart([_trace(member) for member in subject.members], bursts, title)


def _cost(subject: _Subject, title: str) -> Chart | None:
    if len(subject.members) < 2:
        return None
    points = [
        (
            fmean(trial.overhead_bytes for trial in member.results.trials),
            fmean(trial.seal_mean_us + trial.open_mean_us for trial in member.results.trials),
        )
        for member in subject.members
    ]
    return cost_chart([_trace(member) for member in subject.members], points, title)


# The most telling come first.
_KINDS = (
    _Kind(
        "differences",
        "verdict",
        "Difference from {baseline}",
        _differences,
        "Left of the dashed line is lower than the baseline. An interval that crosses the line "
        "names no winner; if it also stays within the grey margin, the arms are equivalent.",
    ),
    _Kind(
        "delay_parts",
        "delay",
        "The parts of the delay",
        _parts,
        "The five parts add up to the mean delay. Without the network they are the added delay, "
        "on a scale of its own.",
    ),
    _Kind(
        "delay_cdf",
        "delay",
        "Distribution of delay",
        _of_series(cdf_chart, "Delay", lambda trial: trial.delay, one_way=True),
        "The share of opened packets up to each delay, and the share beyond it, which shows the "
        "rare slow ones.",
    ),
    _Kind(
        "jitter_time",
        "jitter",
        "Jitter over time",
        _of_series(time_chart, "RFC 3550 jitter", lambda trial: trial.jitter),
        "RFC 3550's running estimate, which starts from zero. All trials together.",
    ),
    _Kind(
        "delay_time",
        "delay",
        "Delay over time",
        _of_series(time_chart, "Delay", lambda trial: trial.delay, one_way=True),
        "From when a packet was due to be sent until it was open. All trials together.",
    ),
    _Kind(
        "late_loss",
        "playout",
        "Late loss",
        _late,
        "The packets that would miss a buffer of each size, counted from the call's least delay. "
        "Those that never came are extra.",
    ),
    _Kind(
        "frame_delay",
        "delay",
        "Delay by frame",
        _of_series(partial(frame_chart, unit="ms"), "Frame delay", _frame_delay, one_way=True),
        "Until a frame's last packet was open, as a mean over the trials. A gap is a frame that "
        "was never complete.",
    ),
    _Kind(
        "frame_data_rate",
        "cost",
        "Data rate by frame",
        _of_series(partial(frame_chart, unit="kbit/s"), "Data rate", _frame_data_rate),
        "Each frame's UDP payloads as sent, over the time between two frames. More overhead raises "
        "it, and arms with the same overhead coincide.",
    ),
    _Kind(
        "frame_delivery",
        "playout",
        "Delivered data rate by frame",
        _of_series(partial(frame_chart, unit="kbit/s"), "Video delivered", _frame_delivery),
        "The video that was opened up to each frame, over the time from the stream's start until "
        "that frame has played. Delay lowers it most in the first frames, and loss throughout.",
    ),
    _Kind(
        "cost_bytes", "cost", "Cost against bytes", _cost, "The mean packet. Lower left is cheaper."
    ),
    _Kind(
        "loss_bursts",
        "packets",
        "Loss bursts",
        _bursts,
        "How often so many packets in a row were lost.",
    ),
    _Kind(
        "delay_distribution",
        "delay",
        "Delay",
        _of_series(box_chart, "Delay", lambda trial: trial.delay, one_way=True),
        "The delay of every opened packet.",
    ),
    _Kind(
        "delay_added",
        "delay",
        "Added delay",
        _of_series(box_chart, "Delay less the network's", lambda trial: trial.added_delay),
        "Sealing, opening and waiting for either: the link's own delay is taken out.",
    ),
    _Kind(
        "jitter_distribution",
        "jitter",
        "Jitter",
        _of_series(box_chart, "RFC 3550 jitter", lambda trial: trial.jitter),
        "RFC 3550's running estimate at every opened packet.",
    ),
    _Kind(
        "jitter_ipdv",
        "jitter",
        "IPDV",
        _of_series(box_chart, "RFC 5481 IPDV", lambda trial: trial.ipdv),
        "Inter-packet delay variation: a packet's delay less that of the one sent before it.",
    ),
    _Kind(
        "jitter_pdv",
        "jitter",
        "PDV",
        _of_series(box_chart, "RFC 5481 PDV", lambda trial: trial.pdv),
        "Packet delay variation: a packet's delay above the least in its call.",
    ),
)
_OUR_FILE = re.compile(
    rf"({'|'.join(kind.name for kind in _KINDS)})(_[a-z0-9-]+){{2}}(_\d+)?\.(png|svg|pdf|csv)"
)


def draw_plots(
    group: Group, comparisons: Sequence[Comparison], playout_ms: float, view: View, folder: Path
) -> list[Plot]:
    subject = _Subject(view.shown(group), comparisons, view.name(group.baseline), playout_ms)
    plots = []
    for rank, kind in enumerate(_KINDS if subject.members else ()):
        title = f"{kind.heading.format(baseline=subject.baseline)}: {group.title}"
        stem = folder / f"{kind.name}_{group.slug}"
        with styled(view.width_in):
            if chart := kind.draw(subject, title):
                save(chart.figure, stem)
                write_csv(chart.data, stem.with_suffix(".csv"))
                plots.append(Plot(stem.with_suffix(".png"), kind.topic, rank, title, kind.caption))
    return plots


def remove_plots(folder: Path) -> None:
    """Those of an earlier analysis. Files under other names are the user's."""
    for file in list(folder.glob("*")):
        if _OUR_FILE.fullmatch(file.name):
            file.unlink()
