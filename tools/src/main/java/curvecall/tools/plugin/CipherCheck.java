package curvecall.tools.plugin;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import curvecall.crypto.BadInputException;
import curvecall.crypto.plugin.Plugin;
import curvecall.crypto.plugin.PluginCipher;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Tries a library's cipher as a call on a bad link would. */
final class CipherCheck {
  private static final int HEADER_BYTES = 12;
  private static final int EXTENDED_HEADER_BYTES = 28;
  private static final int EVERY_LENGTH_BELOW = 66;
  private static final List<Integer> LONGER = List.of(127, 128, 160, 255, 256, 1024, 1400, 9000);
  private static final List<Integer> ALTERED_LENGTHS = List.of(0, 33, 160, 1400);

  /** Of a longer field, the bits between its two ends are only sampled. */
  private static final int BITS_AT_AN_END = 256;

  private static final int LENGTHS_AT_AN_END = 32;
  private static final int STRIDE = 61;

  // The same draws each time, so that a library gets the same mark in every run and on every host.
  private final Random random = new Random(1);
  private final Plugin plugin;
  private final PluginCipher sender;
  private final PluginCipher receiver;
  private final PluginCipher stranger;

  /** It encrypts if a payload does not show in its packet, which proves no more than that. */
  record Findings(boolean encrypts, boolean authenticates) {}

  private record Packet(byte[] nonce, byte[] header, byte[] plain, byte[] sealed) {}

  CipherCheck(Plugin plugin) {
    this.plugin = plugin;
    byte[] key = draw(PluginCipher.KEY_BYTES);
    sender = plugin.cipher(key);
    receiver = plugin.cipher(key);
    stranger = plugin.cipher(draw(PluginCipher.KEY_BYTES));
  }

  /** Refuses a cipher that does not open what it sealed. */
  Findings run() throws BadInputException {
    List<Packet> packets = new ArrayList<>();
    IntStream.range(0, EVERY_LENGTH_BELOW).forEach(length -> packets.add(seal(length)));
    LONGER.forEach(length -> packets.add(seal(length)));
    for (Packet packet : packets) {
      requireOpens(packet, "");
    }
    List<Packet> shuffled = new ArrayList<>(LONGER.stream().map(this::seal).toList());
    Collections.shuffle(shuffled, random);
    for (Packet packet : shuffled) {
      requireOpens(packet, " when packets came out of order");
    }
    long accepted = 0;
    for (int length : ALTERED_LENGTHS) {
      Packet packet = seal(length);
      long ofThisOne = acceptedForgeries(packet);
      // A cipher that has taken a forgery may count the real packet as a replay.
      if (ofThisOne == 0) {
        requireOpens(packet, " after forgeries of it");
      }
      accepted += ofThisOne;
    }
    return new Findings(shuffled.stream().noneMatch(CipherCheck::showsPayload), accepted == 0);
  }

  private static boolean showsPayload(Packet packet) {
    return new String(packet.sealed(), ISO_8859_1).contains(new String(packet.plain(), ISO_8859_1));
  }

  private Packet seal(int length) {
    byte[] nonce = draw(PluginCipher.NONCE_BYTES);
    byte[] header = draw(length % 3 == 1 ? EXTENDED_HEADER_BYTES : HEADER_BYTES);
    byte[] plain = draw(length);
    return new Packet(nonce, header, plain, sender.seal(nonce, header, plain));
  }

  private void requireOpens(Packet packet, String when) throws BadInputException {
    byte[] opened = receiver.open(packet.nonce(), packet.header(), packet.sealed());
    if (!Arrays.equals(opened, packet.plain())) {
      throw plugin.refusal(
          "does not open what it sealed: it %s a payload of %d bytes%s"
              .formatted(opened == null ? "rejected" : "changed", packet.plain().length, when));
    }
  }

  /** It tries them all, as any of them may be the one on which the library crashes. */
  private long acceptedForgeries(Packet packet) {
    byte[] nonce = packet.nonce();
    byte[] header = packet.header();
    byte[] sealed = packet.sealed();
    Predicate<byte[]> opens = forged -> receiver.open(nonce, header, forged) != null;
    long resized =
        IntStream.rangeClosed(0, sealed.length + 1)
            .filter(
                length ->
                    length != sealed.length && isTried(length, sealed.length, LENGTHS_AT_AN_END))
            .filter(length -> opens.test(Arrays.copyOf(sealed, length)))
            .count();
    return resized
        + acceptedFlips(sealed, opens)
        + acceptedFlips(header, forged -> receiver.open(nonce, forged, sealed) != null)
        + (stranger.open(nonce, header, sealed) == null ? 0 : 1);
  }

  private static long acceptedFlips(byte[] field, Predicate<byte[]> opens) {
    int bits = Byte.SIZE * field.length;
    return IntStream.range(0, bits)
        .filter(bit -> isTried(bit, bits, BITS_AT_AN_END))
        .filter(bit -> opens.test(flipped(field, bit)))
        .count();
  }

  private static boolean isTried(int place, int places, int atAnEnd) {
    return place < atAnEnd || place >= places - atAnEnd || place % STRIDE == 0;
  }

  private static byte[] flipped(byte[] field, int bit) {
    byte[] copy = field.clone();
    copy[bit / Byte.SIZE] = (byte) (copy[bit / Byte.SIZE] ^ 1 << bit % Byte.SIZE);
    return copy;
  }

  private byte[] draw(int length) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    return bytes;
  }
}
