"""The target that scripts/fuzz gives to atheris: a recording is refused in a line, or is a link."""

import sys
from pathlib import Path

import atheris
import numpy as np
import pandas as pd  # noqa: F401  (loaded now, or its first use would look like a hang)

with atheris.instrument_imports(include=["curvecall_netem"]):
    from curvecall_netem._errors import LinkError
    from curvecall_netem.recordings import read_recording

from test_pings import STAMPS, layouts

from curvecall._common.files import text_of

OTHER_SEEDS = [
    "time_s,delay_ms\n0,5\n1,lost\n2,7.5\n",
    '"Time";"RTT"\n"2.3.2026 09:00:00";"5,5"\n"2.3.2026 09:00:01";""\n',
    "[1700000000.1] a : [0], 64 bytes, 5.0 ms (5.0 avg)\n[1700000000.3] a : [1], timed out",
    "seq=0 rtt=5ms rd=2ms sd=3ms ipdv=n/a\nseq=2 rtt=900µs rd=400µs sd=500µs ipdv=4.1ms\n",
    "1\n1\n4\n9\n",
]


def check(data):
    FILE.write_bytes(data)
    for options in ({}, {"step": "1s"}):
        try:
            found = read_recording(FILE, options, text_of).down
        except LinkError as error:
            refusal = str(error)
            assert len(refusal.splitlines()) == 1, refusal
            continue
        if hasattr(found, "delays_ms"):
            assert np.nanmin(found.delays_ms) >= 0
            assert (np.diff(found.times_ms, append=found.period_ms) >= 0).all()


if __name__ == "__main__":
    FILE = Path(sys.argv[-1]).with_name("recording")
    seeds = [content for stamp in STAMPS for _, content, _ in layouts([5, None, 7], stamp)]
    for number, seed in enumerate([*seeds, *map(str.encode, OTHER_SEEDS)]):
        Path(sys.argv[-1], f"seed{number}").write_bytes(seed)
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
