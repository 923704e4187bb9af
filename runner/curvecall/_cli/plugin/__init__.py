"""The subcommands of `plugin`, for the writer of a library."""
