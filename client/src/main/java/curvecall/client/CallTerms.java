package curvecall.client;

import curvecall.rtp.handshake.CallKind.Flow;

/**
 * What a call asks for, and how long it waits for a silent server and for the last packets. The
 * client's own stream starts {@code phase} of a packet's time late, so as not to follow the
 * server's. If {@code supervised}, the runner watches the server, so no silence cuts media short.
 */
public record CallTerms(
    String media, Flow flow, long patienceMs, long lingerMs, double phase, boolean supervised) {}
