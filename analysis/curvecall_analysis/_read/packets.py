"""Joins the two ends' logs into the timings of each opened packet."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from .._arrays import Bools, Floats, Ints, column, elapsed_ms
from ..format.records import FrameType, TamperedStream
from .clock import ClockMap
from .logs import Logs

RTP_HEADER_BYTES = 12
PARTS = ("lateness", "seal", "network", "queue", "open")  # of a packet's delay


@dataclass(frozen=True)
class Sent:
    """Each array has an entry for each packet that was sent, in sending order."""

    seq: Ints
    media_ms: Floats  # its place in the stream: by its RTP timestamp, or when a replay had it due
    tick: Ints  # its RTP timestamp, from the stream's start
    frame_type: NDArray[np.str_]
    plain_bytes: Ints
    header_bytes: Ints  # of RTP and its payload format, which no suite adds
    wire_bytes: Ints
    lateness_ms: Floats  # with its wait for a pacer, which comes after sealing
    seal_ms: Floats
    work_ms: Floats  # the same, but the time that a batch's packets share counts only once


@dataclass(frozen=True)
class Opened:
    """Each array has an entry for each opened packet, in arrival order."""

    seq: Ints
    media_ms: Floats
    plain_bytes: Ints

    # The five parts of the delay. Only the network delay depends on both hosts' clocks.
    lateness_ms: Floats
    seal_ms: Floats
    network_ms: Floats
    queue_ms: Floats
    open_ms: Floats

    seal_work_ms: Floats  # as in Sent
    work_ms: Floats  # of opening, likewise

    # Times for jitter. Each stays on its own host's clock, free of the offset's error.
    seal_end_ms: Floats
    arrival_ms: Floats
    open_end_ms: Floats

    awaited_repair: Bools  # jitter leaves these out, as it would otherwise measure loss

    @property
    def added_delay_ms(self) -> Floats:
        return self.lateness_ms + self.seal_ms + self.queue_ms + self.open_ms

    @property
    def delay_ms(self) -> Floats:
        return self.added_delay_ms + self.network_ms

    @property
    def paper_delay_ms(self) -> Floats:
        return self.seal_work_ms + self.network_ms + self.work_ms


def _left_ns(logs: Logs) -> Ints:
    """When each packet went to the network."""
    return column(logs.sent, "sent_ns" if logs.has("sent_ns") else "seal_end_ns")


def sent_packets(logs: Logs) -> Sent:
    def read(name: str) -> Ints:
        return column(logs.sent, name)

    seal_ms = elapsed_ms(read("seal_start_ns"), read("seal_end_ns"))
    timestamps = read("rtp_timestamp")
    # Timestamps wrap at 32 bits, and may step backwards.
    steps = (np.diff(timestamps, prepend=timestamps[:1]) + 2**31) % 2**32 - 2**31
    stream, due = logs.receiver.stream, read("due_ns")
    # B-frames and telephone events are not sent at their timestamps, and that is no jitter.
    by_timestamp = np.cumsum(steps) * 1000 / stream.clock_rate
    types = logs.sent["frame_type"] if logs.has("frame_type") else FrameType.INDEPENDENT
    return Sent(
        seq=read("seq"),
        media_ms=elapsed_ms(due[0], due) if stream.replay else by_timestamp,
        tick=(timestamps - stream.first_timestamp) % 2**32,
        frame_type=np.full(len(due), types, np.dtypes.StringDType()),
        plain_bytes=read("plain_bytes"),
        header_bytes=read("header_bytes")
        if logs.has("header_bytes")
        else np.full(len(due), RTP_HEADER_BYTES),
        wire_bytes=read("wire_bytes"),
        lateness_ms=elapsed_ms(due, read("seal_start_ns") + _left_ns(logs) - read("seal_end_ns")),
        seal_ms=seal_ms,
        work_ms=read("seal_work_ns") / 1e6 if logs.has("seal_work_ns") else seal_ms,
    )


def opened_packets(logs: Logs, sent: Sent, clock: ClockMap) -> Opened:
    logged = list(map(logs.of_opened, ("seq", "arrival_ns", "open_start_ns", "open_end_ns")))
    order = logs.in_arrival_order(logged[1])
    seq, arrival, open_start, open_end = (each[order] for each in logged)
    rows = np.searchsorted(sent.seq, seq)
    due, seal_end = column(logs.sent, "due_ns")[rows], _left_ns(logs)[rows]
    return Opened(
        seq=seq,
        media_ms=sent.media_ms[rows],
        plain_bytes=sent.plain_bytes[rows],
        lateness_ms=sent.lateness_ms[rows],
        seal_ms=sent.seal_ms[rows],
        network_ms=clock.one_way_ms(seal_end, arrival),
        queue_ms=elapsed_ms(arrival, open_start),
        open_ms=elapsed_ms(open_start, open_end),
        seal_work_ms=sent.work_ms[rows],
        work_ms=_work_ms(*logged[2:])[order],
        seal_end_ms=elapsed_ms(due[:1], seal_end),
        arrival_ms=elapsed_ms(arrival[:1], arrival),
        open_end_ms=elapsed_ms(arrival[:1], open_end),
        awaited_repair=np.zeros(len(seq), bool),
    )


def with_repairs(opened: Opened, saved_seq: Ints, *, seals_frames: bool) -> Opened:
    """A sealed frame's wait for a piece that was lost is the network's, and not the cipher's."""
    is_saved = np.isin(opened.seq, saved_seq)
    if not seals_frames:
        return replace(opened, awaited_repair=is_saved)
    _, frame = np.unique(opened.open_end_ms, return_inverse=True)
    repaired_ms = np.full(len(frame), -np.inf)
    np.maximum.at(repaired_ms, frame[is_saved], opened.arrival_ms[is_saved])
    wait_ms = np.clip(repaired_ms[frame] - opened.arrival_ms, 0, opened.queue_ms)
    return replace(
        opened,
        network_ms=opened.network_ms + wait_ms,
        queue_ms=opened.queue_ms - wait_ms,
        awaited_repair=np.isfinite(repaired_ms[frame]),
    )


def _work_ms(start: Ints, end: Ints) -> Floats:
    """A batch or a sealed frame has one start. Its later packets count from the last one's end."""
    follows = np.append(False, start[1:] == start[:-1])[: len(start)]
    return elapsed_ms(np.where(follows, np.roll(end, 1), start), end)


def tampered_seq(record: TamperedStream, sent: Sent) -> Ints:
    places = np.flatnonzero(
        np.unpackbits(np.frombuffer(record.packets, np.uint8), bitorder="little")
    )
    # The relay misses a conference's first packets if the speaker's link loses them.
    first = sent.seq[0] + (record.first_seq - sent.seq[0]) % 2**16
    return np.intersect1d(first + places, sent.seq)


def captured(logs: Logs, sent: Sent) -> tuple[Floats, Floats]:
    """Media and arrival times with the duplicates left in, as a packet capture has them."""
    received = logs.received
    received = received[(received["status"] != "rejected") & np.isin(received["seq"], sent.seq)]
    received = received[logs.in_arrival_order(column(received, "arrival_ns"))]
    rows = np.searchsorted(sent.seq, column(received, "seq"))
    arrival = column(received, "arrival_ns")
    return sent.media_ms[rows], elapsed_ms(arrival[:1], arrival)
