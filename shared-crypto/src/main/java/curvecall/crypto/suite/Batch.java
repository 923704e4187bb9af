package curvecall.crypto.suite;

import curvecall.crypto.curve.Group;
import curvecall.crypto.curve.Product;
import java.util.ArrayList;
import java.util.List;

/** The multiplications of packets that are all waiting, from one call or from many. */
public final class Batch {
  /** As many as the widest engine has lanes. */
  public static final int MOST_PACKETS = 8;

  private final List<Product> products = new ArrayList<>();
  private Group group;

  /** The product has its result after {@link #run}. Only one group's products can share lanes. */
  public Product add(Group owner, Product product) {
    if (owner != group) {
      run();
      group = owner;
    }
    products.add(product);
    return product;
  }

  public void run() {
    if (!products.isEmpty()) {
      group.multiplyAll(products);
      products.clear();
    }
  }
}
