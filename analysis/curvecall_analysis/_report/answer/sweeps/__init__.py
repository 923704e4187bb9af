"""A sweep's answer: where each arm breaks, and why."""
