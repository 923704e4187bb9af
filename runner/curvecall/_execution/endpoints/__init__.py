"""How to call: each kind of endpoint starts its processes, and gives its streams' logs."""
