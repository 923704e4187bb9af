package curvecall.client;

/** What a call asks for, and how long it waits for a silent server and for the last packets. */
public record CallTerms(String media, long patienceMs, long lingerMs) {}
