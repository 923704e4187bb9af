"""What the live page of `run --watch` shows, as data. The runner serves it."""
