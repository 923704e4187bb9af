"""How a run was made: in paragraphs for a paper, and as a command that repeats it."""
