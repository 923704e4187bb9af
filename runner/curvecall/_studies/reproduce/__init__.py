"""Reruns what the papers claim, and judges each claim by a stated rule."""
