"""Which plots a group of arms gets, and their files."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from statistics import fmean

import numpy as np

from .._arrays import Floats, Series
from .._errors import UnusableTrialError
from .._look.titles import pooled_in_words, title_of
from .._metrics.formulas.jitter import running_jitter, transit_changes
from .._metrics.formulas.video import FrameFigures
from .._metrics.stream import StreamResults
from .._read.logs import read_record
from .._read.packets import PARTS
from .._stats.comparisons import Comparison
from .._stats.groups import Group, Member
from ..format import files
from ..format.manifest import Arm
from ..format.records import Stretch
from ..format.settings import Buffer
from ..format.topology import SERVER
from . import line_charts, overview, sweep_plots
from .layout import Chart, Trace, trace_of
from .row_charts import box_chart, interval_chart, parts_chart
from .saving import Charts
from .selection import Plot, PlotSelection

_OfStream = Callable[[StreamResults], Series | None]


@dataclass(frozen=True)
class _Subject:
    members: list[Member]
    comparisons: Sequence[Comparison]
    playout_ms: Buffer

    @property
    def opened(self) -> list[list[StreamResults]]:
        """Each member's streams of which something was opened."""
        return [[s for s in each.results.streams if len(s.opened.seq)] for each in self.members]

    def those(self, is_kept: Callable[[Arm], bool]) -> "_Subject":
        return replace(self, members=[m for m in self.members if is_kept(m.results.setup.arm)])


_Draw = Callable[[_Subject, str], Chart | None]


@dataclass(frozen=True)
class _Kind:
    name: str
    heading: str
    draw: _Draw
    caption: str
    pools_streams: bool = True
    from_outside: bool = False  # it can show an arm with commands
    only_beside_commands: bool = False
    in_sight: bool = False  # the report shows it without a click


def _traces(subject: _Subject, series: _OfStream, one_way: bool = False) -> list[Trace]:
    return [
        trace_of(member, one_way, trials)
        for member in subject.members
        if (trials := [s for s in map(series, member.results.streams) if s and len(s.values_ms)])
    ]


def _of_series(
    chart: Callable[[Sequence[Trace], str, str], Chart],
    quantity: str,
    series: _OfStream,
    one_way: bool = False,
) -> _Draw:
    def draw(subject: _Subject, title: str) -> Chart | None:
        traces = _traces(subject, series, one_way)
        return chart(traces, title, quantity) if traces else None

    return draw


def _delay(stream: StreamResults) -> Series:
    return Series(stream.opened.media_ms, stream.opened.delay_ms)


def _added_delay(stream: StreamResults) -> Series:
    return Series(stream.opened.media_ms, stream.opened.added_delay_ms)


def _network_delay(stream: StreamResults) -> Series:
    return Series(stream.opened.media_ms, stream.opened.network_ms)


def _link_jitter(stream: StreamResults) -> Series:
    opened = stream.opened
    changes_ms = transit_changes(opened.seal_end_ms, opened.arrival_ms)
    return Series(opened.media_ms[1:], running_jitter(changes_ms))


def _frame_delay(frames: FrameFigures) -> Series:
    numbers = np.searchsorted(frames.sent_ms, frames.delay.media_ms)
    return Series(numbers.astype(float), frames.delay.values_ms)


def _numbered(values: Floats) -> Series:
    return Series(np.arange(len(values), dtype=float), values)


def _by_frame(
    quantity: str, unit: str, series: Callable[[FrameFigures], Series], one_way: bool = False
) -> _Draw:
    chart = partial(line_charts.frame_chart, unit=unit)
    return _of_series(chart, quantity, lambda s: s.frames and series(s.frames), one_way)


def _differences(subject: _Subject, title: str) -> Chart | None:
    shown = {member.results.label: member for member in subject.members}
    comparisons = [
        each
        for each in sorted(subject.comparisons, key=lambda each: not each.rules.leads)
        if each.rules.headline and each.interval and each.candidate.results.label in shown
    ]
    if not comparisons:
        return None
    labels = dict.fromkeys(each.candidate.results.label for each in comparisons)
    return interval_chart([trace_of(shown[label]) for label in labels], comparisons, title)


def _parts(subject: _Subject, title: str) -> Chart | None:
    if not all(arms := subject.opened):
        return None
    means_ms = {
        part: np.array([fmean(getattr(s.opened, f"{part}_ms").mean() for s in arm) for arm in arms])
        for part in PARTS
    }
    return parts_chart([trace_of(m, one_way=True) for m in subject.members], means_ms, title)


def _recording(subject: _Subject, title: str) -> Chart | None:
    """Of the first block, as each meets another stretch."""
    first = subject.members[0].results.trials[0].source
    try:
        stretch = read_record(first.client_logs / files.STRETCH, Stretch)
    except UnusableTrialError:  # the link is no recording
        return None
    # Only a server's stream meets the stretch that was saved.
    traces = [
        trace_of(member, one_way=True, trials=[stream.unit_delay])
        for member in subject.members
        for trial in member.results.trials
        for stream in trial.streams
        if trial.source.block == first.block
        and stream.route.sender == SERVER
        and len(stream.unit_delay.values_ms)
    ]
    return line_charts.recording_chart(traces, stretch, title) if traces else None


def _handshakes(subject: _Subject, title: str) -> Chart | None:
    """Of trials that had nothing else."""
    traces = []
    for member in subject.members:
        trials = (trial for trial in member.results.trials if not trial.streams)
        times = [trial.handshakes.handshake_ms for trial in trials if trial.handshakes]
        if any(map(len, times)):
            traces.append(trace_of(member, one_way=True, trials=[Series(ms, ms) for ms in times]))
    return line_charts.cdf_chart(traces, title, "Handshake time") if traces else None


def _late(subject: _Subject, title: str) -> Chart | None:
    subject = subject.those(lambda arm: arm.in_java)
    traces = _traces(subject, lambda stream: stream.pdv)
    sent = [member.results.packets_sent for member in subject.members]
    return line_charts.late_chart(traces, sent, title, subject.playout_ms) if traces else None


def _bursts(subject: _Subject, title: str) -> Chart | None:
    bursts = [member.results.loss_bursts for member in subject.members]
    if not any(map(len, bursts)):
        return None
    return line_charts.burst_chart([trace_of(member) for member in subject.members], bursts, title)


def _cost(subject: _Subject, title: str) -> Chart | None:
    subject = subject.those(lambda arm: arm.is_cipher_timed)
    if len(arms := subject.opened) < 2 or not all(arms):
        return None
    points = [
        (
            fmean(s.overhead_bytes for s in arm),
            fmean(s.seal_mean_us + (s.open_mean_us or 0) for s in arm),
        )
        for arm in arms
    ]
    return line_charts.cost_chart([trace_of(member) for member in subject.members], points, title)


# The most useful come first, as a report that is too large drops the last.
_KINDS = (
    _Kind(
        "differences",
        "Difference from {baseline}",
        _differences,
        "Left of the dashed line is lower than the baseline. An interval that crosses the line "
        "names no winner; if it also stays within the grey margin, the arms are equivalent.",
        pools_streams=False,
        from_outside=True,
    ),
    _Kind(
        "network_cdf",
        "Distribution of network delay",
        _of_series(line_charts.cdf_chart, "Network delay", _network_delay),
        "The share of packets up to each time on the link, and the share beyond it.",
        from_outside=True,
        only_beside_commands=True,
    ),
    _Kind(
        "network_time",
        "Network delay over time",
        _of_series(line_charts.time_chart, "Network delay", _network_delay),
        "From when a packet entered the link until it left. All trials together.",
        from_outside=True,
        only_beside_commands=True,
        in_sight=True,
    ),
    _Kind(
        "link_jitter_time",
        "Link jitter over time",
        _of_series(line_charts.time_chart, "Link jitter", _link_jitter),
        "RFC 3550's running estimate, on the times of entering and leaving the link.",
        from_outside=True,
        only_beside_commands=True,
        in_sight=True,
    ),
    _Kind(
        "delay_recording",
        "Delay and the recording",
        _recording,
        "The first repeat, above the stretch of the recording that it met. A gap or a grey band is "
        "loss.",
        pools_streams=False,
        in_sight=True,
    ),
    _Kind(
        "delay_parts",
        "The parts of the delay",
        _parts,
        "The five parts add up to the mean delay. Without the network they are the mean added "
        "delay, on a scale of its own.",
    ),
    _Kind(
        "delay_cdf",
        "Distribution of delay",
        _of_series(line_charts.cdf_chart, "Delay", _delay, one_way=True),
        "The share of opened packets up to each delay, and the share beyond it, which shows the "
        "rare slow ones.",
    ),
    _Kind(
        "delay_time",
        "Delay over time",
        _of_series(line_charts.time_chart, "Delay", _delay, one_way=True),
        "From when a packet was due to be sent until it was open. All trials together.",
        in_sight=True,
    ),
    _Kind(
        "jitter_time",
        "Jitter over time",
        _of_series(line_charts.time_chart, "RFC 3550 jitter", lambda stream: stream.jitter),
        "RFC 3550's running estimate, which starts from the call's mean. All trials together.",
        in_sight=True,
    ),
    _Kind(
        "late_loss",
        "Late loss",
        _late,
        "The packets that would miss a fixed buffer of each size, counted from the call's least "
        "delay. Those that never came are extra.",
    ),
    _Kind(
        "frame_delay",
        "Delay by frame",
        _by_frame("Frame delay", "ms", _frame_delay, one_way=True),
        "Until a frame's last packet was open, as a mean over the trials. A gap is a frame that "
        "was never complete.",
    ),
    _Kind(
        "frame_data_rate",
        "Data rate by frame",
        _by_frame("Data rate", "kbit/s", lambda frames: _numbered(frames.wire_kbps)),
        "Each frame's UDP payloads as sent, over the time between two frames. More overhead raises "
        "it, and arms with the same overhead coincide.",
    ),
    _Kind(
        "frame_delivery",
        "Delivered data rate by frame",
        _by_frame("Video delivered", "kbit/s", lambda frames: _numbered(frames.delivered_kbps)),
        "The video that was opened up to each frame, over the time from the stream's start until "
        "that frame has played. Delay lowers it most in the first frames, and loss throughout.",
    ),
    _Kind("cost_bytes", "Cost against bytes", _cost, "The mean packet. Lower left is cheaper."),
    _Kind(
        "loss_bursts",
        "Loss bursts",
        _bursts,
        "How often so many packets in a row were lost.",
        from_outside=True,
    ),
    _Kind(
        "delay_distribution",
        "Delay",
        _of_series(box_chart, "Delay", _delay, one_way=True),
        "The delay of every opened packet.",
    ),
    _Kind(
        "delay_added",
        "Added delay",
        _of_series(box_chart, "Delay less the network's", _added_delay),
        "Sealing, opening and waiting for either: the link's own delay is taken out.",
    ),
    _Kind(
        "jitter_distribution",
        "Jitter",
        _of_series(box_chart, "RFC 3550 jitter", lambda stream: stream.jitter),
        "RFC 3550's running estimate at every opened packet.",
    ),
    _Kind(
        "jitter_ipdv",
        "IPDV",
        _of_series(box_chart, "RFC 5481 IPDV", lambda stream: stream.ipdv),
        "Inter-packet delay variation: a packet's delay less that of the one sent before it.",
    ),
    _Kind(
        "jitter_pdv",
        "PDV",
        _of_series(box_chart, "RFC 5481 PDV", lambda stream: stream.pdv),
        "Packet delay variation: a packet's delay above the least in its call.",
    ),
    _Kind(
        "handshake_cdf",
        "Distribution of handshake time",
        _handshakes,
        "Of the handshakes that ended. Each step to the right is a wait for a retransmission.",
        in_sight=True,
    ),
)
_NAMES = (*(kind.name for kind in _KINDS), *sweep_plots.NAMES)
_OUR_STEM = rf"{overview.NAME}|({'|'.join(_NAMES)})(_[a-z0-9-]+){{2}}(_\d+)?"
_OUR_FILE = re.compile(rf"({_OUR_STEM})\.(png|svg|pdf|csv)")


def charts_of(
    group: Group,
    comparisons: Sequence[Comparison],
    playout_ms: Buffer,
    selection: PlotSelection,
    folder: Path,
) -> Charts:
    members = [member for member in selection.shown(group) if not member.results.opened_nothing]
    ours = [member for member in members if not member.results.setup.arm.commands]
    baseline = group.baseline.name
    pooled = pooled_in_words(group.setup).capitalize()
    charts: Charts = {}
    for rank, kind in enumerate(_KINDS):
        subject = _Subject(members if kind.from_outside else ours, comparisons, playout_ms)
        if not subject.members or (kind.only_beside_commands and group.ours is group):
            continue
        title = f"{kind.heading.format(baseline=baseline)}: {title_of(group)}"
        together = f" {pooled} together." if pooled and kind.pools_streams else ""
        png = folder / f"{kind.name}_{group.slug}.png"
        plot = Plot(png, rank, title, kind.caption + together, kind.in_sight)
        charts[plot] = partial(kind.draw, subject, title)
    return charts


def remove_plots(folder: Path) -> None:
    """Deletes the plots of an earlier analysis. Files under other names are the user's."""
    for file in list(folder.glob("*")):
        if _OUR_FILE.fullmatch(file.name):
            file.unlink()
