"""The report of `curvecall demo`, from the folders of its runs. It is not for other programs."""

from .packets import EciesSizes
from .story import CLEAN, NARROW, TAMPERED, Story, tell_story

__all__ = ["CLEAN", "NARROW", "TAMPERED", "EciesSizes", "Story", "tell_story"]
