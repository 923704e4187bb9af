"""Matches a stream's frames at the sender, the relay and the receiver, by RTP timestamp."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise

from curvecall_analysis.format.records import FrameType

from ..._common.errors import Failure
from ..._media.capture.rtp import HEADER, PADDING, header_length
from ..programs.journal import Datagram
from ..programs.streams import may_be_rtp
from .messages import Frame, PeerReport

SENT_COLUMNS = (
    *("seq", "rtp_timestamp", "plain_bytes", "header_bytes", "wire_bytes"),
    *("due_ns", "seal_start_ns", "seal_end_ns", "seal_work_ns", "sent_ns", "frame_type"),
)
RECEIVED_COLUMNS = "seq", "arrival_ns", "open_start_ns", "open_end_ns", "status"

_CLOCK_SLACK_NS = 500_000
# Of each profile of RFC 5764 and RFC 7714, as getStats names them.
_TAG_BYTES = {"SHA1_80": 10, "SHA1_32": 4, "GCM": 16}


@dataclass
class Matched:
    sent: list[tuple[object, ...]] = field(default_factory=list)
    received: list[tuple[int, int, int, int, str]] = field(default_factory=list)
    repaired: list[int] = field(default_factory=list)  # by their numbers in `sent`
    repair_bytes: int = 0
    padding_bytes: int = 0


def match_frames(
    sender: PeerReport,
    receiver: PeerReport,
    frames: Sequence[Frame],
    datagrams: Sequence[Datagram],
    duration_s: float,
) -> Matched:
    """The frames are the call's, in order. The datagrams are those of the stream's direction."""
    outbound = sender.stated("outbound-rtp")
    start_ns = sender.ns(frames[0].start)
    firsts: dict[int, list[Datagram]] = {}
    repairs: dict[int, list[Datagram]] = {}
    others: list[Datagram] = []
    for datagram in filter(may_be_rtp, datagrams):
        flags, _, _, timestamp, ssrc = HEADER.unpack_from(datagram.payload)
        if ssrc == outbound["ssrc"] and not flags & PADDING:
            firsts.setdefault(timestamp, []).append(datagram)
            continue
        if ssrc == outbound.get("rtxSsrc") and not flags & PADDING:
            repairs.setdefault(timestamp, []).append(datagram)
        if 0 <= datagram.entered_ns - start_ns < duration_s * 1e9:
            others.append(datagram)
    # It also probes the link by sending again what nobody lacks.
    needed = {id(each) for key in _harmed(firsts) for each in repairs.get(key, ())}
    matched = Matched(
        repair_bytes=sum(each.payload_bytes for each in others if id(each) in needed),
        padding_bytes=sum(each.payload_bytes for each in others if id(each) not in needed),
    )
    opened = {each.timestamp: each for each in reversed(receiver.open)}
    tag_bytes = _tag_bytes(sender)
    for frame in (each for each in frames if each.timestamp in firsts):
        packets, first_seq = firsts[frame.timestamp], len(matched.sent)
        if packets[0].entered_ns < sender.ns(frame.end) - _CLOCK_SLACK_NS:
            raise Failure("the browser's clock cannot be set against the relay's on this host")
        _add_sent(matched, sender, frame, packets, tag_bytes)
        own = opened.get(frame.timestamp), repairs.get(frame.timestamp, [])
        _add_received(matched, receiver, packets, first_seq, *own)
    matched.received.sort(key=lambda row: (row[2], row[1]))
    return matched


def _harmed(firsts: dict[int, list[Datagram]]) -> Iterator[int]:
    """The timestamps of the frames of which a packet was lost or overtaken."""
    soonest_ns = math.inf  # of the packets that were sent later
    for timestamp, packets in reversed(firsts.items()):
        for packet in reversed(packets):
            if not packet.left_ns or packet.left_ns[0] > soonest_ns:
                yield timestamp
            soonest_ns = min([soonest_ns, *packet.left_ns])


def _tag_bytes(peer: PeerReport) -> int:
    if not (profile := peer.stated("transport").get("srtpCipher")):
        return 0
    return next(size for ending, size in _TAG_BYTES.items() if profile.endswith(ending))


def _add_sent(
    matched: Matched, sender: PeerReport, frame: Frame, packets: Sequence[Datagram], tag_bytes: int
) -> None:
    """The frame's bytes and time are shared out by the packets' sizes."""
    sizes = [each.payload_bytes - header_length(each.payload) - tag_bytes for each in packets]
    start_ns, end_ns = sender.ns(frame.start), sender.ns(frame.end)
    kind = FrameType.KEY if frame.key else FrameType.DELTA
    if sender.spoken:
        kind = FrameType.INDEPENDENT
    shares = (_shares(whole, sizes) for whole in (frame.before, frame.after, end_ns - start_ns))
    for packet, plain, sealed, work_ns in zip(packets, *shares, strict=True):
        wire = packet.payload_bytes
        sizes_in_row = plain, wire - tag_bytes - sealed, wire
        times = start_ns, start_ns, end_ns, work_ns, max(packet.entered_ns, end_ns)
        matched.sent.append((len(matched.sent), frame.timestamp, *sizes_in_row, *times, kind))


def _shares(whole: int, weights: Sequence[int]) -> list[int]:
    ends = (whole * so_far // sum(weights) for so_far in accumulate(weights, initial=0))
    return [end - start for start, end in pairwise(ends)]


def _add_received(
    matched: Matched,
    receiver: PeerReport,
    packets: Sequence[Datagram],
    first_seq: int,
    opened: Frame | None,
    repairs: Sequence[Datagram],
) -> None:
    """SRTP hides which packet a repair is of, so they go to their frame's losses in turn."""
    repairs_ns = sorted(each.left_ns[0] for each in repairs if each.left_ns)
    for seq, packet in enumerate(packets, start=first_seq):
        arrivals_ns = list(packet.left_ns)
        if not arrivals_ns and opened:
            later = (each for each in repairs_ns if each > packet.entered_ns)
            arrivals_ns = [next(later, receiver.ns(opened.start))]
            repairs_ns = [each for each in repairs_ns if each != arrivals_ns[0]]
            matched.repaired.append(seq)
        for copy, arrival_ns in enumerate(arrivals_ns):
            if copy or not opened:
                status = "duplicate" if copy else "incomplete"
                matched.received.append((seq, arrival_ns, arrival_ns, arrival_ns, status))
                continue
            start_ns, end_ns = receiver.ns(opened.start), receiver.ns(opened.end)
            status = "ok" if opened.ok else "rejected"
            matched.received.append((seq, min(arrival_ns, start_ns), start_ns, end_ns, status))
