"""Turns media into RTP packets before any timing, and what arrived into a playable file."""
