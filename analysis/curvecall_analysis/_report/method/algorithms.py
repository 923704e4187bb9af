"""The method's sentences on the cipher, MAC and KDF that each suite ran, and on libraries."""

from collections.abc import Iterable, Iterator, Sequence

from ..._grouping import grouped
from ..._text import listed, slug
from ...format.manifest import Algorithms, Arm, Manifest, PluginRecord


def algorithms(manifests: Sequence[Manifest]) -> Iterator[str]:
    """From the manifests, as an arm that several folders share may lack them in the older."""
    arms = [arm for manifest in manifests for arm in manifest.arms if arm.encrypts]
    arms = [arm for arm in arms if not arm.in_browser]
    by_suite = {
        suite: grouped((arm.algorithms, arm) for arm in own if arm.algorithms)
        for suite, own in grouped((arm.suite, arm) for arm in arms).items()
    }
    for suite, variants in by_suite.items():
        yield from _sentences(suite, variants)
    yield from _libraries(arm for manifest in manifests for arm in manifest.arms)
    if any(arm.readers and _has_sframe(arm) for arm in arms):
        yield (
            "In a conference under SFrame, each speaker drew a key of its own, and the agreed "
            "secret only protected that key on its way to a listener."
        )
    if unknown := [suite for suite, variants in by_suite.items() if not variants]:
        yield (
            f"The results do not record the cipher, MAC and KDF of {listed(unknown)}, which were "
            "that version's defaults for any option that is not named."
        )


def _has_sframe(arm: Arm) -> bool:
    """A library's name may hold the word too."""
    ours, _ = arm.suite_and_engine({own.sha256: "" for own in arm.plugins})
    return "sframe" in slug(ours)


def _sentences(suite: str, variants: dict[Algorithms, list[Arm]]) -> Iterator[str]:
    """In a sweep of a suite's option, each point after the first has only what differs."""
    first: list[str] = []
    for used, own in variants.items():
        clauses = [
            f"keys came from {used.key_agreement}",
            f"the KDF was {used.kdf}",
            f"the cipher was {used.cipher}",
            f"packets were authenticated by {used.mac}",
        ]
        points = [arm.point.key for arm in own if arm.point and len(variants) > 1]
        where = f" at {listed(points)}" if points else ""
        yield f"In {suite}{where}, {'; '.join(each for each in clauses if each not in first)}."
        first = first or clauses


def _libraries(arms: Iterable[Arm]) -> Iterator[str]:
    records = dict.fromkeys(record for arm in arms for record in arm.plugins)
    for each in records:
        yield (
            f"The {each.role} {each.name} was a shared library with the SHA-256 {each.sha256}. "
            f"In a check before the calls, it {_findings(each)}."
        )
        if each.encrypts is False:
            yield "It does not encrypt, as its packets showed their payloads."
    if records:
        whose = "that library's" if len({each.sha256 for each in records}) == 1 else "their"
        yield f"We claim nothing else about {whose} security."


def _findings(record: PluginRecord) -> str:
    if record.role == "engine":
        return "agreed with the generic engine"
    if record.authenticates:
        return "opened what it had sealed, and rejected every altered packet"
    return "opened what it had sealed, but also altered packets, so it does not authenticate"
