"""Chromium as the ends of a call: its page, and the keys and WebAssembly of that page's ciphers."""
