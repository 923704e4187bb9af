"""Draws the plots. Every module here but `selection` imports matplotlib, which is slow."""
