"""A stream's rates. A call may end partway through its last packet of audio or frame of video."""

from ..._read.packets import Sent
from ...format.records import Stream

_CUT_SHORT = ("pcmu", "pcma", "l16")  # their last packet has only the samples that are left


def sending_seconds(sent: Sent, stream: Stream) -> float:
    """Until the packet or frame after the last would have been due, if the call ends sooner."""
    last_tick = float(sent.media_ms.max()) * stream.clock_rate / 1000
    return max(stream.ticks, round(last_tick + stream.ticks_per_unit)) / stream.clock_rate


def payload_kbps(sent: Sent, stream: Stream) -> float:
    is_cut_short = stream.codec in _CUT_SHORT and not stream.replay
    seconds = stream.seconds if is_cut_short else sending_seconds(sent, stream)
    return int(sent.plain_bytes.sum()) * 8 / (1000 * seconds)


def wire_kbps(sent: Sent, stream: Stream) -> float:
    added_bits = 8 * int((sent.wire_bytes - sent.plain_bytes).sum())
    return payload_kbps(sent, stream) + added_bits / (1000 * sending_seconds(sent, stream))
