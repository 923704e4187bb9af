"""The user's own programs as the ends of a call: their namespaces, and what the link saw."""
