"""Times the curves' operations with JMH, beside code that is not ours."""
