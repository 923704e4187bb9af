"""The figures of one trial."""

from dataclasses import dataclass

import numpy as np

from curvecall_analysis._arrays import Floats, Ints, Series, column, elapsed_ms, mean_or_none
from curvecall_analysis._clock import SHARED_CLOCK, ClockMap, fit_clock
from curvecall_analysis._frames import FrameFigures, measure_frames
from curvecall_analysis._jitter import mean_jitter, media_time_ms, running_jitter, transit_changes
from curvecall_analysis._listener import (
    Speech,
    delay_variation_ms,
    missing_runs,
    neighbour_variation_ms,
    speech_quality,
)
from curvecall_analysis._logs import Logs, read_logs
from curvecall_analysis._merge import Call, Setup
from curvecall_analysis._packets import Opened, captured, join_opened
from curvecall_analysis._saturation import ends_with_backlog, keeps_growing
from curvecall_analysis._text import counted
from curvecall_analysis.format.records import ClientRecord, ServerRecord, ShaperRecord

_RTP_HEADER_BYTES = 12
_NOTABLE_SLACK_MS = 0.001
_NOTABLE_STALL_MS = 20  # a voice packet's time


@dataclass(frozen=True)
class TrialFigures:
    call: Call
    server: ServerRecord
    client: ClientRecord
    shaper: ShaperRecord | None
    remarks: tuple[str, ...]

    opened: Opened
    jitter: Series
    frames: FrameFigures | None
    speech: Speech | None
    loss_bursts: Ints  # each one's length in packets
    timer_error_ms: Floats  # how late the sender woke, whenever it had been idle

    rejected: int
    duplicates: int
    reordered: int
    overflowed: int
    late: int
    paper_delay_ms: float
    network_mean_ms: float
    arrival_jitter_ms: float | None
    jitter_mad_ms: float | None
    link_jitter_ms: float | None
    seal_mean_us: float
    open_mean_us: float
    overhead_bytes: float
    packets_per_s: float
    wire_kbps: float
    payload_kbps: float
    clock_bound_ms: float
    sender_saturated: bool
    receiver_saturated: bool

    @property
    def delay(self) -> Series:
        return Series(self.opened.media_ms, self.opened.delay_ms)

    @property
    def added_delay(self) -> Series:
        return Series(self.opened.media_ms, self.opened.added_delay_ms)

    @property
    def pdv(self) -> Series:
        return Series(self.opened.media_ms, delay_variation_ms(self.opened))

    @property
    def ipdv(self) -> Series:
        return neighbour_variation_ms(self.opened)

    @property
    def others_cores(self) -> float | None:
        """How many of the client host's cores other processes kept busy, the relay among them."""
        if not (load := self.call.load):
            return None
        ours_ms = self.client.health.cpu_ms + self.call.shared_clock * self.server.health.cpu_ms
        return max(load.cpu_ms - ours_ms, 0) / load.wall_ms

    @property
    def saturated(self) -> bool:
        return self.sender_saturated or self.receiver_saturated

    @property
    def stalls_ms(self) -> dict[str, float]:
        """The longest that each of the testbed's processes stood still."""
        # An older folder has no pauses, but its sender's log shows how late it woke.
        overslept_ms = float(self.timer_error_ms.max()) - self.server.health.gc_ms
        recorded = self.server.health.pause_max_ms is not None
        return {
            "server": self.server.health.stall_ms if recorded else max(overslept_ms, 0),
            "relay": (self.shaper and self.shaper.late_max_ms) or 0,
            "client": self.client.health.stall_ms,
        }

    @property
    def stall_max_ms(self) -> float:
        return max(self.stalls_ms.values())

    @property
    def stalled(self) -> list[str]:
        """The processes that stood still for long enough to show in the figures."""
        return [name for name, ms in self.stalls_ms.items() if ms >= _NOTABLE_STALL_MS]

    @property
    def outside_model(self) -> tuple[str, ...]:
        return self.speech.outside_model if self.speech else ()


def measure_trial(call: Call, setup: Setup, playout_ms: float) -> TrialFigures:
    logs = read_logs(call, shaped=setup.link.shaper != "none")
    sent, stream, status = logs.sent, logs.client.stream, logs.received["status"]
    due, seal_start, seal_end = (
        column(sent, name) for name in ("due_ns", "seal_start_ns", "seal_end_ns")
    )
    clock = (
        SHARED_CLOCK
        if logs.probes is None
        else fit_clock(logs.probes, start_ns=int(due[0]), end_ns=int(seal_end[-1]))
    )
    sent_media_ms = media_time_ms(column(sent, "rtp_timestamp"), stream.clock_rate)
    lateness_ms = elapsed_ms(due, seal_start)
    opened = join_opened(logs, sent_media_ms, clock)
    changes_ms = transit_changes(opened.media_ms, opened.open_end_ms)
    # The sockets count control packets and strangers' datagrams too, which are no loss of media.
    overflowed = min(
        logs.client.overflowed + (logs.shaper.overflowed if logs.shaper else 0),
        len(sent) - len(opened.seq),
    )
    seq, stream_ms, video = column(sent, "seq"), 1000 * stream.seconds, setup.media.kind == "video"
    packet_ms = setup.media.ptime_ms or stream_ms / len(sent)
    in_time = delay_variation_ms(opened) <= playout_ms
    frame_ms = float(np.diff(sent_media_ms).max(initial=0)) or stream_ms
    seal_ms = elapsed_ms(seal_start, seal_end)
    return TrialFigures(
        call=call,
        server=logs.server,
        client=logs.client,
        shaper=logs.shaper,
        remarks=(
            *call.warnings,
            *logs.remarks,
            *_refusal_remarks(logs),
            *_clock_remarks(logs, clock, opened),
        ),
        opened=opened,
        jitter=Series(opened.media_ms[1:], running_jitter(changes_ms)),
        frames=measure_frames(sent, sent_media_ms, opened, stream_ms, playout_ms)
        if video
        else None,
        speech=None
        if video
        else speech_quality(seq, opened, in_time, setup.media.codec, packet_ms, playout_ms),
        loss_bursts=missing_runs(seq, opened.seq),
        timer_error_ms=lateness_ms[np.append(True, seal_end[:-1] <= due[1:])],
        late=int((~in_time).sum()),
        rejected=int((status == "rejected").sum()),
        duplicates=int((status == "duplicate").sum()),
        reordered=opened.reordered,
        overflowed=overflowed,
        paper_delay_ms=float(opened.paper_delay_ms.mean()),
        network_mean_ms=float(opened.network_ms.mean()),
        arrival_jitter_ms=mean_jitter(*captured(logs, sent_media_ms)),
        jitter_mad_ms=mean_or_none(changes_ms),
        link_jitter_ms=mean_jitter(opened.seal_end_ms, opened.arrival_ms),
        seal_mean_us=float(seal_ms.mean()) * 1000,
        open_mean_us=float(opened.open_ms.mean()) * 1000,
        overhead_bytes=float((sent["wire_bytes"] - sent["plain_bytes"]).mean()) - _RTP_HEADER_BYTES,
        packets_per_s=len(sent) / stream.seconds,
        wire_kbps=int(sent["wire_bytes"].sum()) * 8 / 1000 / stream.seconds,
        payload_kbps=int(sent["plain_bytes"].sum()) * 8 / stream_ms,
        clock_bound_ms=clock.bound_ms,
        sender_saturated=keeps_growing(sent_media_ms, lateness_ms)
        or ends_with_backlog(sent_media_ms, seal_ms, frame_ms, logs.server.health.stall_ms),
        # A full queue stops growing, and drops instead.
        receiver_saturated=overflowed > 0
        or keeps_growing(opened.media_ms, opened.queue_ms)
        or ends_with_backlog(
            opened.media_ms, opened.open_ms, frame_ms, logs.client.health.stall_ms
        ),
    )


def _refusal_remarks(logs: Logs) -> list[str]:
    remarks = []
    if count := logs.server.packets_refused:
        remarks.append(
            f"the server's host refused to send {counted(count, 'packet')} "
            f"({logs.server.last_refusal}), so that much of the loss is not the link's"
        )
    if logs.shaper and (count := logs.shaper.refused):
        remarks.append(
            f"the relay's host refused to send {counted(count, 'datagram')}, "
            "so up to that much of the loss is not the link's"
        )
    return remarks


def _clock_remarks(logs: Logs, clock: ClockMap, opened: Opened) -> list[str]:
    if clock.slack_ms >= _NOTABLE_SLACK_MS:
        return [
            f"the probes fit no steady drift, so the clock bound was widened by "
            f"{clock.slack_ms:.3f} ms"
        ]
    if logs.probes is None and (opened.network_ms < 0).any():
        return ["packets arrive before they were sent, although the manifest claims one clock"]
    return []
