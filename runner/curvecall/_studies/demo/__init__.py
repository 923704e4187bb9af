"""The calls of `demo`, and what an eavesdropper makes of their packets."""
