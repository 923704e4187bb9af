"""Usage: bench_commands.py

Measures how late the link between two programs is at 10 Mbit/s, by the programs' own clocks: from
just before a packet is sent until the receiver's kernel has it. The target is a median of 0.25 ms.
"""

import tempfile
from pathlib import Path

import numpy as np
from command_arms import LISTENER, experiment, sender
from product import run

_DELAY_MS = 40
_PACKETS_PER_S, _BYTES = 1042, 1200


def main():
    with tempfile.TemporaryDirectory() as scratch:
        file = experiment(Path(scratch), {"10 Mbit/s": (sender(_PACKETS_PER_S, _BYTES), LISTENER)})
        flags = ("--link", f"delay {_DELAY_MS}ms", "--repeats", 5, "--no-plots", "--allow-code")
        results = run(Path(scratch), file, *flags)
        for delays in sorted(results.folder.glob("trials/*/client/delays.txt")):
            late_ms = np.loadtxt(delays)[:, 1] / 1e6 - _DELAY_MS
            median, tail = np.percentile(late_ms, [50, 99])
            print(f"{len(late_ms)} packets were late by {median:.3f} ms; 99% by {tail:.3f} ms")
        [row] = results.summary
        print({key: row[key] for key in ("wire_kbps", "network_mean_ms", "loss_pct")})


if __name__ == "__main__":
    main()
