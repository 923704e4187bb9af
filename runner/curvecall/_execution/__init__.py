"""Makes calls, and records them in a results folder. driver.py starts every one."""
