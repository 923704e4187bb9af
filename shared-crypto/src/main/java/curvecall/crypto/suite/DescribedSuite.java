package curvecall.crypto.suite;

import curvecall.crypto.suite.Description.Promise;

/** What a suite says of itself, which its options fix once and for all. */
public abstract class DescribedSuite implements Suite {
  private final String name;
  private final String description;
  private final Promise promise;

  public DescribedSuite(String name, String description, Promise promise) {
    this.name = name;
    this.description = description;
    this.promise = promise;
  }

  @Override
  public final String name() {
    return name;
  }

  @Override
  public final String summary() {
    return description;
  }

  @Override
  public final Promise promise() {
    return promise;
  }
}
