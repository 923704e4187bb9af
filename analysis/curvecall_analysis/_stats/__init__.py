"""Compares each arm with the baseline of its media and link, by paired intervals."""
