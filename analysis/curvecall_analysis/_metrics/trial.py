"""Measures one trial: everything about it that the metrics, notes and plots draw on."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .._arrays import Floats, Ints, Series, column
from .._errors import UnusableTrialError
from .._read.clock import SHARED_CLOCK, ClockMap, fit_clock
from .._read.logs import read_logs, read_probes, read_record
from .._read.merge import TrialSource
from .._read.packets import Opened, Sent, captured, incomplete_seq, opened_packets, sent_packets
from .._read.setup import ArmSetup
from .._text import counted
from ..format import files
from ..format.records import ClientRecord, PictureRecord, ServerRecord, ShaperRecord, WitnessRecord
from . import playout
from .jitter import mean_jitter, running_jitter, transit_changes
from .saturation import ends_with_backlog, keeps_growing
from .stalls import NOTABLE_MS, Stalls, measure_stalls
from .video import FrameFigures, measure_frames

_RTP_HEADER_BYTES = 12
_NOTABLE_SLACK_MS = 0.001


@dataclass(frozen=True)
class TrialResults:
    source: TrialSource
    server: ServerRecord
    client: ClientRecord
    shaper: ShaperRecord | None
    notes: list[str]

    sent: Sent
    opened: Opened
    transit_changes_ms: Floats
    jitter: Series
    frames: FrameFigures | None
    speech: playout.Speech | None
    stalls: Stalls | None  # None without a witness
    loss_bursts: Ints  # each one's length in packets
    timer_error_ms: Floats  # how late the sender woke, whenever it had been idle

    ssim: float | None

    incomplete: int  # arrived, but another piece of their sealed frame did not
    rejected: int
    duplicates: int
    overflowed: int
    late: int
    arrival_jitter_ms: float | None
    clock_bound_ms: float
    sender_saturated: bool
    receiver_saturated: bool

    @property
    def lost(self) -> int:
        return len(self.sent.seq) - len(self.opened.seq) - self.incomplete

    @property
    def seal_mean_us(self) -> float:
        return float(self.sent.work_ms.mean()) * 1000

    @property
    def open_mean_us(self) -> float:
        return float(self.opened.work_ms.mean()) * 1000

    @property
    def batched(self) -> bool:
        sent, opened = self.sent, self.opened
        return self.client.unit == "packet" and bool(
            (sent.work_ms < sent.seal_ms).any() or (opened.work_ms < opened.open_ms).any()
        )

    @property
    def overhead_bytes(self) -> float:
        return float((self.sent.wire_bytes - self.sent.plain_bytes).mean()) - _RTP_HEADER_BYTES

    @property
    def packets_per_s(self) -> float:
        return self.server.packets_sent / self.client.stream.seconds

    @property
    def wire_kbps(self) -> float:
        return int(self.sent.wire_bytes.sum()) * 8 / 1000 / self.client.stream.seconds

    @property
    def payload_kbps(self) -> float:
        return int(self.sent.plain_bytes.sum()) * 8 / (1000 * self.client.stream.seconds)

    @property
    def pdv(self) -> Series:
        return Series(self.opened.media_ms, playout.delay_variation_ms(self.opened))

    @property
    def ipdv(self) -> Series:
        return playout.inter_packet_variation(self.opened)

    @property
    def unit_delay(self) -> Series:
        """Of each unit that is played: a packet of audio, or a frame of video."""
        opened = self.opened
        return self.frames.delay if self.frames else Series(opened.media_ms, opened.delay_ms)

    @property
    def unit_added_delay(self) -> Series:
        return Series(self.unit_delay.media_ms, (self.frames or self.opened).added_delay_ms)

    @property
    def unit_transit_change(self) -> Series:
        return Series(self.unit_delay.media_ms[1:], (self.frames or self).transit_changes_ms)

    def shares_fates_with(self, other: "TrialResults") -> bool:
        """Whether the relay gave the nth packets of both the same delay, or lost both."""
        seeded = all(trial.shaper and trial.shaper.seeded for trial in (self, other))
        return seeded and self.source.record.link_seed == other.source.record.link_seed

    @property
    def others_cores(self) -> float | None:
        """How many of the client host's cores other processes kept busy, the relay among them."""
        if not (load := self.source.record.load):
            return None
        ours_ms = self.client.health.cpu_ms + self.source.shared_clock * self.server.health.cpu_ms
        return max(load.cpu_ms - load.own_ms - ours_ms, 0) / load.wall_ms

    @property
    def saturated(self) -> bool:
        return self.sender_saturated or self.receiver_saturated

    @property
    def stalls_ms(self) -> dict[str, float]:
        """The longest that the host and each of the testbed's processes stood still."""
        # Older folders do not record pauses, but the sender's log shows how late it woke.
        overslept_ms = float(self.timer_error_ms.max()) - self.server.health.gc_ms
        recorded = self.server.health.pause_max_ms is not None
        return {
            "host": self.stalls.host_max_ms if self.stalls else 0,
            "server": self.server.health.stall_ms if recorded else max(overslept_ms, 0),
            "relay": (self.shaper and self.shaper.late_max_ms) or 0,
            "client": self.client.health.stall_ms,
        }

    @property
    def stall_max_ms(self) -> float:
        return max(self.stalls_ms.values())

    @property
    def stalled(self) -> list[str]:
        """Those that stood still for long enough to show in the figures."""
        return [name for name, ms in self.stalls_ms.items() if ms >= NOTABLE_MS]

    @property
    def stalled_by_themselves(self) -> list[str]:
        """When the host stands still, so does every process on it, and for about as long."""
        ms = self.stalls_ms
        if "host" not in self.stalled:
            return self.stalled
        return [name for name in self.stalled if name == "host" or ms[name] > 2 * ms["host"]]

    @property
    def outside_model(self) -> tuple[str, ...]:
        return self.speech.outside_model if self.speech else ()


def measure_trial(source: TrialSource, setup: ArmSetup, playout_ms: float) -> TrialResults:
    """Raises UnusableTrialError if its logs would give a wrong figure."""
    notes, media = list(source.record.warnings), setup.media
    logs = read_logs(source.server_logs, source.client_logs, notes)
    server, client, status = logs.server, logs.client, logs.received["status"]
    if not client.packets_opened:
        raise UnusableTrialError("no packet was opened")
    due, seal_end = column(logs.sent, "due_ns"), column(logs.sent, "seal_end_ns")
    clock = SHARED_CLOCK
    if not source.shared_clock:
        clock = fit_clock(read_probes(source.client_logs, notes), int(due[0]), int(seal_end[-1]))
    shaper = None if setup.link.shaper == "none" else _read_shaper(source, notes)
    sent = sent_packets(logs)
    opened = opened_packets(logs, sent, clock)
    stalls = None
    if witness := _read_witness(source, notes):
        relay = (shaper and shaper.stalls) or ()
        stalls = measure_stalls(witness, relay, clock, int(due[0]), (sent, opened))

    incomplete = incomplete_seq(logs, sent, opened)
    arrived = np.append(opened.seq, incomplete)
    # The sockets count control packets and strangers' datagrams too, which are no loss of media.
    overflowed = min(
        client.overflowed + (shaper.overflowed if shaper else 0), len(sent.seq) - len(arrived)
    )
    stream_ms, frames, speech = 1000 * client.stream.seconds, None, None
    if media.kind == "video":
        frames = measure_frames(sent, opened, stream_ms, playout_ms)
    elif playout.is_speech(media):
        packet_ms = media.ptime_ms or stream_ms / len(sent.seq)
        speech = playout.speech_quality(sent.seq, opened, media.codec, packet_ms, playout_ms)
    frame_ms = float(np.diff(sent.media_ms).max(initial=0)) or stream_ms
    changes_ms = transit_changes(opened.media_ms, opened.open_end_ms)
    return TrialResults(
        source=source,
        server=server,
        client=client,
        shaper=shaper,
        notes=[*notes, *_refusal_notes(server, shaper), *_clock_notes(clock, opened)],
        sent=sent,
        opened=opened,
        transit_changes_ms=changes_ms,
        jitter=Series(opened.media_ms[1:], running_jitter(changes_ms)),
        frames=frames,
        speech=speech,
        stalls=stalls,
        loss_bursts=playout.missing_runs(sent.seq, arrived),
        timer_error_ms=sent.lateness_ms[np.append(True, seal_end[:-1] <= due[1:])],
        late=int((playout.delay_variation_ms(opened) > playout_ms).sum()),
        ssim=frames and _read_ssim(source, frames),
        incomplete=len(incomplete),
        rejected=int((status == "rejected").sum()),
        duplicates=int((status == "duplicate").sum()),
        overflowed=overflowed,
        arrival_jitter_ms=mean_jitter(*captured(logs, sent)),
        clock_bound_ms=clock.bound_ms,
        sender_saturated=keeps_growing(sent.media_ms, sent.lateness_ms)
        or ends_with_backlog(sent.media_ms, sent.work_ms, frame_ms, server.health.stall_ms),
        # A full queue stops growing, and drops instead.
        receiver_saturated=overflowed > 0
        or keeps_growing(opened.media_ms, opened.queue_ms)
        or ends_with_backlog(opened.media_ms, opened.work_ms, frame_ms, client.health.stall_ms),
    )


def _read_shaper(source: TrialSource, notes: list[str]) -> ShaperRecord | None:
    try:
        return read_record(source.client_logs / files.LINK, ShaperRecord)
    except UnusableTrialError as error:
        notes.append(f"{error}, so the shaper's drop counts are unknown")
        return None


def _read_witness(source: TrialSource, notes: list[str]) -> WitnessRecord | None:
    if not source.record.quiet:  # a call by hand, or an older folder
        return None
    try:
        return read_record(source.client_logs / files.WITNESS, WitnessRecord)
    except UnusableTrialError as error:
        notes.append(f"{error}, so the host's stalls are unknown")
        return None


def _read_ssim(source: TrialSource, frames: FrameFigures) -> float | None:
    """The runner measured it for the frames that were shown with the run's own playout buffer."""
    try:
        record = read_record(source.client_logs / files.PICTURE, PictureRecord)
    except UnusableTrialError:
        return None
    return record.ssim if record.shown_sha256 == frames.shown_sha256 else None


def _refusal_notes(server: ServerRecord, shaper: ShaperRecord | None) -> Iterator[str]:
    if server.packets_refused:
        yield (
            f"the server's host refused to send {counted(server.packets_refused, 'packet')} "
            f"({server.last_refusal}), so that much of the loss is not the link's"
        )
    if shaper and shaper.refused:
        yield (
            f"the relay's host refused to send {counted(shaper.refused, 'datagram')}, "
            "so up to that much of the loss is not the link's"
        )


def _clock_notes(clock: ClockMap, opened: Opened) -> Iterator[str]:
    if (slack := clock.slack_ms) >= _NOTABLE_SLACK_MS:
        yield f"the probes fit no steady drift, so the clock bound was widened by {slack:.3f} ms"
    if clock is SHARED_CLOCK and (opened.network_ms < 0).any():
        yield "packets arrive before they were sent, although the manifest claims one clock"
