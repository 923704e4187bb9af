"""Reads recordings of real links. Import it by its own name, as it loads NumPy."""

from .reading import OPTIONS, read_recording
from .series import Chances, Delays, Recording, Series

__all__ = ["OPTIONS", "Chances", "Delays", "Recording", "Series", "read_recording"]
