"""A program that runs gst-launch until its own input closes, so none outlives a killed parent.

Standard output is gst-launch's. Standard error gets one line, and only if gst-launch fails.
"""

import os
import re
import signal
import subprocess
import sys
import threading
from contextlib import suppress

_GRACE_S = 3
_stopping = threading.Event()


def _stop_at_end_of_input(child: subprocess.Popen[str]) -> None:
    os.read(0, 1)
    _stopping.set()
    child.send_signal(signal.SIGINT)
    with suppress(subprocess.TimeoutExpired):
        child.wait(_GRACE_S)
    child.kill()


def _main(command: list[str]) -> int:
    child = subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        errors="replace",
        env=os.environ | {"LC_ALL": "C.UTF-8", "LANGUAGE": ""},  # we match its English messages
    )
    threading.Thread(target=_stop_at_end_of_input, args=[child], daemon=True).start()
    assert child.stderr
    reason = None
    for line in child.stderr:
        if found := re.match(
            r"(?:ERROR: |WARNING: (?=erroneous))(?:from element \S*:(?=\S))?(.*)", line
        ):
            reason = reason or found[1]
    if (status := child.wait()) and not _stopping.is_set():
        reason = reason or f"GStreamer ended with status {status}"
    if reason:
        print(reason, file=sys.stderr)
    return 1 if reason else 0


if __name__ == "__main__":
    sys.exit(_main(sys.argv[1:]))
