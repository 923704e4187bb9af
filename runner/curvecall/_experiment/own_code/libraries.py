"""The shared libraries among an experiment's suites and engines, and what results call them."""

import os
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from curvecall_analysis.format.manifest import PluginRecord
from curvecall_analysis.format.settings import Settings

from ..._common.errors import BadInput
from ..._jvm.catalogue import BEST, STACKED, Protection, catalogue
from ..._jvm.plugins import Plugin, load_plugin, plugins_in
from .permission import is_library

_SHORT_DIGEST = 8


def ends_as_a_library(text: str) -> bool:
    return bool(re.search(r"\.(so|dylib)[.\d]*\s*$", text))


def layers_of(entry: str) -> list[str]:
    """A plus sign joins the layers of a suite, unless it is inside a path."""
    layers: list[str] = []
    for part in entry.split(STACKED):
        is_in_path = bool(layers) and is_library(entry) and not _is_ours(part)
        if is_in_path and not ends_as_a_library(layers[-1]) and not _is_ours(layers[-1]):
            layers[-1] += STACKED + part
        else:
            layers.append(part)
    return layers


def _is_ours(layer: str) -> bool:
    family = layer.partition(":")[0].strip().lower()
    return any(family == suite.name for suite in catalogue().suites)


def located_libraries(entry: str, folder: Path) -> str:
    """A suite or an engine, with its libraries found from the folder."""

    def located(path: str) -> str:
        expanded = os.path.expanduser(path)  # noqa: PTH111 (never raises)
        return expanded if folder == Path() else str(folder / expanded)

    if not is_library(entry):
        return entry
    return STACKED.join(located(each) if is_library(each) else each for each in layers_of(entry))


def library_paths(settings: Settings) -> list[str]:
    """Of those that would run. Arms by name take the place of the list of suites."""
    suites = [arm.suite for arm in settings.arm] or settings.suite
    entries = [*suites, *settings.engine, *(arm.engine for arm in settings.arm)]
    layers = (layer for entry in entries if is_library(entry) for layer in layers_of(entry))
    return list(dict.fromkeys(filter(is_library, layers)))


class Libraries:
    """Making one loads and checks them, so the settings must have come from `load_settings`."""

    def __init__(self, settings: Settings) -> None:
        self._by_path = {path: load_plugin(path) for path in library_paths(settings)}
        self.avoid(())

    def avoid(self, other_names: Iterable[str]) -> None:
        """Names the libraries so that none is taken for one of these."""
        plugins = {each.sha256: each for each in self._by_path.values()}
        self._names = _distinct_names(list(plugins.values()), other_names)

    def suite(self, entry: str) -> str:
        """As the catalogue takes it, with a reference in place of each path."""
        layers = ((self._by_path.get(layer), layer) for layer in layers_of(entry))
        return STACKED.join(plugin.reference if plugin else layer for plugin, layer in layers)

    def engine(self, entry: str) -> str:
        if not (plugin := self._by_path.get(entry)):
            return entry
        if not plugin.curves:
            raise BadInput(f"the library {entry} is no engine, as it names no curve")
        return plugin.reference

    def shown(self, referring: str) -> str:
        """A suite or an engine, with a name in place of each reference."""
        return STACKED.join(self._names.get(layer, layer) for layer in referring.split(STACKED))

    def ciphers_in(self, suite: str) -> list[PluginRecord]:
        return [
            PluginRecord(
                role="cipher",
                name=self.shown(each.reference),
                sha256=each.sha256,
                encrypts=each.encrypts,
                authenticates=each.authenticates,
            )
            for each in plugins_in(suite)
        ]

    def records(self, protection: Protection) -> tuple[PluginRecord, ...]:
        engines = (
            PluginRecord(role="engine", name=self.shown(each.reference), sha256=each.sha256)
            for each in plugins_in(protection.engine)
        )
        return *self.ciphers_in(protection.suite), *engines


def _distinct_names(plugins: list[Plugin], other_names: Iterable[str]) -> dict[str, str]:
    """By reference. None may pass for code of ours, or for another build in the same run."""
    ours = {each.name for each in catalogue().suites} | {each.name for each in catalogue().engines}
    taken = {*ours, BEST, *other_names}
    names = [f"own-{each.name}" if each.name in taken else each.name for each in plugins]
    counts = Counter(names)
    return {
        plugin.reference: f"{name}-{plugin.sha256[:_SHORT_DIGEST]}" if counts[name] > 1 else name
        for plugin, name in zip(plugins, names, strict=True)
    }
