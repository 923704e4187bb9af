"""Times the curves' operations with JMH, beside those of other libraries (the peers)."""
