"""Which arms of two runs are alike, and what else differs between the runs."""

import shlex
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .._grouping import grouped
from ..format.manifest import Manifest
from ..format.settings import SETTINGS
from .setup import ArmSetup


class Difference(NamedTuple):
    kind: str  # version, host or setting
    name: str
    before: object
    after: object


def like_arms(before: Sequence[ArmSetup], after: Sequence[ArmSetup]) -> list[tuple[int, int]]:
    """Pairs of places in the two lists. Arms without an equal pair up if one thing changed."""
    pairs: list[tuple[int, int]] = []
    for changed in ("", "options", "engine", "link", "media", "curve", "suite"):
        old = _places(before, {place for place, _ in pairs}, changed)
        new = _places(after, {place for _, place in pairs}, changed)
        alone = (key for key in old if len(old[key]) == len(new.get(key, ())) == 1)
        pairs += [(old[key][0], new[key][0]) for key in alone]
    return sorted(pairs)


def run_differences(before: Manifest, after: Manifest) -> Iterator[Difference]:
    old, new = _facts(before), _facts(after)
    for key in sorted(old | new, key=lambda key: ("version", "host", "setting").index(key[0])):
        # A medium or link that only one run has shows in that setting.
        if old.get(key) != new.get(key) and (key[0] != "setting" or (key in old and key in new)):
            yield Difference(*key, old.get(key), new.get(key))


def _places(arms: Sequence[ArmSetup], taken: set[int], changed: str) -> dict[object, list[int]]:
    return grouped((_key(setup, changed), at) for at, setup in enumerate(arms) if at not in taken)


def _key(setup: ArmSetup, changed: str) -> object:
    arm = setup.arm
    suite = f"{arm.suite}:{arm.title}" if arm.commands else arm.suite
    layers = sorted(layer.partition(":") for layer in suite.lower().split("+"))
    family, _, options = zip(*layers, strict=True)
    parts = {"suite": family, "options": options, "curve": arm.curve, "engine": arm.engine}
    parts |= {"media": arm.media, "link": arm.link.lower()}
    ignored = {changed, "options"} if changed == "suite" else {changed}
    kept = (value for name, value in parts.items() if name not in ignored)
    return *kept, arm.endpoint, setup.media.kind, arm.point, arm.control


def _facts(manifest: Manifest) -> dict[tuple[str, str], object]:
    facts: dict[tuple[str, str], object] = {("version", n): v for n, v in manifest.versions.items()}
    hosts = {"server": manifest.server_host, "client": manifest.client_host}
    for end, host in hosts.items():
        for name, value in host.conditions().items() if host else ():
            if manifest.versions.get(name) != value:
                facts["host", f"{end}'s {name}"] = value
    settings = {**manifest.settings(), "shaper": manifest.shaper}
    facts |= {("setting", name): value for name, value in settings.items() if name in SETTINGS}
    facts.pop(("setting", "shard"), None)
    for name, medium in manifest.media.items():
        facts["setting", f"media {name}"] = f"{medium.codec}, {medium.format}"
        facts["setting", f"SHA-256 of {name}"] = medium.sha256
    for arm in manifest.arms:
        for plugin in arm.plugins:
            facts["setting", f"SHA-256 of the library {plugin.name}"] = plugin.sha256
        if own := arm.commands:
            facts["setting", f"server_command of {arm.title}"] = shlex.join(own.server)
            facts["setting", f"client_command of {arm.title}"] = shlex.join(own.client)
            facts["setting", f"SHA-256 of {arm.title}"] = own.sha256
    for name, link in manifest.links.items():
        facts["setting", f"link {name}, down"] = link.down
        facts["setting", f"link {name}, up"] = link.up
        if link.recording:
            facts["setting", f"SHA-256 of {name}"] = link.recording.sha256
    return facts
