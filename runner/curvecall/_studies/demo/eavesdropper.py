"""Plays a trial's capture without any key, as someone who listens in on the link would."""

from dataclasses import dataclass
from pathlib import Path

from curvecall_analysis.format import files
from curvecall_analysis.format.records import Stream

from ..._common.files import scratch_folder
from ..._execution.driver import read_client_record
from ..._media.capture import rtp
from ..._media.capture.wire.datagrams import DatagramReader
from ..._media.capture.wire.records import records
from ..._media.packet_file import Packet, write_packet_file
from ..._media.player import Player


@dataclass(frozen=True)
class Eavesdropper:
    """See curvecall_analysis.demo."""

    demo_folder: Path

    def packets(self, trial: Path) -> list[bytes]:
        datagrams = DatagramReader().read(records(trial / files.CAPTURE))
        return [data for _, _, data, _ in datagrams if data and data[0] & 0xC0 == rtp.VERSION_2]

    def decode(self, trial: Path) -> Path:
        stream = read_client_record(trial).stream
        folder = self.demo_folder / files.EAVESDROPPER / trial.name
        folder.mkdir()
        with scratch_folder() as scratch:
            payloads = scratch / "payloads"
            with payloads.open("wb") as out:
                packets = [
                    _packet(data, stream, out.tell(), out.write(data[rtp.header_length(data) :]))
                    for data in self.packets(trial)
                ]
            Player().receive(
                write_packet_file(scratch / "packets", packets, payloads), stream, folder
            )
        return folder


def _packet(data: bytes, stream: Stream, offset: int, length: int) -> Packet:
    """No suite hides RTP's header."""
    _, marked_type, _, timestamp, _ = rtp.HEADER.unpack_from(data)
    tick = rtp.ticks_between(stream.first_timestamp, timestamp)
    return Packet(0, tick, bool(marked_type & rtp.MARKER), offset, length)
