"""Compiles the native engine's C to WebAssembly, with only the field that a curve needs."""

import hashlib
import os
import shutil
import struct
import subprocess
import tempfile
from base64 import b64decode
from functools import cache
from pathlib import Path

from ..._common.errors import BadInput
from ..._common.installation import C_SOURCES
from ..._jvm.launch import ask_tool

_CLANG = ("clang", "--target=wasm32")
_COMPILE = (
    "-c",
    "-std=gnu11",
    "-O2",
    "-nostdlibinc",
    "-mbulk-memory",  # for memcpy and memset
)
# With an -O here, clang would also run any wasm-opt that it finds, which may undo our masks.
# With the stack first, an overflow traps.
_LINK = ("-nostdlib", "-Wl,--no-entry,--stack-first,-z,stack-size=262144")
_START_OF_CURVE = struct.Struct("<16s16xq")  # the form and the words, of curve.h


def obstacle_to_webassembly() -> str | None:
    remedy = "install clang and lld (on macOS, put Homebrew's llvm first on the PATH)"
    if not shutil.which(_CLANG[0]):
        return f"there is no clang on the PATH: {remedy}"
    empty_module = [*_CLANG, *_LINK, "-x", "c", "-", "-o", "-"]
    if subprocess.run(empty_module, input=b"", capture_output=True).returncode:
        return f"this clang cannot make WebAssembly: {remedy}"
    return None


def engine_file(curve: str) -> Path:
    """The module for a `Protection.curve`. The first use of a field takes seconds."""
    form, words = _field_of(curve)
    folder = _cache_folder() / _digest()
    module = folder / f"{form}-{words}.wasm"
    if module.exists():
        return module
    if obstacle := obstacle_to_webassembly():
        raise BadInput(f"ECIES in a browser needs a compiler for WebAssembly, but {obstacle}")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        _build(module, [f"-DFORM={form}", f"-DWORDS={words}"])
    except OSError as error:
        raise BadInput(
            f"cannot keep the WebAssembly in {folder}: {error.strerror}. "
            "Set XDG_CACHE_HOME to another folder"
        ) from None
    return module


@cache
def _field_of(curve: str) -> tuple[str, int]:
    form, words = _START_OF_CURVE.unpack_from(b64decode(ask_tool("describe-natively", curve)))
    return form.rstrip(b"\0").decode(), words


def _cache_folder() -> Path:
    """The user's own, as an installation may be read-only."""
    caches = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(caches, "curvecall", "webassembly").absolute()


def _digest() -> str:
    digest = hashlib.sha256(repr((_COMPILE, _LINK)).encode())
    for source in sorted(C_SOURCES.rglob("*.[ch]")):
        digest.update(source.read_bytes())
    return digest.hexdigest()[:16]


def _build(module: Path, field: list[str]) -> None:
    """Files get their names by renaming, so two runs at once never see half of one."""
    compile_ = [*_COMPILE, "-I", str(C_SOURCES), "-I", str(C_SOURCES / "wasm")]
    group = module.with_name("group.o")  # the same for all fields
    with tempfile.TemporaryDirectory(dir=module.parent) as name:
        draft = Path(name)
        if not group.exists():
            _clang(draft, *compile_, C_SOURCES / "group.c")
            (draft / group.name).replace(group)
        own = ("field/field.c", "wasm/exports.c", "wasm/wide.c")
        _clang(draft, *compile_, *field, *(C_SOURCES / source for source in own))
        _clang(draft, *_LINK, group, *sorted(draft.glob("*.o")), "-o", module.name)
        (draft / module.name).replace(module)


def _clang(folder: Path, *arguments: str | Path) -> None:
    command = [*_CLANG, *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    if done.returncode:
        errors = (line for line in done.stderr.splitlines() if "error" in line)
        cause = next(errors, f"it ended with status {done.returncode}")
        raise BadInput(f"clang could not build the WebAssembly: {cause}")
