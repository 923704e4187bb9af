package curvecall.bench.workload;

import java.security.GeneralSecurityException;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import java.util.logging.Level;
import org.jitsi.srtp.SrtpCryptoContext;
import org.jitsi.srtp.SrtpErrorStatus;
import org.jitsi.srtp.SrtpPolicy;
import org.jitsi.utils.ByteArrayBuffer;
import org.jitsi.utils.logging2.LoggerImpl;

/**
 * Jitsi's SRTP, which picks the fastest of OpenSSL, the JDK and Bouncy Castle. Its replay check is
 * off, because our suites are timed without one.
 */
final class JitsiSrtp {
  static final Set<String> SUITES = Set.of("srtp", "srtp-gcm");

  private static final int ROOM_FOR_TAG = 16;

  private JitsiSrtp() {}

  /** Takes the secrets of one of our calls. Each run returns its {@link Buffer}. */
  static Workload workload(String operation, String suite, Map<String, byte[]> secrets, int bytes)
      throws Exception {
    Buffer buffer = new Buffer(PacketWorkloads.HEADER_BYTES + bytes + ROOM_FOR_TAG);
    byte[][] plain = new byte[Workload.INPUTS][];
    Arrays.setAll(
        plain, i -> Arrays.copyOf(PacketWorkloads.header(i), PacketWorkloads.HEADER_BYTES + bytes));
    SrtpCryptoContext sender = context(true, suite, secrets);
    Workload seal = i -> buffer.after(sender.transformPacket(buffer.holding(plain[i])));
    if (operation.equals("seal")) {
      return seal;
    }
    byte[][] sealed = new byte[Workload.INPUTS][];
    for (int i = 0; i < sealed.length; i++) {
      sealed[i] = ((Buffer) seal.run(i)).bytesFrom(0);
    }
    SrtpCryptoContext receiver = context(false, suite, secrets);
    return i -> buffer.after(receiver.reverseTransformPacket(buffer.holding(sealed[i]), false));
  }

  private static SrtpCryptoContext context(boolean sends, String suite, Map<String, byte[]> secrets)
      throws GeneralSecurityException {
    SrtpPolicy policy =
        suite.equals("srtp")
            ? new SrtpPolicy(
                SrtpPolicy.AESCM_ENCRYPTION, 16, SrtpPolicy.HMACSHA1_AUTHENTICATION, 20, 10, 14)
            : new SrtpPolicy(
                SrtpPolicy.AESGCM_ENCRYPTION, 16, SrtpPolicy.NULL_AUTHENTICATION, 0, 16, 12);
    policy.setSendReplayEnabled(false);
    policy.setReceiveReplayEnabled(false);
    return new SrtpCryptoContext(
        sends,
        PacketWorkloads.SSRC,
        0,
        secrets.get("master_key").clone(),
        secrets.get("master_salt").clone(),
        policy,
        new LoggerImpl("bench", Level.WARNING));
  }

  /** Jitsi works in place, so a packet is copied in first, where our suites make a new array. */
  static final class Buffer implements ByteArrayBuffer {
    private final byte[] bytes;
    private int length;

    Buffer(int capacity) {
      bytes = new byte[capacity];
    }

    Buffer holding(byte[] packet) {
      length = 0;
      append(packet, packet.length);
      return this;
    }

    Buffer after(SrtpErrorStatus status) {
      if (status != SrtpErrorStatus.OK) {
        throw new IllegalStateException("jitsi-srtp: " + status);
      }
      return this;
    }

    byte[] bytesFrom(int offset) {
      return Arrays.copyOfRange(bytes, offset, length);
    }

    @Override
    public byte[] getBuffer() {
      return bytes;
    }

    @Override
    public int getOffset() {
      return 0;
    }

    @Override
    public int getLength() {
      return length;
    }

    @Override
    public void setLength(int length) {
      this.length = length;
    }

    @Override
    public void setOffset(int offset) {
      throw new UnsupportedOperationException("the packet stays at the buffer's start");
    }

    @Override
    public boolean isInvalid() {
      return false;
    }

    @Override
    public void readRegionToBuff(int offset, int count, byte[] out) {
      System.arraycopy(bytes, offset, out, 0, count);
    }

    @Override
    public void grow(int count) {
      // The room for the tag is there from the start.
    }

    @Override
    public void append(byte[] more, int count) {
      System.arraycopy(more, 0, bytes, length, count);
      length += count;
    }

    @Override
    public void shrink(int count) {
      length -= count;
    }
  }
}
