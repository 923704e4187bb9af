"""Each host has its own copies of a run's libraries. A runner and an agent only compare digests."""

from collections.abc import Iterable

from curvecall_analysis.format.manifest import Arm

from ..._common.errors import BadInput
from ..._jvm.catalogue import catalogue
from ..._jvm.plugins import Plugin, load_plugin, plugin_with
from .interface import ServerAgent


def load_checked(path: str) -> tuple[Plugin, list[str]]:
    """For when no run says which curves matter. Also gives the built-in ones that it passed on."""
    plugin = load_plugin(path)
    named = (each.name for each in catalogue().curves if each.name in plugin.curves)
    return plugin, [name for name in named if plugin.check_on(name)]


def refuse_unlike_copies(server: ServerAgent, arms: Iterable[Arm]) -> None:
    needed = {record.sha256: plugin_with(record.sha256) for arm in arms for record in arm.plugins}
    theirs = server.plugins() if needed else {}
    for own in (plugin for sha256, plugin in needed.items() if sha256 not in theirs):
        builds = [sha256[:12] for sha256, name in theirs.items() if name == own.name]
        found = f"another build, {' and '.join(builds)}" if builds else "no copy"
        raise BadInput(
            f"the library {own.path} has the SHA-256 {own.sha256[:12]}, and the server's agent has "
            f"{found}: copy the file to its host, and start it with --library FILE"
        )
