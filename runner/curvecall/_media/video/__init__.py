"""The video payload formats, and how the pictures of a file are converted for them."""
