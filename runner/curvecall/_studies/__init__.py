"""Measurements and checks other than an experiment's run."""
