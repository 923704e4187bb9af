"""Plays a trial's capture without any key, as someone who listens in on the link would."""

from pathlib import Path

from curvecall_analysis.format import files
from curvecall_analysis.format.records import Stream

from ..._common.files import scratch_folder
from ..._execution.driver import read_client_record
from ..._media.capture import rtp
from ..._media.capture.datagrams import DatagramReader
from ..._media.capture.records import records
from ..._media.packet_file import Packet, write_packet_file
from ..._media.player import Player


def captured_packets(trial: Path) -> list[bytes]:
    """The RTP packets in the trial's capture, in the order of their arrival."""
    datagrams = DatagramReader().read(records(trial / files.CAPTURE))
    return [data for _, _, data, _ in datagrams if data and data[0] & 0xC0 == rtp.VERSION_2]


def eavesdrop(trial: Path, folder: Path) -> None:
    """Gives the payloads, sealed or not, to the client's own decoder. It writes into the folder."""
    stream = read_client_record(trial).stream
    folder.mkdir(parents=True)
    with scratch_folder() as scratch:
        payloads = scratch / "payloads"
        with payloads.open("wb") as out:
            packets = [
                _packet(data, stream, out.tell(), out.write(data[rtp.header_length(data) :]))
                for data in captured_packets(trial)
            ]
        Player().receive(write_packet_file(scratch / "packets", packets, payloads), stream, folder)


def _packet(data: bytes, stream: Stream, offset: int, length: int) -> Packet:
    """No suite hides RTP's header."""
    _, marked_type, _, timestamp, _ = rtp.HEADER.unpack_from(data)
    tick = rtp.ticks_between(stream.first_timestamp, timestamp)
    return Packet(0, tick, bool(marked_type & rtp.MARKER), offset, length)
