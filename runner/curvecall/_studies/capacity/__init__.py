"""The most calls that one host carries at once."""
