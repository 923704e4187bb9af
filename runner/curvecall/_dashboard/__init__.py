"""The live page of `run --watch`: its web server, and what the run tells it."""
