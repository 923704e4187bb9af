"""A short stretch of what each arm's listener or viewer got, beside the original."""
