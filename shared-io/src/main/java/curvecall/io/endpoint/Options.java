package curvecall.io.endpoint;

import curvecall.rtp.control.Topology;

/**
 * What both ends are told alike. A process warms up for calls of the topology. {@code slowdown}
 * models a slower device. If {@code supervised}, the runner watches the other end, so no silence
 * cuts media short.
 */
public record Options(
    Topology topology,
    boolean precompute,
    boolean keylog,
    boolean warmup,
    double slowdown,
    boolean supervised) {}
