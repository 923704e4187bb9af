package curvecall.io.call;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import curvecall.crypto.Sha256;
import curvecall.crypto.protection.Suites;
import curvecall.crypto.suite.InBandHandshake;
import curvecall.crypto.suite.InBandHandshake.Session;
import curvecall.crypto.suite.Opener;
import curvecall.io.system.Clock;
import curvecall.io.system.NettySocket;
import curvecall.io.system.UdpSocket;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.CertificateFactory;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.bouncycastle.util.encoders.Hex;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Our DTLS on the real clock: against OpenSSL on loopback, and against itself under loss. */
@Tag("slow")
class DtlsPeersTest {
  private static final Clock CLOCK = Clock.SYSTEM;
  private static final int RETRY_MS = 500;
  private static final long LIMIT_NS = 60_000_000_000L;
  private static final String SRTP =
      "-dtls1_2 -cert cert.pem -key key.pem -use_srtp SRTP_AES128_CM_SHA1_80"
          + " -keymatexport EXTRACTOR-dtls_srtp -keymatexportlen 60";

  @TempDir Path folder;

  private Process openssl(String arguments) throws IOException {
    try {
      return new ProcessBuilder(("openssl " + arguments).split(" ", -1))
          .directory(folder.toFile())
          .redirectErrorStream(true)
          .redirectOutput(folder.resolve("said").toFile())
          .start();
    } catch (IOException e) {
      assumeTrue("true".equals(System.getenv("CI")), "openssl is not installed");
      throw e;
    }
  }

  private String awaitSaid(String pattern) throws IOException {
    for (long endNs = CLOCK.nowNs() + LIMIT_NS; CLOCK.nowNs() < endNs; CLOCK.park(20_000_000)) {
      Matcher found = Pattern.compile(pattern).matcher(Files.readString(folder.resolve("said")));
      if (found.find()) {
        return found.group(1);
      }
    }
    throw new AssertionError(Files.readString(folder.resolve("said")));
  }

  @ParameterizedTest
  @CsvSource({"x25519, true", "x25519, false", "p256, true", "p256, false"})
  void opensslExportsTheSameKeys(String group, boolean weConnect) throws Exception {
    openssl(
            "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=peer"
                + " -keyout key.pem -out cert.pem")
        .waitFor();
    byte[] fingerprint;
    try (InputStream pem = Files.newInputStream(folder.resolve("cert.pem"))) {
      fingerprint =
          Sha256.of(CertificateFactory.getInstance("X.509").generateCertificate(pem).getEncoded());
    }
    InBandHandshake dtls = Suites.named("dtls-srtp:group=" + group).inBandHandshake();
    String groups = group.equals("p256") ? " -groups P-256" : " -groups X25519:P-256";
    Process peer = null;
    try (UdpSocket socket = NettySocket.onLoopback()) {
      AtomicReference<InetSocketAddress> far = new AtomicReference<>();
      DtlsChannel channel =
          new DtlsChannel(
              CLOCK,
              300,
              bytes -> socket.trySend(Unpooled.wrappedBuffer(bytes), far.get()),
              () -> true);
      socket.listen(
          (datagram, sender, arrivalNs) -> {
            far.set(sender);
            channel.add(ByteBufUtil.getBytes(datagram));
          });
      Session session;
      if (weConnect) {
        peer = openssl("s_server -accept 127.0.0.1:0 -Verify 1 " + SRTP + groups);
        int port = Integer.parseInt(awaitSaid("ACCEPT \\S+:(\\d+)\\s"));
        far.set(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
        session = channel.run(path -> dtls.connect(fingerprint, RETRY_MS, path), LIMIT_NS);
      } else {
        peer =
            openssl(
                "s_client -connect 127.0.0.1:" + socket.address().getPort() + " " + SRTP + groups);
        session = channel.run(path -> dtls.accept(fingerprint, RETRY_MS, path), LIMIT_NS);
      }
      byte[] theirs = Hex.decode(awaitSaid("Keying material: (\\p{XDigit}{120})"));
      channel.close();
      Map<String, byte[]> client =
          ((Opener) (weConnect ? session.sealer() : session.opener())).secrets();
      Map<String, byte[]> server =
          ((Opener) (weConnect ? session.opener() : session.sealer())).secrets();
      ByteBuffer ours = ByteBuffer.allocate(theirs.length);
      for (String part : List.of("master_key", "master_salt")) {
        ours.put(client.get(part)).put(server.get(part));
      }
      assertArrayEquals(theirs, ours.array());
    } finally {
      if (peer != null) {
        peer.destroyForcibly();
      }
    }
  }

  /** Each end loses one datagram: the first, or that which ends its last flight. */
  @ParameterizedTest
  @CsvSource({
    "version=1.2, 0",
    "version=1.2, 2",
    "version=1.3:group=x25519-mlkem768, 1",
    "version=1.3, 1"
  })
  void lostDatagramsAreSentAgain(String options, int lost) throws Exception {
    InBandHandshake dtls = Suites.named("dtls-srtp:" + options).inBandHandshake();
    DtlsChannel[] ends = new DtlsChannel[2];
    AtomicInteger dropped = new AtomicInteger();
    for (int end = 0; end < 2; end++) {
      int other = 1 - end;
      AtomicInteger sent = new AtomicInteger();
      Consumer<byte[]> lossy =
          datagram -> {
            if (sent.getAndIncrement() == lost) {
              dropped.incrementAndGet();
            } else {
              ends[other].add(datagram);
            }
          };
      ends[end] = new DtlsChannel(CLOCK, 1200, lossy, () -> true);
    }
    AtomicReference<Session> accepted = new AtomicReference<>();
    byte[] fingerprint = dtls.fingerprint();
    Thread server =
        CLOCK.start(
            "server",
            () ->
                accepted.set(
                    ends[1].run(path -> dtls.accept(fingerprint, RETRY_MS, path), LIMIT_NS)));
    Session client = ends[0].run(path -> dtls.connect(fingerprint, RETRY_MS, path), LIMIT_NS);
    CLOCK.join(server);
    ends[0].close();
    ends[1].close();
    assertEquals(2, dropped.get());
    byte[] header = new byte[12];
    byte[] plain = "hello".getBytes(UTF_8);
    assertArrayEquals(
        plain, accepted.get().opener().open(header, 7, client.sealer().seal(header, 7, plain)));
  }
}
