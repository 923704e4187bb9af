"""Makes the logs of a call whose every timing the test chooses."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

HEALTH = {
    "warmup_packets": 300,
    "jit_ms": 41,
    "gc_ms": 2,
    "gc_count": 1,
    "cpu_ms": 900,
    "peak_rss_mb": 131.5,
}
_call_numbers = count(1)


@dataclass
class SyntheticCall:
    sent: pd.DataFrame
    received: pd.DataFrame
    probes: pd.DataFrame
    server: dict
    client: dict
    link: dict | None = None

    def write_server(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        write_log(self.sent, folder / "sent.csv")
        (folder / "server.json").write_text(json.dumps(self.server))

    def write_client(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        write_log(self.received, folder / "received.csv")
        write_log(self.probes, folder / "probes.csv")
        (folder / "client.json").write_text(json.dumps(self.client))
        if self.link:
            (folder / "link.json").write_text(json.dumps(self.link))

    def also_receive(self, seq: int, status: str, after_row: int) -> None:
        """Adds a datagram that came 1 ms after the given row's."""
        arrival = self.received["arrival_ns"].iloc[after_row] + 1_000_000
        extra = pd.DataFrame(
            [(seq, arrival, arrival, arrival + 9_000_000, status)], columns=self.received.columns
        )
        both = pd.concat([self.received, extra])
        self.received = both.sort_values("arrival_ns", kind="stable", ignore_index=True)


def write_log(log: pd.DataFrame, file: Path) -> None:
    """As to_csv does, in a fraction of its time."""
    rows = [log.columns, *log.to_numpy(object).tolist()]
    file.write_text("".join(",".join(map(str, row)) + "\n" for row in rows))


def shaper_counts(dropped=0, queue_dropped=0, shaper="relay") -> dict:
    return {
        "shaper": shaper,
        "seeded": shaper == "relay",
        "down": {"packets": 500, "dropped": dropped, "queue_dropped": queue_dropped},
        "up": {"packets": 90, "dropped": 77, "queue_dropped": 66},
    }


def make_call(
    frames: int = 50,
    *,
    video_packets: int | None = None,
    timer_ms: ArrayLike = 0.0,
    seal_ms: ArrayLike = 1.0,
    network_ms: ArrayLike = 10.0,
    handoff_ms: ArrayLike = 0.0,
    open_ms: ArrayLike = 0.5,
    lost: Sequence[int] = (),
    first_seq: int = 1000,
    first_timestamp: int = 5000,
    start_ns: int = 0,
    client_ahead_ns: int = 0,
    drift_ppm: float = 0.0,
    probe_ms: tuple[ArrayLike, ArrayLike] = (10.0, 10.0),
    link: dict | None = None,
) -> SyntheticCall:
    """Audio in 20 ms packets, or 25 fps video with `video_packets` in a frame.

    A time is one number, or one for each packet sent. Each end handles one packet at a time, so
    queues form as they do in a real call. `probe_ms` is the probes' time up and down.
    """
    per_frame = video_packets or 1
    clock_rate, frame_ticks, plain = (90_000, 3600, 1000) if video_packets else (8000, 160, 160)
    frame_ns = frame_ticks * 10**9 // clock_rate
    index = np.arange(frames * per_frame)

    def client_clock(true_ns):
        drift_ns = np.rint(true_ns * drift_ppm / 1e6).astype(np.int64)
        return true_ns + drift_ns + start_ns + client_ahead_ns

    due = index // per_frame * frame_ns
    seal_start, seal_end = _serve(due + _ns(timer_ms, index), _ns(seal_ms, index))
    sent = pd.DataFrame(
        {
            "seq": first_seq + index,
            "rtp_timestamp": (first_timestamp + index // per_frame * frame_ticks) % 2**32,
            "marker": (index % per_frame == per_frame - 1) * bool(video_packets) * 1,
            "plain_bytes": plain,
            "wire_bytes": plain + 12 + 145,
            "due_ns": due + start_ns,
            "seal_start_ns": seal_start + start_ns,
            "seal_end_ns": seal_end + start_ns,
        }
    )

    arrival = seal_end + _ns(network_ms, index)
    order = np.argsort(arrival, kind="stable")
    order = order[~np.isin(order, lost)]
    ready = arrival + _ns(handoff_ms, index)
    open_start, open_end = _serve(ready[order], _ns(open_ms, index)[order])
    received = pd.DataFrame(
        {
            "seq": first_seq + order,
            "arrival_ns": client_clock(arrival[order]),
            "open_start_ns": client_clock(open_start),
            "open_end_ns": client_clock(open_end),
            "status": "ok",
        }
    )

    asked = np.linspace(-3e8, seal_end[-1] + 3e8, 12).astype(np.int64)
    heard = asked + _ns(probe_ms[0], asked)
    answered = heard + 50_000
    probes = pd.DataFrame(
        {
            "client_send_ns": client_clock(asked),
            "server_receive_ns": heard + start_ns,
            "server_send_ns": answered + start_ns,
            "client_receive_ns": client_clock(answered + _ns(probe_ms[1], asked)),
        }
    )

    both = {"call_id": f"{next(_call_numbers):016x}", "health": HEALTH}
    server = {**both, "packets_sent": len(index), "completed": True}
    client = {
        **both,
        "stream": {
            "clock_rate": clock_rate,
            "ticks": frames * frame_ticks,
            "first_timestamp": first_timestamp,
        },
        "packets_announced": len(index),
        "packets_opened": len(order),
        "setup_ms": 23.4,
        "strangers": 0,
        "overflowed": 0,
    }
    return SyntheticCall(sent, received, probes, server, client, link)


def only_at(index: int, value: float, *, otherwise: float, packets: int = 50) -> np.ndarray:
    times = np.full(packets, float(otherwise))
    times[index] = value
    return times


def _ns(ms: ArrayLike, like: np.ndarray) -> np.ndarray:
    return np.rint(np.broadcast_to(ms, like.shape) * 1e6).astype(np.int64)


def _serve(ready: np.ndarray, work: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """When each job starts and ends, if one worker takes them in turn."""
    work_before = np.cumsum(work) - work
    start = work_before + np.maximum.accumulate(ready - work_before)
    return start, start + work
