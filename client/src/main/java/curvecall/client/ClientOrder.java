package curvecall.client;

import curvecall.crypto.protection.Protection;

/** The client's first order, which holds for all its calls. */
public record ClientOrder(
    byte[] callKey,
    Protection protection,
    boolean pcap,
    boolean keylog,
    boolean warmup,
    double slowdown) {}
