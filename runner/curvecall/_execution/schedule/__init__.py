"""When to call: which trials run together, and which run again. It never knows how."""
