package curvecall.server;

import curvecall.io.endpoint.Options;
import curvecall.io.endpoint.Slowdown;
import curvecall.io.stream.CallThreads;
import curvecall.io.system.Clock;
import curvecall.io.system.ControlPipe;
import curvecall.io.system.UdpSocket;
import java.nio.file.Path;
import java.util.HexFormat;

/** What all the calls of a server share. */
record ServerContext(
    ServerOrder settings, UdpSocket socket, CallThreads threads, ControlPipe pipe) {
  Clock clock() {
    return threads.clock();
  }

  Options options() {
    return settings.options();
  }

  long patienceNs() {
    return settings.patienceMs() * 1_000_000;
  }

  Slowdown slowdown() {
    return new Slowdown(options().slowdown(), clock());
  }

  Path folderOf(long callId) {
    return settings.folder().resolve(HexFormat.of().toHexDigits(callId));
  }
}
