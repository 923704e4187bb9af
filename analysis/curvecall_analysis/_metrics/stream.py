"""Measures one stream of a trial: all about it that the metrics, notes and plots draw on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, final

import numpy as np

from .._arrays import Bools, Floats, Ints, Series, column, mean_or_none
from .._errors import UnusableTrialError
from .._read.clock import ClockMap
from .._read.logs import Logs, StreamSource, read_record
from .._read.packets import (
    Opened,
    Sent,
    captured,
    opened_packets,
    sent_packets,
    tampered_seq,
    with_repairs,
)
from .._read.repairs import NO_REPAIRS, Repairs
from .._read.setup import ArmSetup
from .._text import counted
from ..format import files
from ..format.browser import BrowserStream, Viewing
from ..format.listening import SoundRecord
from ..format.observed import ObservedStream
from ..format.records import PictureRecord, ReceiverRecord, SenderRecord, Stall, TamperedStream
from ..format.settings import Buffer
from ..format.topology import Route
from .formulas.jitter import running_jitter, transit_changes, wireshark_jitter
from .formulas.neteq import START_MS
from .formulas.playout import (
    Playout,
    Speech,
    delay_variation_ms,
    impairment_of,
    inter_packet_variation,
    missing_runs,
    play_out,
    speech_quality,
)
from .formulas.rates import Rates, rates_of
from .formulas.saturation import ends_with_backlog, falls_behind, keeps_growing
from .formulas.stalls import Stalls, measure_stalls
from .formulas.video import FrameFigures, freezes_in_browser, measure_frames
from .outcome import Trouble

_NOTABLE_SLACK_MS = 0.001
_COLD_MS = 1000  # without a warm-up, a call's start is slow whatever the arm


@final
@dataclass(frozen=True)
class StreamResults:
    source: StreamSource
    sender: SenderRecord
    receiver: ReceiverRecord
    notes: list[str]

    sent: Sent
    opened: Opened
    repairs: Repairs
    playout: Playout
    rates: Rates
    transit_changes_ms: Floats
    frames: FrameFigures | None
    speech: Speech | None
    sound: SoundRecord | None  # None if it is not one of those that are scored
    stalls: Stalls | None  # None without a witness
    loss_bursts: Ints  # each one's length in packets
    timer_error_ms: Floats  # how late the sender woke, whenever it had been idle

    ssim: float | None
    incomplete_seq: Ints  # arrived, but another piece of their sealed frame did not
    rejected_seq: Ints
    tampered_seq: Ints | None  # that the relay altered and delivered; None without --tamper

    duplicates: int
    overflowed: int
    arrival_jitter_ms: float | None
    clock_bound_ms: float
    sender_saturated: bool
    receiver_saturated: bool

    observed: ObservedStream | None = None  # if only the link saw it, as a user's program sent it
    browser: BrowserStream | None = None

    @property
    def route(self) -> Route:
        return self.source.route

    @property
    def lost(self) -> int:
        return len(self.sent.seq) - len(self.opened.seq) - len(self.incomplete_seq)

    @property
    def lost_by_the_link(self) -> int:
        """As `lost` would be without repair."""
        return self.lost + len(self.repairs.saved_seq)

    @property
    def _is_first_sending(self) -> Bools:
        return ~np.isin(self.opened.seq, self.repairs.saved_seq)

    @property
    def reordered(self) -> int:
        """Packets that came after one with a higher number, as RFC 4737 counts them."""
        seq = self.opened.seq[self._is_first_sending]
        return int((seq < np.maximum.accumulate(seq)).sum())

    @property
    def link_transit_changes_ms(self) -> Floats:
        opened, first = self.opened, self._is_first_sending
        return transit_changes(opened.seal_end_ms[first], opened.arrival_ms[first])

    @property
    def late(self) -> int:
        return int(self.playout.is_late.sum())

    @property
    def ruin(self) -> Trouble | None:
        if len(self.opened.seq):
            return None
        return Trouble.REJECTED if len(self.rejected_seq) else Trouble.DEAD

    @property
    def got_through_seq(self) -> Ints | None:
        """The tampered packets that the receiver opened all the same."""
        tampered = self.tampered_seq
        if tampered is None:
            return None
        unnoticed = np.setdiff1d(tampered, self.rejected_seq)  # a repair may follow a rejection
        return np.intersect1d(unnoticed, self.opened.seq[self._is_first_sending])

    @property
    def seal_mean_us(self) -> float:
        return float(self.sent.work_ms.mean()) * 1000

    @property
    def open_mean_us(self) -> float | None:
        return None if (ms := mean_or_none(self.opened.work_ms)) is None else ms * 1000

    @property
    def batched(self) -> bool:
        sent, opened = self.sent, self.opened
        return self.receiver.unit == "packet" and bool(
            (sent.work_ms < sent.seal_ms).any() or (opened.work_ms < opened.open_ms).any()
        )

    @property
    def overhead_bytes(self) -> float:
        sent = self.sent
        return float((sent.wire_bytes - sent.plain_bytes - sent.header_bytes).mean())

    @property
    def _transit_changes(self) -> Series:
        opened = self.opened
        return Series(opened.media_ms[~opened.awaited_repair][1:], self.transit_changes_ms)

    @property
    def jitter(self) -> Series:
        return Series(self._transit_changes.media_ms, running_jitter(self.transit_changes_ms))

    @property
    def pdv(self) -> Series:
        return Series(self.opened.media_ms, delay_variation_ms(self.opened))

    @property
    def ipdv(self) -> Series:
        return inter_packet_variation(self.opened)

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
        return self.frames.transit_changes if self.frames else self._transit_changes

    @property
    def saturated(self) -> bool:
        return self.sender_saturated or self.receiver_saturated

    @property
    def viewing(self) -> Viewing | None:
        return self.browser.viewing if self.browser else None

    @property
    def shown_and_pictures(self) -> tuple[int, int] | None:
        """A browser may also leave a picture out to keep within the link."""
        if viewing := self.viewing:
            return len(viewing.shown), viewing.pictures
        frames = self.frames
        return None if not frames or frames.shown is None else (frames.shown, frames.pictures)

    @property
    def freezes_ms(self) -> Floats | None:
        if viewing := self.viewing:
            freezes = freezes_in_browser(viewing, self.receiver.stream.unit_ms)
            return np.array(list(freezes.values()))
        return self.frames.freezes_ms if self.frames else None

    @property
    def played_pct(self) -> float | None:
        if self.frames:
            counts = self.shown_and_pictures
            return 100 * counts[0] / counts[1] if counts else None
        if browser := self.browser:
            return None if browser.concealed_pct is None else 100 - browser.concealed_pct
        return 100 * (len(self.opened.seq) - self.late) / len(self.sent.seq)


class Surroundings(NamedTuple):
    """What a stream met outside its own logs. `stalls` is None without a witness."""

    clock: ClockMap  # from its sender's to its receiver's
    stalls: tuple[list[Stall], list[Stall]] | None  # the host's on those two clocks
    relay_stalls: tuple[list[Stall], list[Stall]]  # likewise
    overflowed: int  # its share of the testbed's own drops
    tampered: dict[int, TamperedStream] | None  # by SSRC
    repairs: Repairs = NO_REPAIRS


def measure_stream(
    source: StreamSource, logs: Logs, around: Surroundings, setup: ArmSetup, playout_ms: Buffer
) -> StreamResults:
    """It has no `speech` or `sound` yet. If nothing arrived, it has a loss, but no delay."""
    sender, receiver, status = logs.sender, logs.receiver, logs.received["status"]
    due, seal_end = column(logs.sent, "due_ns"), column(logs.sent, "seal_end_ns")
    clock = around.clock
    sent = sent_packets(logs)
    opened = opened_packets(logs, sent, clock)
    opened = with_repairs(opened, around.repairs.saved_seq, seals_frames=receiver.unit == "frame")
    playout = play_out(opened, playout_ms, setup.media)
    # An adaptive buffer would grow with a backlog, and so hide it.
    allowed_ms = START_MS if playout_ms == "adaptive" else playout_ms
    stalls = around.stalls and measure_stalls(
        around.stalls, around.relay_stalls, clock, int(due[0]), (sent, opened)
    )
    incomplete = logs.incomplete_seq
    arrived = np.append(opened.seq, incomplete)
    rates = rates_of(sent, receiver.stream, around.repairs)
    stream_ms, frames = 1000 * rates.seconds, None
    if setup.media.kind == "video" and not setup.arm.commands:
        frames = measure_frames(sent, opened, stream_ms, playout)
    frame_ms = float(np.diff(sent.media_ms).max(initial=0)) or stream_ms
    direct = ~opened.awaited_repair
    changes_ms = transit_changes(opened.media_ms[direct], opened.open_end_ms[direct])
    tampered = None
    if around.tampered is not None:
        record = around.tampered.get(receiver.stream.ssrc)
        tampered = tampered_seq(record, sent) if record else sent.seq[:0]

    def cannot_keep_up(packets: Sent | Opened, wait_ms: Floats, stall_ms: float) -> bool:
        if not setup.arm.in_java:  # a real stack sends less instead
            return False
        media_ms, work_ms = packets.media_ms, packets.work_ms
        warm = media_ms >= (0 if setup.settings["warmup"] else _COLD_MS)
        return (
            keeps_growing(media_ms, wait_ms)
            or ends_with_backlog(media_ms, work_ms, frame_ms, stall_ms)
            or falls_behind(media_ms[warm], work_ms[warm], frame_ms, allowed_ms + stall_ms)
        )

    return StreamResults(
        source=source,
        sender=sender,
        receiver=receiver,
        notes=list(_notes(source, logs, clock, opened)),
        sent=sent,
        opened=opened,
        repairs=around.repairs,
        playout=playout,
        rates=rates,
        transit_changes_ms=changes_ms,
        frames=frames,
        speech=None,
        sound=None,
        stalls=stalls,
        loss_bursts=missing_runs(sent.seq, arrived),
        timer_error_ms=sent.lateness_ms[np.append(True, seal_end[:-1] <= due[1:])],
        ssim=frames and _read_ssim(source, frames),
        rejected_seq=logs.of_status("rejected", "seq"),
        tampered_seq=tampered,
        incomplete_seq=incomplete,
        duplicates=int((status == "duplicate").sum()),
        overflowed=around.overflowed,
        arrival_jitter_ms=wireshark_jitter(*captured(logs, sent)),
        clock_bound_ms=clock.bound_ms,
        sender_saturated=cannot_keep_up(sent, sent.lateness_ms, sender.health.stall_ms),
        # A full queue stops growing, and drops instead.
        receiver_saturated=around.overflowed > 0
        or cannot_keep_up(opened, opened.queue_ms, receiver.health.stall_ms),
    )


def with_speech(streams: Sequence[StreamResults], setup: ArmSetup) -> list[StreamResults]:
    """Takes all of a call's streams, as the E-model needs the delay of the way back too."""
    if not setup.arm.in_java or not (codec := impairment_of(setup.media)):
        return list(streams)
    by_route = {stream.route: stream for stream in streams}

    def scored(stream: StreamResults) -> StreamResults:
        seq = stream.sent.seq
        back = by_route.get(Route(stream.route.receiver, stream.route.sender))
        packet_ms = setup.media.ptime_ms or 1000 * stream.rates.seconds / len(seq)
        speech = speech_quality(
            seq, stream.opened, codec, packet_ms, stream.playout, back and back.opened
        )
        return replace(stream, speech=speech)

    return list(map(scored, streams))


def unstalled(stream: StreamResults, setup: ArmSetup) -> StreamResults:
    """As if its late packets had been in time, where stalls touched enough packets to explain them.

    Neither its `speech` nor its `sound` is scored again.
    """
    if stream.stalls and stream.stalls.packets < stream.late:
        return stream
    opened = stream.opened
    network_ms = opened.network_ms - stream.playout.is_late * delay_variation_ms(opened)
    opened = replace(opened, network_ms=network_ms)
    playout = play_out(opened, stream.playout.buffer, setup.media)
    stream_ms = 1000 * stream.rates.seconds
    frames = stream.frames and measure_frames(stream.sent, opened, stream_ms, playout)
    return replace(stream, opened=opened, playout=playout, frames=frames)


def _read_ssim(source: StreamSource, frames: FrameFigures) -> float | None:
    """The runner measured it for the frames that were shown with the run's own playout buffer."""
    try:
        record = read_record(source.receiver_logs / files.PICTURE, PictureRecord)
    except UnusableTrialError:
        return None
    return record.ssim if record.shown_sha256 == frames.shown_sha256 else None


def withheld_in_words(end: str, packets: int) -> str:
    return (
        f"the {end} gave up on {counted(packets, 'packet')} that repair might have brought, as "
        "repair may not more than double a stream's rate"
    )


def _notes(source: StreamSource, logs: Logs, clock: ClockMap, opened: Opened) -> Iterator[str]:
    sender = logs.sender
    if logs.receiver.packets_withheld:
        yield withheld_in_words(source.receiver, logs.receiver.packets_withheld)
    if sender.packets_refused:
        yield (
            f"the {source.sender}'s host refused to send "
            f"{counted(sender.packets_refused, 'packet')} ({sender.last_refusal}), "
            "so that much of the loss is not the link's"
        )
    if (slack := clock.slack_ms) >= _NOTABLE_SLACK_MS:
        yield f"the probes fit no steady drift, so the clock bound was widened by {slack:.3f} ms"
    if clock == ClockMap() and (opened.network_ms < 0).any():
        yield "packets arrive before they were sent, although the manifest claims one clock"
