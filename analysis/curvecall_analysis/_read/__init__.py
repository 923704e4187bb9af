"""Merges results folders, checks each trial's logs, and joins them into packet timings."""
