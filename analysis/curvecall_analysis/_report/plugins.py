"""The method's sentences on the user's own libraries."""

from collections.abc import Iterable, Iterator

from ..format.manifest import Arm, PluginRecord


def plugin_sentences(arms: Iterable[Arm]) -> Iterator[str]:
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
