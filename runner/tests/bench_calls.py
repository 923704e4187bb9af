"""Usage: bench_calls.py two-way|eight|memory

Measures a two-way call beside a one-way one, a conference of eight, or a server's memory in one.
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

from product import children, curvecall, rows, start

_ECIES = ("--curve", "EW256357", "--engine", "tuned", "--media", "audio", "--no-plots")
_ROUNDS = 6
_MINUTES = 10


def summary(out, *flags):
    curvecall("run", *_ECIES, *flags, "--out", out)
    [row] = rows(out / "summary.csv")
    return row


def two_way(folder):
    """The two kinds take turns, so that both meet the same host."""
    added_ms = {"--no-two-way": [], "--two-way": []}
    for turn in range(_ROUNDS):
        for flag in sorted(added_ms, reverse=turn % 2):
            row = summary(folder / f"{turn}{flag}", flag, "--link", "lan", "--repeats", 1)
            added_ms[flag].append(float(row["typical_added_delay_ms"]))
    one, two = map(statistics.median, added_ms.values())
    print(f"Typical added delay: one-way {one:.3f} ms, two-way {two:.3f} ms, ratio {two / one:.2f}")


def eight(folder):
    row = summary(folder / "out", "--parties", 8, "--link", "wifi", "--repeats", 3)
    names = ("saturated", "host_overloaded", "party_cpu_pct", "server_cpu_pct")
    print({name: row[name] for name in (*names, "typical_added_delay_ms", "worst_delay_ms")})


def memory(folder):
    """Under srtp, the server does the most for each packet."""
    flags = ("--suite", "srtp", "--parties", 5, "--duration", 60 * _MINUTES, "--repeats", 1)
    with start("run", *_ECIES, *flags, "--no-rerun", "--out", folder / "out") as run:
        for minute in range(1, _MINUTES + 1):
            time.sleep(60)
            [pid] = (pid for pid, command in children(run).items() if "server.jar" in command)
            status = dict(
                line.split(":", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines()
            )
            print(f"Minute {minute}: {int(status['VmRSS'].split()[0]) / 1024:.1f} MB", flush=True)
        run.communicate()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        {"two-way": two_way, "eight": eight, "memory": memory}[sys.argv[1]](Path(scratch))
