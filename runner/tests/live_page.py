"""Opens the live page of `run --watch`, in a browser or as plain HTTP."""

import json
import re
from contextlib import contextmanager
from types import SimpleNamespace
from unittest.mock import patch

import browser

_ONLY_LOOPBACK = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


@contextmanager
def loopback_browser(profile):
    with (
        patch.object(browser, "_FLAGS", (*browser._FLAGS, _ONLY_LOOPBACK)),
        browser.chromium(profile) as tab,
    ):
        yield tab


def visit(tab, url):
    tab.open(SimpleNamespace(as_uri=lambda: url))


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
