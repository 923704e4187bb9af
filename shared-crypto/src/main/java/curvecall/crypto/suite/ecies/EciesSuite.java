package curvecall.crypto.suite.ecies;

import curvecall.crypto.BadInputException;
import curvecall.crypto.curve.Curve;
import curvecall.crypto.curve.Group;
import curvecall.crypto.curve.Scalar;
import curvecall.crypto.engine.Engine;
import curvecall.crypto.suite.DescribedSuite;
import curvecall.crypto.suite.Description.Promise;
import curvecall.crypto.suite.Opener;
import curvecall.crypto.suite.Sealer;
import curvecall.crypto.suite.Suite;
import curvecall.crypto.suite.SuiteOptions;
import curvecall.crypto.suite.primitives.EphemeralKey;
import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.function.Supplier;

/**
 * ECIES on every packet, to the client's key. Anyone who saw that key could seal to it, so Param #2
 * also binds the header, the sequence number and a secret that only the two ends hold.
 */
public final class EciesSuite extends DescribedSuite {
  private static final int LONGEST_REUSE = 1000;

  /** Enough for packets that a link has reordered across a few changes of key. */
  private static final int REMEMBERED_KEYS = 4;

  private final EciesOptions options;
  private final int packetsPerKey;

  public EciesSuite(SuiteOptions given) throws BadInputException {
    this(EciesOptions.read(given), given.number("rekey", 1, 1, LONGEST_REUSE), given.name());
  }

  private EciesSuite(EciesOptions options, int packetsPerKey, String name) {
    super(name, describe(options, packetsPerKey), Promise.TO_THE_RECEIVERS_KEY);
    this.options = options;
    this.packetsPerKey = packetsPerKey;
  }

  private static String describe(EciesOptions options, int packetsPerKey) {
    return "ECIES with a fresh key for every %s: %s."
        .formatted(
            packetsPerKey == 1 ? "packet" : packetsPerKey + " packets", options.primitives());
  }

  @Override
  public List<String> weaknesses() {
    return options.weaknesses().stream().map(weakness -> name() + " " + weakness).toList();
  }

  @Override
  public boolean usesCurve() {
    return true;
  }

  @Override
  public void check(Curve curve) throws BadInputException {
    options.point().check(curve);
  }

  @Override
  public int warmupPackets(Engine engine) {
    return engine.warmupPackets();
  }

  @Override
  public Optional<Suite> withoutShortcuts() {
    return packetsPerKey == 1 ? Optional.empty() : Optional.of(new EciesSuite(options, 1, name()));
  }

  @Override
  public int packetsInACycle() {
    return packetsPerKey == 1 ? 1 : packetsPerKey * (REMEMBERED_KEYS + 1);
  }

  @Override
  public int sealedLength(Curve curve, int plainLength) {
    return options.sealedLength(curve, plainLength);
  }

  Ecies on(Group group) {
    return new Ecies(group, options);
  }

  @Override
  public Offer offer(Group group, SecureRandom random) {
    EphemeralKey key = EphemeralKey.generate(group, random);
    return new Offer() {
      @Override
      public byte[] keyMaterial() {
        return key.publicPoint();
      }

      @Override
      public Opener accept(byte[] answered, byte[] context) throws BadInputException {
        return new PacketOpener(on(group), key.secret(), key.callSecret(answered, context));
      }
    };
  }

  @Override
  public Answer answer(Group group, byte[] offered, byte[] context, SecureRandom random)
      throws BadInputException {
    Ecies ecies = on(group);
    Group.FixedPoint client = ecies.recipient(offered);
    EphemeralKey key = EphemeralKey.generate(group, random);
    byte[] secret = key.callSecret(offered, context);
    Supplier<Scalar> scalars = Scalar.source(group.curve(), random);
    return new Answer(
        key.publicPoint(),
        new PacketSealer(ecies, () -> ecies.encapsulate(client, scalars.get()), secret));
  }

  private final class PacketSealer implements Sealer {
    private final Queue<Ecies.Encapsulation> prepared = new ArrayDeque<>();
    private final Ecies ecies;
    private final Supplier<Ecies.Encapsulation> fresh;
    private final SharedParameters parameters;
    private Ecies.Encapsulation current;
    private long keysGiven;

    PacketSealer(Ecies ecies, Supplier<Ecies.Encapsulation> fresh, byte[] secret) {
      this.ecies = ecies;
      this.fresh = fresh;
      this.parameters = new SharedParameters(secret);
    }

    @Override
    public byte[] seal(byte[] header, long seq, byte[] payload) {
      // A key leaves the queue as it is used, so none serves more packets than it should.
      Ecies.Encapsulation key = prepared.isEmpty() ? forNextPacket() : prepared.remove();
      return ecies.seal(key, parameters.first(seq), parameters.second(header, seq), payload);
    }

    @Override
    public boolean prepareOne(int packets) {
      return prepared.size() < packets && prepared.add(forNextPacket());
    }

    private Ecies.Encapsulation forNextPacket() {
      if (keysGiven++ % packetsPerKey == 0) {
        current = fresh.get();
      }
      return current;
    }
  }

  /** Every packet carries its U, so whichever of a key's packets comes first pays for the rest. */
  private final class PacketOpener implements Opener {
    private final Deque<Ecies.Encapsulation> remembered = new ArrayDeque<>();
    private final Ecies ecies;
    private final Scalar privateKey;
    private final SharedParameters parameters;

    PacketOpener(Ecies ecies, Scalar privateKey, byte[] secret) {
      this.ecies = ecies;
      this.privateKey = privateKey;
      this.parameters = new SharedParameters(secret);
    }

    @Override
    public byte[] open(byte[] header, long seq, byte[] cryptogram) throws BadInputException {
      byte[] point = ecies.encodedPoint(cryptogram);
      Ecies.Encapsulation known = packetsPerKey == 1 ? null : recall(point);
      Ecies.Encapsulation key = known == null ? ecies.decapsulate(privateKey, point) : known;
      byte[] plain =
          ecies.open(key, parameters.first(seq), parameters.second(header, seq), cryptogram);
      // Only now, so that a forgery cannot push a real key out.
      if (known == null && packetsPerKey > 1) {
        remembered.addFirst(key);
        if (remembered.size() > REMEMBERED_KEYS) {
          remembered.removeLast();
        }
      }
      return plain;
    }

    private Ecies.Encapsulation recall(byte[] point) {
      for (Ecies.Encapsulation key : remembered) {
        if (Arrays.equals(key.encodedPoint(), point)) {
          return key;
        }
      }
      return null;
    }

    @Override
    public Map<String, byte[]> secrets() {
      return Map.of(
          "private_key", privateKey.bytes().clone(), "call_secret", parameters.secret.clone());
    }
  }

  /** Param #1 and Param #2, in buffers that serve packet after packet. */
  private final class SharedParameters {
    private final byte[] secret;
    private final ByteBuffer first = ByteBuffer.allocate(packetsPerKey == 1 ? 0 : Long.BYTES);
    private ByteBuffer second = ByteBuffer.allocate(0);

    SharedParameters(byte[] secret) {
      this.secret = secret;
    }

    /** Where packets share a key agreement, the sequence number gives each its own keys. */
    byte[] first(long seq) {
      return packetsPerKey == 1 ? first.array() : first.putLong(0, seq).array();
    }

    /**
     * Outside DHAES mode nothing else marks where the ciphertext ends, so the header's length does.
     */
    byte[] second(byte[] header, long seq) {
      int length =
          header.length + Long.BYTES + secret.length + (options.dhaes() ? 0 : Integer.BYTES);
      if (second.capacity() != length) {
        second = ByteBuffer.allocate(length);
      }
      second.clear().put(header).putLong(seq).put(secret);
      return (options.dhaes() ? second : second.putInt(header.length)).array();
    }
  }
}
