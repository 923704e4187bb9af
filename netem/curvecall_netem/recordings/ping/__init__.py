"""The output of ping and fping, read by its structure, which is the same in every language."""

from .reading import is_ping, read_ping

__all__ = ["is_ping", "read_ping"]
