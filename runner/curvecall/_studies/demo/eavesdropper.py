"""Plays a trial's capture without any key, as someone who listens in on the link would."""

from dataclasses import dataclass
from pathlib import Path

from curvecall_analysis.format import files
from curvecall_analysis.format.records import ReceiverRecord, Stream

from ..._media.capture import rtp
from ..._media.capture.wire.datagrams import DatagramReader
from ..._media.capture.wire.records import records
from ..._media.formats import format_of
from ..._media.received import PlainPacket


@dataclass(frozen=True)
class Eavesdropper:
    """See curvecall_analysis.demo."""

    demo_folder: Path

    def packets(self, trial: Path) -> list[bytes]:
        datagrams = DatagramReader().read(records(trial / files.CAPTURE))
        return [data for _, _, data, _ in datagrams if data and data[0] & 0xC0 == rtp.VERSION_2]

    def decode(self, trial: Path) -> Path:
        stream = ReceiverRecord.model_validate_json((trial / files.CLIENT).read_bytes()).stream
        folder = self.demo_folder / files.EAVESDROPPER / trial.name
        folder.mkdir()
        packets = (_packet(seq, data, stream) for seq, data in enumerate(self.packets(trial)))
        format_of(stream).make_playable(packets, stream, folder)
        return folder


def _packet(seq: int, data: bytes, stream: Stream) -> PlainPacket:
    """No suite hides RTP's header."""
    _, marked_type, _, timestamp, _ = rtp.HEADER.unpack_from(data)
    tick = (timestamp - stream.first_timestamp) % 2**32
    payload = data[rtp.header_length(data) :]
    return PlainPacket(seq, tick, bool(marked_type & rtp.MARKER), False, payload)
