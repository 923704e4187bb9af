package curvecall.io.system;

import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.DefaultMaxMessagesRecvByteBufAllocator;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.DatagramPacket;
import io.netty.channel.socket.nio.NioDatagramChannel;
import io.netty.util.ResourceLeakDetector;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.DatagramChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;

/** A real socket, read by a Netty event loop. */
public final class NettySocket implements UdpSocket {
  private static final List<Path> KERNEL_TABLES =
      List.of(Path.of("/proc/net/udp"), Path.of("/proc/net/udp6"));
  private static final int SOCKET_BUFFER_BYTES = 4 << 20;
  private static final long FULL_BUFFER_WAIT_NS = 50_000;

  static {
    // The detector takes a stack trace of every 128th buffer, which would delay arrival times.
    ResourceLeakDetector.setLevel(ResourceLeakDetector.Level.DISABLED);
  }

  /** A process may make many calls at once, and each has a socket that faces the server. */
  private static final SharedWorkers<Loop> SHARED =
      new SharedWorkers<>(Math.max(1, SharedWorkers.CORES / 2), Loop::new);

  private final SharedWorkers<Loop> loops;
  private final Loop loop;
  private final DatagramChannel socket = DatagramChannel.open();
  private final Stamps stamps = new Stamps();
  private final Channel channel;
  private final AtomicBoolean closed = new AtomicBoolean();

  private static final class Loop implements Closeable {
    final EventLoopGroup thread = new NioEventLoopGroup(1, new DefaultThreadFactory("stamp", true));

    @Override
    public void close() {
      thread.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly();
    }
  }

  /**
   * Netty reads all the datagrams that wait before it hands on the first. Only its allocator hears
   * of each at once, so that is what notes the times.
   */
  private static final class Stamps extends DefaultMaxMessagesRecvByteBufAllocator {
    private static final int MOST_IN_A_READ = 64;

    private final long[] readNs = new long[MOST_IN_A_READ];
    private long read;
    private long taken;

    Stamps() {
      super(MOST_IN_A_READ);
    }

    /** When the next datagram to be handed on was read. */
    long takeNs() {
      return readNs[(int) (taken++ % MOST_IN_A_READ)];
    }

    @Override
    public ExtendedHandle newHandle() {
      return new MaxMessageHandle() {
        /** Netty's default of 2,048 bytes would silently cut longer datagrams. */
        @Override
        public int guess() {
          return MAX_DATAGRAM_BYTES;
        }

        @Override
        public void lastBytesRead(int bytes) {
          readNs[(int) (read++ % MOST_IN_A_READ)] = Clock.SYSTEM.nowNs();
          super.lastBytesRead(bytes);
        }
      };
    }
  }

  /** With an event loop of its own. */
  public NettySocket(InetSocketAddress local) throws IOException {
    this(local, new SharedWorkers<>(1, Loop::new), false);
  }

  private NettySocket(InetSocketAddress local, SharedWorkers<Loop> loops, boolean sharesPort)
      throws IOException {
    if (sharesPort) {
      socket.setOption(StandardSocketOptions.SO_REUSEPORT, true);
    }
    this.loops = loops;
    loop = loops.take();
    ChannelFactory<Channel> factory = () -> new NioDatagramChannel(socket);
    var bound =
        new Bootstrap()
            .group(loop.thread)
            .channelFactory(factory)
            .option(ChannelOption.AUTO_READ, false)
            .option(ChannelOption.SO_RCVBUF, SOCKET_BUFFER_BYTES)
            .option(ChannelOption.SO_SNDBUF, SOCKET_BUFFER_BYTES)
            .option(ChannelOption.RCVBUF_ALLOCATOR, stamps)
            .handler(new ChannelInboundHandlerAdapter())
            .bind(local)
            .awaitUninterruptibly();
    if (!bound.isSuccess()) {
      loops.release(loop);
      throw new IOException(
          "cannot listen on UDP %s:%d: %s"
              .formatted(local.getHostString(), local.getPort(), bound.cause().getMessage()));
    }
    channel = bound.channel();
  }

  /** For one of many, which share their event loops. */
  public static UdpSocket oneOfMany(InetSocketAddress local) throws IOException {
    return new NettySocket(local, SHARED, false);
  }

  /**
   * Another socket on this one's port and event loop, which takes what is sent to one address. Any
   * other program still finds the port taken, unless it is this user's and asks to share it.
   */
  public UdpSocket alsoOn(InetAddress host) throws IOException {
    socket.setOption(StandardSocketOptions.SO_REUSEPORT, true);
    return new NettySocket(new InetSocketAddress(host, address().getPort()), loops, true);
  }

  public static UdpSocket onLoopback() throws IOException {
    return new NettySocket(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
  }

  /** A socket on the address that the route to the peer leaves from, and on no other. */
  public static UdpSocket facing(InetSocketAddress peer) throws IOException {
    try (DatagramChannel route = DatagramChannel.open().connect(peer)) {
      return oneOfMany(
          new InetSocketAddress(((InetSocketAddress) route.getLocalAddress()).getAddress(), 0));
    }
  }

  @Override
  public void listen(Listener listener) {
    channel
        .pipeline()
        .addLast(
            new SimpleChannelInboundHandler<DatagramPacket>() {
              @Override
              protected void channelRead0(ChannelHandlerContext context, DatagramPacket packet) {
                listener.onDatagram(packet.content(), packet.sender(), stamps.takeNs());
              }

              @Override
              public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
                // Netty would log it and go on, and the datagram would seem lost on the link.
                Thread thread = Thread.currentThread();
                thread.getUncaughtExceptionHandler().uncaughtException(thread, cause);
              }
            });
    channel.config().setAutoRead(true);
  }

  @Override
  public void send(ByteBuf datagram, InetSocketAddress to) throws IOException {
    ByteBuffer bytes = datagram.nioBuffer();
    while (socket.send(bytes, to) == 0 && bytes.hasRemaining()) {
      LockSupport.parkNanos(FULL_BUFFER_WAIT_NS);
    }
  }

  /** Only Linux tells; elsewhere this is 0. */
  @Override
  public long overflowed() throws IOException {
    String port = ":%04X".formatted(address().getPort());
    long drops = 0;
    for (Path table : KERNEL_TABLES.stream().filter(Files::exists).toList()) {
      for (String line : Files.readAllLines(table)) {
        if (!line.contains(port)) {
          continue; // with many calls, splitting every line for each would take seconds
        }
        String[] fields = line.strip().split(" +", -1);
        // A socket on another address may have the same port.
        if (fields[1].endsWith(port)
            && kernelAddress(fields[1].replace(port, "")).equals(address().getAddress())) {
          drops += Long.parseLong(fields[fields.length - 1]);
        }
      }
    }
    return drops;
  }

  /** The kernel prints each four bytes of an address as a number in the host's byte order. */
  private static InetAddress kernelAddress(String hex) throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(hex.length() / 2).order(ByteOrder.nativeOrder());
    bytes.asIntBuffer().put(ByteBuffer.wrap(HexFormat.of().parseHex(hex)).asIntBuffer());
    return InetAddress.getByAddress(bytes.array());
  }

  @Override
  public InetSocketAddress address() {
    return (InetSocketAddress) channel.localAddress();
  }

  @Override
  public void close() throws IOException {
    if (!closed.getAndSet(true)) {
      channel.close().awaitUninterruptibly();
      loops.release(loop);
    }
  }
}
