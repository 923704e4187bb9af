"""The subcommands of `curve` that audit and derive curves."""
