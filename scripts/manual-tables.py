"""Writes the manual's tables of settings, suites and columns from their declarations."""

import argparse
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from curvecall._jvm.catalogue import catalogue
from curvecall_analysis._metrics.declarations import METRICS
from curvecall_analysis.format.settings import SETTINGS, Topic, default_of

REFERENCE = Path(__file__).resolve().parents[1] / "docs" / "reference"
START = "<!-- scripts/manual-tables.py writes this -->"
END = "<!-- end -->"

# The page that says more about a setting.
SEE = {
    "curve": "curves.md",
    "suite": "suites.md",
    "media": "media.md",
    "link": "links.md",
    "repeats": "../method/verdicts.md#running-until-there-is-an-answer",
    "watch": "../how-to/watch.md",
    "out": "results.md",
    "engine": "engines.md",
    "arm": "#arms-by-name",
    "endpoint": "../how-to/browser.md",
    "sweep": "../how-to/sweep.md",
    "precompute": "engines.md#precomputation",
    "codec": "media.md#options-of-opus",
    "video_codec": "media.md#h264-and-vp8",
    "repair": "protocol.md#repair",
    "shaper": "links.md#shapers",
    "tamper": "../how-to/tamper.md",
    "two_way": "../how-to/conference.md",
    "parties": "../how-to/conference.md",
    "setup_only": "../how-to/call-setup.md",
    "client_slowdown": "../how-to/sweep.md#model-a-slow-device",
    "budget": "../how-to/gate.md#budgets",
    "margin": "../method/verdicts.md",
    "playout": "../method/metrics.md#what-the-listener-gets",
    "score": "../method/metrics.md#scores-from-the-sound",
    "awake": "../method/verdicts.md#a-quiet-host",
    "rerun": "../method/verdicts.md#stalls",
    "pcap": "suites.md#inspect-the-packets",
    "keylog": "suites.md#the-key-log",
    "shard": "../how-to/shards.md",
    "server": "../how-to/two-hosts.md",
}


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(cells: Sequence[str]) -> str:
        return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"

    return "\n".join([line(headings), "|---" * len(headings) + "|", *map(line, rows)])


def as_code(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def default_in_words(name: str) -> str:
    if words := SETTINGS[name].default_in_help:
        return words
    default = default_of(name)
    if isinstance(default, bool):
        return "on" if default else "off"
    if isinstance(default, int | float):
        return f"{default:g}"
    if not default:
        return ""
    return f"`{','.join(default) if isinstance(default, list) else default}`"


def settings() -> str:
    def row(name: str) -> tuple[str, str, str]:
        cell = f"[`{name}`]({SEE[name]})" if name in SEE else f"`{name}`"
        return cell, default_in_words(name), SETTINGS[name].help

    return "\n\n".join(
        table(
            (topic.value, "Default", "Meaning"),
            (row(name) for name, each in SETTINGS.items() if each.topic is topic),
        )
        for topic in Topic
    )


def suites() -> str:
    every = catalogue().suites
    alike: dict[tuple[str, str], list[str]] = defaultdict(list)
    for suite in every:
        alike[suite.protects, suite.does_not_protect].append(suite.name)
    kinds = table(
        ("Suite", "Adds, bytes", "By default"),
        ((f"`{each.name}`", str(each.overhead_bytes), each.description) for each in every),
    )
    promises = table(
        ("Suite", "Protects", "Does not protect"),
        ((as_code(names), *promise) for promise, names in alike.items()),
    )
    curveless = as_code(each.name for each in every if not each.uses_curve)
    return f"{kinds}\n\nThese ignore `--curve` and `--engine`: {curveless}.\n\n{promises}"


def columns() -> str:
    alike: dict[str, list[str]] = defaultdict(list)
    for metric in METRICS:
        if not metric.meaning:
            sys.exit(f"the column {metric.key} has no meaning; give its Metric one")
        if metric.value.of_arm:
            alike[metric.meaning].append(metric.key)
    return table(("Column", "Meaning"), ((as_code(keys), text) for text, keys in alike.items()))


def rewritten(page: Path, tables: str) -> str:
    text, count = re.subn(
        f"{re.escape(START)}.*?{re.escape(END)}",
        lambda _: f"{START}\n\n{tables}\n\n{END}",
        page.read_text(encoding="utf-8"),
        flags=re.DOTALL,
    )
    if count != 1:
        sys.exit(f"{page.name} must have {START} and {END} once each")
    return text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing; exit 1 if stale")
    only_check = parser.parse_args().check
    tables = {"settings.md": settings(), "suites.md": suites(), "results.md": columns()}
    for name, fresh in tables.items():
        page = REFERENCE / name
        if (text := rewritten(page, fresh)) == page.read_text(encoding="utf-8"):
            continue
        if only_check:
            sys.exit(f"{name} is stale; run .venv/bin/python scripts/manual-tables.py")
        page.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
