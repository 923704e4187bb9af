package curvecall.client;

import curvecall.io.media.PcapWriter;
import curvecall.io.system.Clock;
import curvecall.io.system.DiskWriter;
import curvecall.io.system.UdpSocket;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;

/** The logs of the control messages in one folder. Calls without media share them. */
final class CallLogs implements Closeable {
  private static final String PROBE_COLUMNS =
      "client_send_ns,server_receive_ns,server_send_ns,client_receive_ns";
  private static final String SETUP_COLUMNS =
      "hello_ns,handshake_ns,client_keys_ns,server_keys_ns,flights,datagrams,bytes,sync_ns,status";

  final Path folder;
  final DiskWriter disk;
  final DiskWriter.Log probes;
  final DiskWriter.Log setups;
  private final PcapWriter pcap;

  CallLogs(ClientContext context, Path folder) throws IOException {
    this.folder = Files.createDirectories(folder);
    disk = context.threads().newDiskWriter();
    probes = disk.openLog(folder.resolve("probes.csv"), PROBE_COLUMNS);
    setups = disk.openLog(folder.resolve("setups.csv"), SETUP_COLUMNS);
    pcap =
        context.settings().pcap()
            ? new PcapWriter(folder.resolve("wire.pcap"), context.clock().nowNs())
            : null;
  }

  void capture(byte[] datagram, InetSocketAddress from, InetSocketAddress to, long atNs) {
    if (pcap != null) {
      disk.submit(() -> pcap.add(datagram, from, to, atNs));
    }
  }

  /** The same socket, but the capture gets what it sends. */
  UdpSocket capturing(UdpSocket socket, Clock clock) {
    if (pcap == null) {
      return socket;
    }
    return new UdpSocket() {
      @Override
      public void listen(Listener listener) {
        socket.listen(listener);
      }

      @Override
      public void send(ByteBuf datagram, InetSocketAddress to) throws IOException {
        capture(ByteBufUtil.getBytes(datagram), address(), to, clock.nowNs());
        socket.send(datagram, to);
      }

      @Override
      public long overflowed() throws IOException {
        return socket.overflowed();
      }

      @Override
      public InetSocketAddress address() {
        return socket.address();
      }

      @Override
      public void close() throws IOException {
        socket.close();
      }
    };
  }

  @Override
  public void close() throws IOException {
    if (pcap != null) {
      disk.submit(pcap::close);
    }
    disk.close();
  }
}
