"""Opens a results folder, and saves its manifest."""

from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, ValidationError

from .._errors import ResultsError
from .._text import first_problem
from . import files
from .live_source import hide_secrets
from .manifest import FORMAT_VERSION, Manifest


@dataclass(frozen=True)
class Folder:
    path: Path
    manifest: Manifest
    processor: str | None = None  # set if its arms are kept apart from those on other CPUs


class _Versioned(BaseModel):
    format_version: int


def open_folder(path: Path) -> Folder:
    file = path / files.MANIFEST
    try:
        content = file.read_bytes()
        # The version comes first, as a newer format may not parse at all.
        version = _Versioned.model_validate_json(content).format_version
        if version > FORMAT_VERSION:
            raise ResultsError(
                f"{path} has format_version {version}, but this curvecall reads up to "
                f"{FORMAT_VERSION}: update curvecall"
            )
        manifest = Manifest.model_validate_json(content)
    except OSError as error:
        if not file.exists() and (path / files.SUMMARY).exists():
            raise ResultsError(
                f"{path} has an analysis, but no logs: give the folders that it was made from"
            ) from error
        raise ResultsError(
            f"{path} is not a results folder: cannot read {file.name} ({error.strerror})"
        ) from error
    except ValidationError as error:
        raise ResultsError(f"{file} is not a curvecall manifest: {first_problem(error)}") from error
    _check_references(file, manifest)
    hide_secrets(manifest)
    return Folder(path, manifest)


def save_manifest(folder: Path, manifest: Manifest) -> None:
    files.write_atomically(folder / files.MANIFEST, manifest.model_dump_json(indent=2) + "\n")


def _check_references(file: Path, manifest: Manifest) -> None:
    labels = {arm.label for arm in manifest.arms}
    for kind, used, defined in (
        ("media", {arm.media_key for arm in manifest.arms}, set(manifest.media)),
        ("link", {arm.link_key for arm in manifest.arms}, set(manifest.links)),
        ("arm", {trial.arm for trial in manifest.trials}, labels),
    ):
        if undefined := used - defined:
            raise ResultsError(f"{file} uses the {kind} {min(undefined)!r} without defining it")
