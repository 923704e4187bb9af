package curvecall.client;

import curvecall.rtp.control.Topology;

/**
 * What a call asks for, and how long it waits for a silent server and for the last packets. A
 * party's own stream starts {@code lag} of a packet's time late, so as not to follow the server's.
 */
public record CallTerms(
    String media, Topology topology, long patienceMs, long lingerMs, double lag) {}
