"""The commands that are one end of a call: `serve`, `call` and `agent`."""
