package curvecall.io.system;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;

/** A host and port, as an order gives them. */
public record Address(String host, int port) {
  public InetSocketAddress resolve() throws IOException {
    return new InetSocketAddress(InetAddress.getByName(host), port);
  }
}
