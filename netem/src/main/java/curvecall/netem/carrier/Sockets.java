package curvecall.netem.carrier;

import java.io.FilterInputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/** Lets a connected UDP socket pass for a TUN device, by giving its datagrams headers. */
final class Sockets {
  private static final int HEADERS = Ipv4.WITH_UDP_HEADER_BYTES;

  private Sockets() {}

  static Carrier.Device asDevice(Carrier.Device socket) {
    return new Carrier.Device(new Reading(socket.in()), new Writing(socket.out()));
  }

  /** A peer that has hung up refuses a datagram, and the socket's next use reports that. */
  private static void throwUnlessStale(IOException e) throws IOException {
    if (!String.valueOf(e.getMessage()).contains("refused")) {
      throw e;
    }
  }

  private static final class Reading extends FilterInputStream {
    Reading(InputStream socket) {
      super(socket);
    }

    @Override
    public int read(byte[] packet, int start, int room) throws IOException {
      while (true) {
        try {
          int length = HEADERS + Math.max(in.read(packet, start + HEADERS, room - HEADERS), 0);
          Ipv4.writeHeaders(packet, start, length);
          return length;
        } catch (IOException e) {
          throwUnlessStale(e);
        }
      }
    }
  }

  private static final class Writing extends FilterOutputStream {
    Writing(OutputStream socket) {
      super(socket);
    }

    @Override
    public void write(byte[] packet, int start, int length) throws IOException {
      try {
        out.write(packet, start + HEADERS, length - HEADERS);
      } catch (IOException e) {
        throwUnlessStale(e);
        out.write(packet, start + HEADERS, length - HEADERS);
      }
    }
  }
}
