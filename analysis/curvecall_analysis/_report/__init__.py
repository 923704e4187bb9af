"""Puts the figures into words and tables: the HTML page, the LaTeX and the terminal's table."""
