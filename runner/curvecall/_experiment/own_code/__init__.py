"""The user's own commands and libraries: where they are, and who may allow them to run."""
