"""arrival_jitter_ms against Wireshark's own analysis of the same packets."""

import re
import struct
import subprocess

import numpy as np
import pytest
from synthetic_calls import make_call
from synthetic_results import VIDEO, row_for

pytestmark = pytest.mark.slow

NANOSECOND_PCAP_OF_RAW_IP = struct.pack("<IHHiIII", 0xA1B23C4D, 2, 4, 0, 0, 65535, 101)
LOOPBACK = bytes([127, 0, 0, 1])


def tshark_mean_jitter(call, payload_type, folder):
    capture = bytearray(NANOSECOND_PCAP_OF_RAW_IP)
    for packet in call.received.merge(call.sent, on="seq", how="left").itertuples():
        second_byte = packet.marker << 7 | payload_type
        rtp = struct.pack(
            ">BBHII40x", 0x80, second_byte, packet.seq % 2**16, packet.rtp_timestamp, 7
        )
        udp = struct.pack(">HHHH", 5004, 5006, 8 + len(rtp), 0) + rtp
        ip = struct.pack(">BxH4xBB2x", 0x45, 20 + len(udp), 64, 17) + 2 * LOOPBACK + udp
        capture += struct.pack("<IIII", *divmod(packet.arrival_ns, 10**9), len(ip), len(ip)) + ip
    file = folder / "wire.pcap"
    file.write_bytes(capture)
    command = ["tshark", "-n", "-q", "-r", file, "-d", "udp.port==5004,rtp", "-z", "rtp,streams"]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    _least, mean, _most = re.findall(r"\d+\.\d{3}\b", output)[-3:]
    return float(mean)


@pytest.mark.parametrize("packets", [20, 250])
def test_audio_agrees_to_the_last_digit(packets, tmp_path):
    network_ms = np.random.default_rng(1).uniform(10, 45, packets)
    network_ms[0] = 10  # Wireshark ignores a packet that is older than the first to arrive
    call = make_call(
        packets, network_ms=network_ms, lost=[5], first_seq=65530, first_timestamp=2**32 - 1600
    )
    call.also_receive(65532, "duplicate", after_row=9)
    row = row_for(call)
    assert row["reordered"] > 0
    assert row["arrival_jitter_ms"] == pytest.approx(
        tshark_mean_jitter(call, 0, tmp_path), abs=0.001
    )


def test_video_differs_only_by_the_marker_packets_that_wireshark_skips(tmp_path):
    network_ms = np.random.default_rng(2).uniform(10, 12, 625)
    call = make_call(125, video_packets=5, seal_ms=3, network_ms=network_ms)
    ours = row_for(call, media_record=VIDEO)["arrival_jitter_ms"]
    assert ours == pytest.approx(tshark_mean_jitter(call, 26, tmp_path), rel=0.02)
    call.sent["marker"] = 0
    assert ours == pytest.approx(tshark_mean_jitter(call, 26, tmp_path), abs=0.001)
