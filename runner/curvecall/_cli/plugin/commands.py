"""The commands `plugin header` and `plugin check`."""

from typing import Annotated

import typer

from ..._common.console import say
from ..._execution.agents.libraries import load_checked
from ..._jvm import plugins
from ..._jvm.catalogue import catalogue


def header() -> None:
    """Print curvecall.h, which says what a library must export."""
    print(plugins.header(), end="")


def check(path: Annotated[str, typer.Argument(metavar="LIBRARY")]) -> None:
    """Load a library, and check it as a run would."""
    plugin, checked = load_checked(path)
    print(f"{plugin.name}, SHA-256 {plugin.sha256}")
    if plugin.is_cipher:
        overhead = catalogue().suite(plugin.reference).overhead_bytes
        altered = "rejects altered packets" if plugin.authenticates else "does not authenticate"
        print(f"Its cipher adds at most {overhead} bytes, opens what it sealed, and {altered}.")
        if not plugin.encrypts:
            print("It does not encrypt: its packets show their payloads.")
    if checked:
        print(f"Its engine agrees with generic on {', '.join(checked)}.")
    if others := [name for name in plugin.curves if name not in checked]:
        say(f"warning: not checked on {', '.join(others)}, as `curve list` has no such name")
    print("Nothing else about its security was checked.")
