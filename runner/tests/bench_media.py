"""Usage: bench_media.py capture|720p

Measures how listing a capture scales, or whether ECIES keeps up with a 720p call.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from media import made_captures as made
from product import LAUNCHER, curvecall, ffmpeg, rows

_CALLS = 100
_PCAP_HEADER_BYTES = 24


def write_capture(file, size):
    """Calls in G.711, whose small packets make many records to a gigabyte."""
    with file.open("wb") as out:
        out.write(made.pcap([]))
        for turn in range(size // (230 * _CALLS)):
            packets = (made.rtp(turn, 160 * turn, bytes(160), ssrc=n) for n in range(_CALLS))
            calls = [made.ip(made.udp(each, (4000 + n, 6000))) for n, each in enumerate(packets)]
            out.write(made.pcap((turn / 50, each) for each in calls)[_PCAP_HEADER_BYTES:])


def capture(folder):
    for size in (10**8, 10**9):
        write_capture(file := folder / "calls.pcap", size)
        start = time.monotonic()
        with subprocess.Popen([LAUNCHER, "media", "list", file, "--json"], stdout=-1) as listing:
            packets = sum(stream["packets"] for stream in json.load(listing.stdout))
            peak_mb = os.wait4(listing.pid, 0)[2].ru_maxrss / 1024
        print(f"{packets:,} packets: {time.monotonic() - start:.1f} s, {peak_mb:.0f} MB")


def hd(folder):
    ffmpeg(
        "-f", "lavfi", "-i", "testsrc2=s=1280x720:r=30:d=10", "-q:v", 2, film := folder / "hd.avi"
    )
    video = ("--media", film, "--video-codec", "h264", "--video-bitrate", "2.5mbit")
    arms = ("--curve", "EW256357", "--engine", "tuned", "--suite", "ecies,ecies:unit=frame")
    calls = ("--link", "ideal", "--duration", 10, "--repeats", 3, "--no-plots")
    curvecall("run", *video, *arms, *calls, "--out", folder / "out")
    for row in rows(folder / "out" / "summary.csv"):
        cores = (float(row["server_cpu_us"]) + float(row["client_cpu_us"])) / 1e6
        shown = ("suite", "saturated", "payload_kbps", "wire_kbps", "typical_delay_ms")
        shown += ("key_frame_delay_ms", "frames_frozen")
        print(
            {name: row[name] for name in shown}, f"{cores * float(row['packets_per_s']):.2f} cores"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        {"capture": capture, "720p": hd}[sys.argv[1]](Path(scratch))
