"""The files that an agent has been given. A request names one by its digest, never by a path."""

import hashlib
from pathlib import Path

from ..._common.errors import Failure


class FileStore:
    def __init__(self) -> None:
        self._files: dict[str, Path] = {}

    def add(self, file: Path) -> str:
        with file.open("rb") as stream:
            digest = hashlib.file_digest(stream, "sha256").hexdigest()
        self._files[digest] = file
        return digest

    def get(self, digest: str, refusal: str) -> Path:
        if digest not in self._files:
            raise Failure(refusal)
        return self._files[digest]
