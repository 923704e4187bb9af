package curvecall.crypto.suite.stack;

import curvecall.crypto.BadInputException;
import curvecall.crypto.curve.Curve;
import curvecall.crypto.engine.Engine;
import curvecall.crypto.group.Group;
import curvecall.crypto.suite.Algorithms;
import curvecall.crypto.suite.Description;
import curvecall.crypto.suite.Description.Promise;
import curvecall.crypto.suite.Forwarding;
import curvecall.crypto.suite.InBandHandshake;
import curvecall.crypto.suite.Opener;
import curvecall.crypto.suite.Suite;
import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A suite that is end to end, inside one that is hop by hop. A call takes the layers apart: each
 * agrees keys of its own, and a sealed frame is cut into pieces between them.
 */
public final class StackedSuite extends Suite {
  public static final String JOINT = "+";

  private final Suite inner;
  private final Suite outer;

  public StackedSuite(Suite inner, Suite outer) {
    super(
        inner.name() + JOINT + outer.name(),
        Collections.max(List.of(inner.curveUse(), outer.curveUse())),
        inner.unit(),
        describe(inner, outer));
    this.inner = inner;
    this.outer = outer;
  }

  private static Description describe(Suite innerSuite, Suite outerSuite) {
    Description inner = innerSuite.description();
    Description outer = outerSuite.description();
    Function<Function<Description, String>, String> both =
        part -> "%s end to end, and %s hop by hop".formatted(part.apply(inner), part.apply(outer));
    boolean usesCurve =
        innerSuite.curveUse() != CurveUse.NEVER || outerSuite.curveUse() != CurveUse.NEVER;
    return new Description(
        "End to end: %s Hop by hop: %s".formatted(inner.summary(), outer.summary()),
        new Algorithms(
            both.apply(each -> each.algorithms().keyAgreement()),
            both.apply(each -> each.algorithms().kdf()),
            both.apply(each -> each.algorithms().cipher()),
            both.apply(each -> each.algorithms().mac())),
        new Promise(
            "end to end: %s; on each hop: %s"
                .formatted(inner.promise().protects(), outer.promise().protects()),
            "end to end: " + inner.promise().doesNotProtect(),
            inner.promise().authenticates()),
        Stream.concat(inner.weaknesses().stream(), outer.weaknesses().stream()).toList(),
        Stream.concat(inner.warnings().stream(), outer.warnings().stream()).toList(),
        usesCurve ? null : inner.library());
  }

  @Override
  public List<Suite> layers() {
    return List.of(inner, outer);
  }

  /** For benchmarks, which seal a packet in both layers at once. */
  @Override
  public Offer offer(Group group, SecureRandom random) {
    Offer ofInner = inner.offer(inner.ifUsed(group), random);
    Offer ofOuter = outer.offer(outer.ifUsed(group), random);
    return new Offer(
        joined(ofInner.keyMaterial(), ofOuter.keyMaterial()),
        (answered, context) -> {
          List<byte[]> parts = split(answered);
          Opener inside = ofInner.accept(parts.get(0), context);
          Opener outside = ofOuter.accept(parts.get(1), context);
          return (header, seq, text) -> inside.open(header, seq, outside.open(header, seq, text));
        });
  }

  @Override
  public Answer answer(Group group, byte[] offered, byte[] context, SecureRandom random)
      throws BadInputException {
    List<byte[]> parts = split(offered);
    Answer inside = inner.answer(inner.ifUsed(group), parts.get(0), context, random);
    Answer outside = outer.answer(outer.ifUsed(group), parts.get(1), context, random);
    return new Answer(
        joined(inside.keyMaterial(), outside.keyMaterial()),
        (header, seq, plain) ->
            outside.sealer().seal(header, seq, inside.sealer().seal(header, seq, plain)));
  }

  private static byte[] joined(byte[] first, byte[] second) {
    ByteBuffer out = ByteBuffer.allocate(first.length + second.length + Short.BYTES);
    return out.putShort((short) first.length).put(first).put(second).array();
  }

  private static List<byte[]> split(byte[] joined) {
    int joint = Short.BYTES + ByteBuffer.wrap(joined).getShort();
    return List.of(
        Arrays.copyOfRange(joined, Short.BYTES, joint),
        Arrays.copyOfRange(joined, joint, joined.length));
  }

  @Override
  public void makeKeys(SecureRandom random) {
    layers().forEach(layer -> layer.makeKeys(random));
  }

  @Override
  public InBandHandshake inBandHandshake() {
    return outer.inBandHandshake();
  }

  @Override
  public Forwarding forwarding() {
    return inner.forwarding();
  }

  @Override
  public int warmupPackets(Engine engine) {
    return inner.warmupPackets(inner.ifUsed(engine));
  }

  @Override
  public List<Suite> earlierWarmupStages() {
    return Stream.concat(Stream.of(outer), inner.earlierWarmupStages().stream()).toList();
  }

  @Override
  public void warmUp(Curve curve, Engine engine, SecureRandom random) throws BadInputException {
    for (Suite layer : layers()) {
      layer.warmUp(layer.ifUsed(curve), layer.ifUsed(engine), random);
    }
  }

  @Override
  public int sealedLength(Curve curve, int plainLength) {
    int inside = inner.sealedLength(inner.ifUsed(curve), plainLength);
    return outer.sealedLength(outer.ifUsed(curve), inside);
  }

  @Override
  public void check(Curve curve, Engine engine) throws BadInputException {
    for (Suite layer : layers()) {
      layer.check(layer.ifUsed(curve), layer.ifUsed(engine));
    }
  }
}
