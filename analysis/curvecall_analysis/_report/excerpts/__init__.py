"""A short stretch of what each arm's listener or viewer got, beside the original."""

from .clip import Clip
from .gathering import Excerpt, excerpts_of

__all__ = ["Clip", "Excerpt", "excerpts_of"]
