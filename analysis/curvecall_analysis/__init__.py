"""Reads curvecall's results folders. `load` and what it gives or raises are the stable part."""

from typing import TYPE_CHECKING

from ._errors import ResultsError

if TYPE_CHECKING:
    from ._load import Frames, load

__all__ = ["Frames", "ResultsError", "load"]


def __getattr__(name: str) -> object:
    # On first use, as the runner needs only the manifest, and pandas takes a second to import.
    if name in __all__:
        from . import _load

        return getattr(_load, name)
    raise AttributeError(name)
