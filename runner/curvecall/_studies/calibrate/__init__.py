"""Sends probes through links, and compares what was measured with what was asked."""
