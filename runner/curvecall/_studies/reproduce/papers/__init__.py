"""What each paper claims, with its published figures, and how we measure each claim."""
