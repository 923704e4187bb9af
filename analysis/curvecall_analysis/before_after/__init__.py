"""`compare`: two runs or two benches side by side, and the gate. It is not for other programs."""

from .benches import compare_benches, is_bench
from .changes import BeforeAndAfter
from .runs import compare_folders

__all__ = ["BeforeAndAfter", "compare_benches", "compare_folders", "is_bench"]
