package curvecall.rtp.keying;

import curvecall.crypto.BadInputException;
import curvecall.crypto.suite.InBandHandshake;
import curvecall.rtp.control.Topic;
import java.io.IOException;
import java.util.Map;

/** The ends tell each other their fingerprints, and then shake hands on the media's path. */
record InBand(InBandHandshake handshake) implements KeyAgreement {
  @Override
  public Keys agree(Legs legs, Signalling signalling) throws IOException, BadInputException {
    signalling.send(legs.peer(), Topic.FINGERPRINT, handshake.fingerprint());
    byte[] theirs = signalling.expect(Topic.FINGERPRINT);
    int retryMs = signalling.retryMs();
    Signalling.Ended ended =
        signalling.runInBand(
            path ->
                legs.dialled()
                    ? handshake.connect(theirs, retryMs, path)
                    : handshake.accept(theirs, retryMs, path));
    return new Keys(
        Map.of(legs.peer(), ended.session().sealer()),
        Map.of(legs.peer(), ended.session().opener()),
        ended.flights(),
        new byte[0]);
  }
}
