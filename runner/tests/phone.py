"""Usage: phone.py send PEER PACKETS_PER_S BYTES [SSRC...] | phone.py listen

A user's program for tests. Each packet carries the time at which it was sent. The listener writes
each one's number and delay in nanoseconds to delays.txt, by the kernel's time of arrival.
"""

import os
import socket
import struct
import sys
import time

PORT = 5004
SO_TIMESTAMPNS = 35
HEADER = struct.Struct(">BBHIIq")


def send(peer, per_s, size, *ssrcs):
    udp, start = socket.socket(type=socket.SOCK_DGRAM), time.monotonic()
    udp.sendto(b"hello", (peer, PORT))
    for number in range(int(os.environ.get("PACKETS", 10**9))):
        time.sleep(max(start + 0.1 + number / int(per_s) - time.monotonic(), 0))
        for place, ssrc in enumerate(ssrcs or [1]):
            ticks = number * 48_000 // int(per_s)
            header = HEADER.pack(0x80, 96 + place, number % 2**16, ticks, int(ssrc), time.time_ns())
            udp.sendto(header.ljust(int(size) >> place), (peer, PORT))


def listen():
    udp = socket.socket(type=socket.SOCK_DGRAM)
    udp.setsockopt(socket.SOL_SOCKET, SO_TIMESTAMPNS, 1)
    udp.bind(("", PORT))
    with open("delays.txt", "w", buffering=1) as delays:  # noqa: PTH123 (pathlib is slow to load)
        while True:
            packet, [(_, _, stamp)], _, _ = udp.recvmsg(65_535, 64)
            if len(packet) >= HEADER.size:
                _, _, number, _, _, sent_ns = HEADER.unpack_from(packet)
                seconds, ns = struct.unpack("ll", stamp)
                print(number, seconds * 10**9 + ns - sent_ns, file=delays)


if __name__ == "__main__":
    {"send": send, "listen": listen}[sys.argv[1]](*sys.argv[2:])
