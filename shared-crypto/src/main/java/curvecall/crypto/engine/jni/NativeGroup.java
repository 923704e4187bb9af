package curvecall.crypto.engine.jni;

import curvecall.crypto.BadInputException;
import curvecall.crypto.curve.Curve;
import curvecall.crypto.curve.Curves;
import curvecall.crypto.curve.Group;
import curvecall.crypto.curve.Product;
import curvecall.crypto.curve.Scalar;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Checks the arguments of the C code, and packs them for it. It is thread-safe, and all calls on a
 * curve share one, so that their products can share a batch.
 */
public final class NativeGroup implements Group {
  /** In the order of group.h. */
  private static final List<String> CURVES = List.of("EW256357", "P-256");

  private static final int SCALAR_BYTES = 32;
  private static final int POINT_BYTES = 65;
  private static final Map<Key, NativeGroup> SHARED = new ConcurrentHashMap<>();
  private static final ThreadLocal<Arguments> ARGUMENTS = ThreadLocal.withInitial(Arguments::new);

  private final Curve curve;
  private final int curveNumber;
  private final NativePath path;
  private final FixedPoint base;

  private record Key(Curve curve, NativePath path) {}

  /** Outside the heap, where the collector does not copy them. */
  private record Tables(NativeGroup group, ByteBuffer buffer) implements FixedPoint {
    @Override
    public byte[] multiply(Scalar k) {
      Product product = Product.of(k, this);
      group.multiplyAll(List.of(product));
      return product.resultOfValidPoint();
    }
  }

  /** Those of one call into C, reused so that a packet makes little garbage. */
  private static final class Arguments {
    final Product[] products = new Product[NativeLibrary.mostProducts()];
    final byte[] scalars = new byte[products.length * SCALAR_BYTES];
    final byte[] points = new byte[products.length * POINT_BYTES];
    final byte[] validities = new byte[products.length];
    final ByteBuffer[] tables = new ByteBuffer[products.length];
    int count;

    void wipe() {
      Arrays.fill(scalars, 0, count * SCALAR_BYTES, (byte) 0);
      Arrays.fill(points, 0, count * POINT_BYTES, (byte) 0);
      Arrays.fill(validities, 0, count, (byte) NativeLibrary.VALID);
      Arrays.fill(products, 0, count, null);
      Arrays.fill(tables, 0, count, null);
      count = 0;
    }
  }

  private NativeGroup(Key key) {
    curve = key.curve();
    path = key.path();
    curveNumber = numberOf(curve);
    if (curveNumber < 0 || path.obstacle().isPresent()) {
      throw new IllegalArgumentException("no native code runs here for " + key);
    }
    try {
      base = fix(curve.generator());
    } catch (BadInputException e) {
      throw new IllegalStateException("the C code's constants are not those of the curve", e);
    }
  }

  public static Group of(Curve curve, NativePath path) {
    return SHARED.computeIfAbsent(new Key(curve, path), NativeGroup::new);
  }

  public static boolean supports(Curve curve) {
    return numberOf(curve) >= 0;
  }

  private static int numberOf(Curve curve) {
    return Curves.builtIn(curve).map(known -> CURVES.indexOf(known.name())).orElse(-1);
  }

  @Override
  public Curve curve() {
    return curve;
  }

  @Override
  public boolean hasLanes() {
    return path == NativePath.IFMA;
  }

  @Override
  public FixedPoint base() {
    return base;
  }

  @Override
  public byte[] multiplyBase(Scalar k) {
    return base.multiply(k);
  }

  @Override
  public byte[] multiply(Scalar k, byte[] point) throws BadInputException {
    Product product = Product.of(k, point);
    multiplyAll(List.of(product));
    return product.result();
  }

  @Override
  public FixedPoint fix(byte[] point) throws BadInputException {
    curve.checkEncoding(point);
    ByteBuffer buffer = ByteBuffer.allocateDirect(NativeLibrary.tableBufferBytes());
    int validity = NativeLibrary.fix(curveNumber, path.number, point, buffer);
    if (validity != NativeLibrary.VALID) {
      throw refusal(validity);
    }
    return new Tables(this, buffer);
  }

  @Override
  public void multiplyAll(List<Product> products) {
    Arguments arguments = ARGUMENTS.get();
    try {
      for (int i = 0; i < products.size(); i++) {
        Product product = products.get(i);
        // One call takes fixed points, or else points that are used once.
        boolean sameKind = (product.fixed() == null) == (arguments.tables[0] == null);
        if (!sameKind || arguments.count == arguments.products.length) {
          compute(arguments);
        }
        add(arguments, product);
      }
      compute(arguments);
    } finally {
      arguments.wipe();
    }
  }

  private void add(Arguments arguments, Product product) {
    byte[] scalar = product.scalar().bytes();
    int at = arguments.count;
    if (scalar.length != SCALAR_BYTES) {
      throw new IllegalArgumentException("the scalar is of another curve");
    }
    if (product.fixed() == null) {
      try {
        curve.checkEncoding(product.point());
      } catch (BadInputException e) {
        product.fail(e);
        return;
      }
      System.arraycopy(product.point(), 0, arguments.points, at * POINT_BYTES, POINT_BYTES);
    } else if (product.fixed() instanceof Tables tables && tables.group() == this) {
      arguments.tables[at] = tables.buffer();
    } else {
      throw new IllegalArgumentException("the fixed point is of another group");
    }
    System.arraycopy(scalar, 0, arguments.scalars, at * SCALAR_BYTES, SCALAR_BYTES);
    arguments.products[arguments.count++] = product;
  }

  private void compute(Arguments a) {
    if (a.count == 0) {
      return;
    }
    if (a.tables[0] == null) {
      NativeLibrary.multiply(curveNumber, path.number, a.count, a.scalars, a.points, a.validities);
    } else {
      NativeLibrary.multiplyFixed(curveNumber, path.number, a.count, a.scalars, a.tables, a.points);
    }
    for (int i = 0; i < a.count; i++) {
      if (a.validities[i] == NativeLibrary.VALID) {
        a.products[i].complete(
            Arrays.copyOfRange(a.points, i * POINT_BYTES, (i + 1) * POINT_BYTES));
      } else {
        a.products[i].fail(refusal(a.validities[i]));
      }
    }
    a.wipe();
  }

  private BadInputException refusal(int validity) {
    return validity == NativeLibrary.COORDINATE_TOO_LARGE
        ? curve.coordinateTooLarge()
        : curve.notOnCurve();
  }
}
