"""A user's own cipher or engine, in a shared library. Java loads and checks it, and Python never.

Only `load_plugin` takes a path. All else, and every order, names a library by its `reference`.
"""

import hashlib
import re
import zipfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from .._common.errors import BadInput, Failure
from .._common.installation import JARS
from .endings import PluginFault
from .launch import ask_tool, give_plugin

_DIGEST = re.compile(r"#([0-9a-f]{64})")
_ELF = b"\x7fELF"
_MACHINE = slice(18, 20)  # e_machine, in an ELF header
_MACHINES = {3: "x86", 21: "POWER", 40: "32-bit ARM", 62: "x86-64", 183: "ARM64", 243: "RISC-V"}


@dataclass(frozen=True)
class Plugin:
    path: str  # as the user wrote it
    sha256: str
    name: str
    is_cipher: bool
    encrypts: bool  # these two are what the check of a cipher found
    authenticates: bool
    curves: list[str]  # empty unless it is an engine

    @property
    def reference(self) -> str:
        return f"{self.name}#{self.sha256}"

    def check_on(self, curve: str) -> bool:
        """Refuses it if it disagrees with `generic`. False if it lacks that `Curve.reference`."""
        return _check_engine(self.sha256, curve)


_LOADED: dict[str, Plugin] = {}


def header() -> str:
    with zipfile.ZipFile(JARS / "tools.jar") as jar:
        return jar.read("curvecall.h").decode()


def load_plugin(path: str) -> Plugin:
    """Runs the library's code, so the path must be one that this host's user has allowed."""
    sha256 = digest_of(path)
    _refuse_another_cpu(path)
    give_plugin(sha256, path, authenticates=True)
    plugin = Plugin(path, sha256, **_check(path, "check-plugin", sha256))
    if not plugin.is_cipher and not plugin.curves:
        raise BadInput(f"the library {path} has no cipher, and names no curve")
    if plugin.is_cipher and not plugin.authenticates:
        give_plugin(sha256, path, authenticates=False)
    _LOADED[sha256] = plugin
    return plugin


def loaded_plugins() -> list[Plugin]:
    return list(_LOADED.values())


def plugins_in(*names: str) -> list[Plugin]:
    """Those that some suites or engines refer to."""
    return [plugin_with(each) for each in dict.fromkeys(_DIGEST.findall(" ".join(names)))]


def digests_in(*names: str) -> str | None:
    return "+".join(each.sha256 for each in plugins_in(*names)) or None


def plugin_with(sha256: str) -> Plugin:
    if sha256 not in _LOADED:
        raise BadInput(f"this host was given no library with SHA-256 {sha256}")
    return _LOADED[sha256]


def is_reference(name: str) -> bool:
    return bool(_DIGEST.search(name))


def with_paths(text: str) -> str:
    """For a message, with each library as the user wrote it."""
    for plugin in plugins_in(text):
        text = text.replace(plugin.reference, plugin.path)
    return text


def digest_of(path: str) -> str:
    try:
        if Path(path).exists() and not Path(path).is_file():  # a pipe would never end
            raise BadInput(f"the library {path} is not a file")
        with Path(path).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise BadInput(f"cannot read the library {path}: {error.strerror}") from None


@cache
def _check_engine(sha256: str, curve: str) -> bool:
    return bool(_check(plugin_with(sha256).path, "check-engine", sha256, curve))


def _check(path: str, *question: str) -> Any:
    """Nothing has been timed yet, so a fault is the input's."""
    try:
        return ask_tool(*question)
    except PluginFault as error:
        raise BadInput(str(error)) from None
    except Failure as error:
        raise BadInput(f"the library {path} could not be checked: {error}") from None


def _refuse_another_cpu(path: str) -> None:
    """Linux's loader would say only that there is no such file."""
    theirs, ours = _cpu_of(Path(path)), _cpu_of(JARS / "native.so")
    if theirs and ours and theirs != ours:
        raise BadInput(f"the library {path} was built for {theirs}, and this CPU is {ours}")


def _cpu_of(library: Path) -> str | None:
    if not library.exists():
        return None
    with library.open("rb") as file:
        start = file.read(_MACHINE.stop)
    if not start.startswith(_ELF) or len(start) < _MACHINE.stop:
        return None
    machine = int.from_bytes(start[_MACHINE], "little" if start[5] == 1 else "big")
    return _MACHINES.get(machine, f"ELF machine {machine}")
