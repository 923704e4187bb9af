"""Finds the live page of `run --watch`, and reads its feed."""

import json
import re


def line_with(words, run):
    """Reads the run's messages up to that line."""
    for line in run.stderr:
        if words in line:
            return line
    raise AssertionError(f"the run ended without saying {words!r}")


def url_of(run):
    return re.search(r"http://\S+", line_with("Live page: ", run))[0]


def shown(feed):
    """What a browser that came now would get, by kind and name."""
    return {(kind, name): value for kind, name, value in json.loads(next(feed.changes()))}
