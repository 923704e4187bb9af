package curvecall.crypto.suite;

import java.io.IOException;

/**
 * A handshake that runs on the media's own path, as DTLS does, and gives keys for both directions.
 * Each end must first learn the other's fingerprint in a way that it trusts.
 */
public interface InBandHandshake {
  /** The path to the peer. It ends a handshake that takes too long by throwing. */
  interface Transport {
    int mtu();

    void send(byte[] datagram) throws IOException;

    /** Returns null if nothing came in that time. */
    byte[] receive(int waitMs) throws IOException;
  }

  /** A handshake that has ended at this end. The peer may still lack our last flight. */
  interface Session {
    Sealer sealer();

    Opener opener();

    /** Repeats the last flight whenever the protocol asks for that, until the transport throws. */
    void retransmit() throws IOException;
  }

  /** One end's part, once it knows the other's fingerprint. */
  interface Handshake {
    Session run(Transport transport) throws IOException;
  }

  byte[] fingerprint();

  /** {@code retryMs} is the first timer that suits the path's round trip. */
  Session connect(byte[] serverFingerprint, int retryMs, Transport transport) throws IOException;

  Session accept(byte[] clientFingerprint, int retryMs, Transport transport) throws IOException;
}
