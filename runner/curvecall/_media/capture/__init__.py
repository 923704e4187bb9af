"""Finds the RTP streams in a capture, and replays them. No address leaves this package."""
