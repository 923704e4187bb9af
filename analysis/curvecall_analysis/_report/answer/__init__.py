"""The answer in words, for the terminal's last lines and the report's first screen."""
