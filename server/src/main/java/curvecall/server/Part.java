package curvecall.server;

import curvecall.rtp.keying.Keys;
import java.io.IOException;
import java.util.Optional;
import java.util.Set;

/** What the server does with a call's media. Each party's own thread calls it. */
interface Part {
  /** That party has its keys, and wants the media. */
  void join(ClientConnection client, Keys keys) throws IOException;

  /** All the parties are ready. Returns whether the server has sent all that it had to say. */
  boolean play(ClientConnection client) throws IOException;

  /** Of the server's own stream. */
  long packetsSent();

  void leave(int party);

  /** After the last party has left. Empty unless the server was an endpoint with streams. */
  Optional<Peer.CallEnded> finish(Set<Integer> vanished) throws IOException;
}
