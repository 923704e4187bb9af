package curvecall.client;

import curvecall.crypto.protection.Protection;
import java.nio.file.Path;

/** What the runner asks of the client. */
record Settings(
    byte[] callKey,
    Protection protection,
    String media,
    long patienceMs,
    long lingerMs,
    boolean pcap,
    boolean keylog,
    boolean warmup,
    boolean forward,
    Path folder) {}
