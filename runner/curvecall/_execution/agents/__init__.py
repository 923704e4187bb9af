"""The agents that start and stop a trial's server and link, in this process or over TCP."""
