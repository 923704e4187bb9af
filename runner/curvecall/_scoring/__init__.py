"""After the calls: play out, decode, score."""

from .playing import play_out
from .stage import Scoring

__all__ = ["Scoring", "play_out"]
