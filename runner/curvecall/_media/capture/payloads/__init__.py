"""What a captured payload says of its codec and its frame."""
