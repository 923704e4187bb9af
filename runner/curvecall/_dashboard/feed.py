"""What the page shows, as the run's thread hands it to the threads that serve browsers."""

import json
import threading
from collections.abc import Callable, Iterator, Mapping
from time import monotonic

PERIOD_S = 0.499  # a prime number of milliseconds, so that it does not keep meeting packets

Entries = Mapping[tuple[str, str], object]  # by kind and name


class Feed:
    """Keeps only the latest of each entry, so it grows with the arms and not with time."""

    def __init__(self) -> None:
        self.ended = threading.Event()
        self._lock, self._sampling = threading.Lock(), threading.Lock()
        self._entries: dict[tuple[str, str], str] = {}
        self._sample: Callable[[], Entries] = dict
        self._sampled_s = 0.0

    def publish(self, entries: Entries, sample: Callable[[], Entries] = dict) -> None:
        """Until the next call, `sample` gives more entries, but only while a browser looks."""
        encoded = _encoded(entries)
        with self._lock:
            self._entries |= encoded
            self._sample = sample

    def changes(self) -> Iterator[str]:
        """A JSON list in each period: first of all entries, and then of those that changed."""
        sent: dict[tuple[str, str], str] = {}
        while True:
            is_last = self.ended.is_set()
            self._take_sample()
            with self._lock:
                entries = dict(self._entries)
            yield f"[{','.join(text for key, text in entries.items() if text != sent.get(key))}]"
            if is_last:
                return
            sent = entries
            self.ended.wait(PERIOD_S)

    def _take_sample(self) -> None:
        """Browsers share a sample. The run's thread never waits for one."""
        with self._sampling:
            if monotonic() - self._sampled_s < PERIOD_S:
                return
            self._sampled_s, sample = monotonic(), self._sample
            encoded = _encoded(sample())
            with self._lock:
                if sample is self._sample:  # or else the call has ended meanwhile
                    self._entries |= encoded


def _encoded(entries: Entries) -> dict[tuple[str, str], str]:
    return {key: json.dumps([*key, value], separators=(",", ":")) for key, value in entries.items()}
