"""`curvecall.run`: the caller's side, and the process in which the run takes place.

A run pins cores, handles signals and moves the temporary folder. In a process of its own, none of
that touches the caller, and the caller's threads and heap do not touch the times.
"""
