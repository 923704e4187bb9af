"""Computes the figures of each trial and arm. `declarations` lists them all."""
