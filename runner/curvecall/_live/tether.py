"""A program that runs gst-launch until its own input closes, so none outlives a killed parent.

Standard output is gst-launch's. Standard error gets one line, and only if gst-launch fails.
That line may be saved in the results, so it has none of the description's values.
"""

import os
import re
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from itertools import pairwise

_GRACE_S = 3
_HIDDEN = "(hidden)"
_NAME = r"[A-Za-z][\w-]*"
_PLAIN_WORD = r"[(']?[\w'.-]*[)']?[.,:;!?]?"
_LEAST_SECRET_LETTERS = 5  # shorter parts of a value, such as "file", are words of messages too
_stopping = threading.Event()


def _stop_at_end_of_input(child: subprocess.Popen[str]) -> None:
    os.read(0, 1)
    _stopping.set()
    child.send_signal(signal.SIGINT)
    with suppress(subprocess.TimeoutExpired):
        child.wait(_GRACE_S)
    child.kill()


def _without_values(message: str, command: list[str]) -> str:
    """GStreamer may quote any part of the description, or an address that it was sent on to."""
    names, values = _names_and_values(command)

    def shown(found: re.Match[str]) -> str:
        text = found[0]
        if found["quoted"] is not None:
            return text if found["quoted"] in names else f'"{_HIDDEN}"'
        is_value = not values.isdisjoint([text.strip("()'.,:;!?"), *re.findall(r"\w+", text)])
        return text if re.fullmatch(_PLAIN_WORD, text) and not is_value else _HIDDEN

    return re.sub(r'"(?P<quoted>.*?)"(?=[.,:]?(?: |$))|\S+', shown, message)


def _names_and_values(command: list[str]) -> tuple[set[str], set[str]]:
    """The names are those of elements and properties. The values come whole and in parts."""
    names, values = set(), set()
    for before, word in pairwise(command):
        name, is_property, value = word.partition("=")
        is_element = before == "!" or before.startswith("--")
        if re.fullmatch(_NAME, name) and (is_property or is_element):
            names.add(name)
        else:
            value = word
        values |= {value, *re.findall(rf"\w{{{_LEAST_SECRET_LETTERS},}}", value)}
    return names, values - names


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
            reason = reason or _without_values(found[1], command)
    if (status := child.wait()) and not _stopping.is_set():
        reason = reason or f"GStreamer ended with status {status}"
    if reason:
        print(reason, file=sys.stderr)
    return 1 if reason else 0


if __name__ == "__main__":
    sys.exit(_main(sys.argv[1:]))
