"""Builds the jars and the native engine, and puts them, the C and the samples into a wheel."""

import re
import subprocess
import sysconfig
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_DATA = (
    "build/jars/*.jar",
    "build/jars/catalogue.json",
    "build/jars/native.so",
    "build/jars/native.txt",
    "shared-crypto/src/main/c/**/*.[ch]",  # a browser's WebAssembly is compiled when it is needed
    "media-samples/*.wav",
    "media-samples/*.mjpeg",
)


class JarsHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return  # it finds them in the clone
        root = Path(self.root)
        if subprocess.run(["bash", root / "scripts" / "setup", "jars"]).returncode:
            raise SystemExit("curvecall: the jars could not be built; the reason is above")
        if (root / "build/jars/native.so").exists():
            # Java loads the library, so any Python will do.
            platform = re.sub(r"[-.]", "_", sysconfig.get_platform())
            build_data.update(pure_python=False, tag=f"py3-none-{platform}")
        for file in (file for pattern in _DATA for file in root.glob(pattern)):
            build_data["force_include"][str(file)] = f"curvecall/data/{file.relative_to(root)}"
