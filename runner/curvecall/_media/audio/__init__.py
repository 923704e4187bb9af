"""The audio codecs, and how the sound of a file is converted for them."""
