package curvecall.netem;

/**
 * One direction of a link, in netem's terms; chances are from 0 to 1. The jitter table holds
 * equally likely offsets from the delay. Random loss is the Gilbert-Elliott model that never turns
 * bad. A rate of 0 means no limit, and is counted over each datagram plus {@code headerBytes}. Of
 * those, {@code uncheckedBytes} are under no checksum, so a bit flipped there does no harm.
 */
public record Shape(
    long delayNs,
    long[] jitterTableNs,
    double toBad,
    double toGood,
    double lossWhenBad,
    double lossWhenGood,
    double duplicate,
    double corrupt,
    double reorder,
    int gap,
    long rateBps,
    int headerBytes,
    int uncheckedBytes,
    int limit) {}
