"""Sends probes through links, and sets what was measured beside what was asked."""
