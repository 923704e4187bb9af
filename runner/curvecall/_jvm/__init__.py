"""Our Java processes: starting them, their typed orders and events, and the catalogue."""
