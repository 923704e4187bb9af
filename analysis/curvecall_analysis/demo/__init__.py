"""The report of `curvecall demo`, from the folders of its runs. It is not for other programs."""

from .packets import Sizes
from .story import SPEECH, TAMPERED, VIDEO, Story, tell_story

__all__ = ["SPEECH", "TAMPERED", "VIDEO", "Sizes", "Story", "tell_story"]
