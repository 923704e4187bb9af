"""Keeps an experiment that someone else wrote from running code, unless the user allows it."""

import re
import shlex
from collections.abc import Iterable, Iterator

from curvecall_analysis.format.manifest import Manifest
from curvecall_analysis.format.named_arm import NamedArm, named_arms

from ..._common.errors import BadInput

SETTINGS_WITH_CODE = "suite", "engine", "arm"


def is_library(entry: str) -> bool:
    """Whether a suite or an engine is the path of a shared library, and none of our names."""
    return bool(re.search(r"/|\.(so|dylib)\b", entry))


def refuse_code(entries: Iterable[object], origin: str) -> None:
    """For those of a setting that the command line did not give."""
    if code := list(dict.fromkeys(each for entry in entries for each in _code_in(entry))):
        raise BadInput(
            f"{origin} would run {', and '.join(code)}. That code could do all that you can: "
            "if you trust it, add --allow-code"
        )


def refuse_recorded_code(manifest: Manifest, origin: str) -> None:
    lists = (manifest.experiment.get(name) for name in ("suite", "engine"))
    names = [entry for each in lists if isinstance(each, list) for entry in each]
    # A resumed run loads these, whatever they look like.
    files = [each if is_library(each) else f"./{each}" for each in manifest.plugin_files.values()]
    unnamed = [
        file for file in files if not any(file in name for name in names if isinstance(name, str))
    ]
    refuse_code([*named_arms(manifest.arms), *names, *unnamed], origin)


def _code_in(entry: object) -> Iterator[str]:
    if isinstance(entry, NamedArm):
        for words in filter(None, (entry.server_command, entry.client_command)):
            yield f"the command `{_visible(shlex.join(words))}`"
        yield from _code_in(entry.suite)
        yield from _code_in(entry.engine)
    elif isinstance(entry, str) and is_library(entry):
        yield f"the library `{_visible(entry)}`"


def _visible(text: str) -> str:
    """With escapes, as a control character could hide a part of it from the terminal."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)
