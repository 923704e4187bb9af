package curvecall.rtp.payload;

import java.util.Optional;
import java.util.stream.Stream;

/** The codecs of RFC 3551 whose payloads are plain audio samples. */
public enum Pcm {
  PCMU,
  PCMA,
  L16;

  public static Optional<Pcm> of(MediaFormat format) {
    return Stream.of(values()).filter(pcm -> pcm.name().equals(format.codec())).findFirst();
  }

  public int bytesPerSample() {
    return this == L16 ? 2 : 1;
  }

  /** A payload as 16-bit samples. */
  public short[] decode(byte[] payload) {
    short[] samples = new short[payload.length / bytesPerSample()];
    for (int i = 0; i < samples.length; i++) {
      samples[i] =
          (short)
              switch (this) {
                case PCMU -> expandMuLaw(payload[i]);
                case PCMA -> expandALaw(payload[i]);
                case L16 -> (payload[2 * i] << 8) | (payload[2 * i + 1] & 0xff);
              };
    }
    return samples;
  }

  // A G.711 code is a sign, a 3-bit segment and a 4-bit step, sent with all bits (mu-law) or the
  // even bits (A-law) inverted. It stands for the middle of its step.
  private static int expandMuLaw(byte code) {
    int bits = ~code;
    int magnitude = ((2 * (bits & 15) + 33) << ((bits >> 4) & 7)) - 33;
    return 4 * ((bits & 0x80) == 0 ? magnitude : -magnitude);
  }

  private static int expandALaw(byte code) {
    int bits = code ^ 0x55;
    int segment = (bits >> 4) & 7;
    int magnitude = segment == 0 ? 2 * (bits & 15) + 1 : (2 * (bits & 15) + 33) << (segment - 1);
    return 8 * ((bits & 0x80) == 0 ? -magnitude : magnitude);
  }
}
