"""The `curvecall` command. From Python, `run`, `load` and what they give or raise are public."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from curvecall_analysis import Frames, ResultsError, load

    from ._python.calling import InputError, RunError, run

__all__ = ["Frames", "InputError", "ResultsError", "RunError", "load", "run"]


def __getattr__(name: str) -> object:
    # On first use, as the command needs none of them, and pandas takes a second to import.
    if name in ("InputError", "RunError", "run"):
        return getattr(import_module("._python.calling", __name__), name)
    if name in __all__:
        return getattr(import_module("curvecall_analysis"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
