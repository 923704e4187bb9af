"""A short stretch of what each arm's listener or viewer got, beside the original."""

from .beside import link_own_media, remove_linked_clips
from .clip import Clip
from .gathering import Excerpt, excerpts_of

__all__ = ["Clip", "Excerpt", "excerpts_of", "link_own_media", "remove_linked_clips"]
