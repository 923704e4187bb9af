"""A stream's rates. A call may end partway through its last packet of audio or frame of video."""

from typing import NamedTuple

from ..._read.packets import Sent
from ...format.records import Stream

_CUT_SHORT = ("pcmu", "pcma", "l16")  # their last packet has only the samples that are left


class Rates(NamedTuple):
    seconds: float  # until the packet or frame after the last would have been due, if that is later
    packets_per_s: float
    payload_kbps: float
    wire_kbps: float


def rates_of(sent: Sent, stream: Stream) -> Rates:
    last_tick = float(sent.media_ms.max()) * stream.clock_rate / 1000
    seconds = max(stream.ticks, round(last_tick + stream.ticks_per_unit)) / stream.clock_rate
    payload_s = stream.seconds if stream.codec in _CUT_SHORT and not stream.replay else seconds
    payload_kbps = int(sent.plain_bytes.sum()) * 8 / (1000 * payload_s)
    added_kbps = 8 * int((sent.wire_bytes - sent.plain_bytes).sum()) / (1000 * seconds)
    return Rates(seconds, len(sent.seq) / seconds, payload_kbps, payload_kbps + added_kbps)
