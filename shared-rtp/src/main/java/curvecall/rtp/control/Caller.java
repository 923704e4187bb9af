package curvecall.rtp.control;

import curvecall.rtp.control.Message.Accept;
import curvecall.rtp.control.Message.Cookie;
import curvecall.rtp.control.Message.Hello;
import curvecall.rtp.control.Message.Phase;
import curvecall.rtp.control.Message.Probe;
import curvecall.rtp.control.Message.Refuse;
import curvecall.rtp.control.Message.Reply;
import java.util.Arrays;
import java.util.Optional;

/**
 * The client's side of a call, without I/O: messages and the time go in, messages come out. The
 * client repeats its last message until the answer comes, and the server only ever answers, so
 * loss, duplication and reordering need no other handling.
 */
public final class Caller {
  private static final long NS_PER_MS = 1_000_000;

  /** For probes, and for the hello while the round trip is unknown. */
  private static final long RETRY_NS = 100_000_000L;

  /** After a first repeat, so that a long and lossy path still gets many tries in the patience. */
  private static final long LONGEST_LATER_RETRY_NS = 500_000_000L;

  /** Not a multiple of a packet interval, so that probes do not keep coinciding with packets. */
  static final long KEEPALIVE_NS = 253_000_000L;

  /** After this much silence, keepalives go at the rate of retries. */
  private static final long SILENCE_NS = 1_000_000_000L;

  private static final int SYNC_SAMPLES = 8;
  private static final int BYE_TRIES = 5;

  /** At the end, a quiet link may only mean that requests for repair were lost. */
  private static final int REQUESTS_TO_LINGER_FOR = 3;

  private final long patienceNs;
  private final long lingerNs;
  private final long startNs;
  private final RoundTrip roundTrip;
  private long lastSampledNs; // when the newest probe that was answered had left
  private long repairNs;
  private Hello hello;
  private boolean accepted;
  private boolean samplesClocks;
  private Phase phase = Phase.SYNC;
  private int sentInStep;
  private int sentInPhase;
  private int repliesInPhase;
  private long nextSendNs;
  private long lastHeardNs;
  private long lastMediaNs;
  private long cookieNs = -1;
  private long syncStartNs;
  private long syncNs = -1;
  private long packetsAnnounced = Reply.NOT_ENDED;
  private long phaseStartNs;
  private boolean sitsOutSilence;
  private long mediaEndNs;
  private boolean held = true;
  private boolean ended;

  /** The call cannot go on. */
  public static final class Failed extends Exception {
    private static final long serialVersionUID = 1;

    /** Nothing came from the server in time. Otherwise it refused the call. */
    public final boolean silence;

    Failed(String message, boolean silence) {
      super(message);
      this.silence = silence;
    }
  }

  /**
   * Gives up after {@code patienceNs} without a datagram from the server. After the stream's end,
   * waits until no media has come for {@code lingerNs}.
   */
  public Caller(Hello hello, long patienceNs, long lingerNs, RoundTrip roundTrip, long nowNs) {
    this.hello = hello;
    this.roundTrip = roundTrip;
    this.patienceNs = patienceNs;
    this.lingerNs = lingerNs;
    startNs = nextSendNs = lastHeardNs = lastMediaNs = lastSampledNs = nowNs;
  }

  /** The message to send now, if it is time for one. */
  public Optional<Message> poll(long nowNs) throws Failed {
    if (ended || nowNs - nextSendNs < 0) {
      return Optional.empty();
    }
    boolean timedOut = nowNs - lastHeardNs > patienceNs;
    if (phase == Phase.DRAIN
        && nowNs - lingerEndNs() >= 0
        && (repliesInPhase >= SYNC_SAMPLES || timedOut)) {
      enter(Phase.BYE, nowNs);
    } else if (sitsOutSilence && phase == Phase.PLAY) {
      if (timedOut && nowNs - mediaEndNs > patienceNs) {
        enter(Phase.BYE, nowNs);
      }
    } else if (timedOut && phase.compareTo(Phase.DRAIN) < 0) {
      String silence =
          accepted ? "the server fell silent for %d s" : "no answer to the hello in %d s";
      throw new Failed(silence.formatted(patienceNs / 1_000_000_000L), true);
    }
    if (phase == Phase.BYE && sentInPhase == BYE_TRIES) {
      ended = true;
      return Optional.empty();
    }
    if (!accepted) {
      nextSendNs = nowNs + handshakeWaitNs();
      sentInStep++;
      return Optional.of(hello.sentAt(elapsedMs(nowNs)));
    }
    syncStartNs = phase == Phase.SYNC && sentInPhase == 0 ? nowNs : syncStartNs;
    sentInPhase++;
    boolean keepingAlive =
        phase == Phase.PLAY && repliesInPhase > 0 && nowNs - lastHeardNs < SILENCE_NS;
    nextSendNs = nowNs + (keepingAlive ? KEEPALIVE_NS : RETRY_NS);
    if (phase == Phase.DRAIN && lingerEndNs() - nowNs > 0) {
      nextSendNs = nowNs + Math.min(RETRY_NS, lingerEndNs() - nowNs);
    }
    return Optional.of(new Probe(hello.nonce(), phase, nowNs, roundTrip.latestNs()));
  }

  private long lingerEndNs() {
    long forRepairNs = Math.min(repairNs, REQUESTS_TO_LINGER_FOR * roundTrip.timeoutNs());
    return lastMediaNs + lingerNs + forRepairNs;
  }

  private long handshakeWaitNs() {
    if (cookieNs < 0) {
      return RETRY_NS;
    }
    long firstNs = retryMs() * NS_PER_MS;
    return sentInStep == 0 ? firstNs : Math.min(firstNs, LONGEST_LATER_RETRY_NS);
  }

  private int elapsedMs(long nowNs) {
    return (int) ((nowNs - startNs) / NS_PER_MS) & Message.TIME_MASK;
  }

  /** See {@link Hello#retryMs}. Valid once the cookie has come. */
  public int retryMs() {
    return hello.retryMs();
  }

  /** Takes an authentic message of this connection. Returns whether it was of use. */
  public boolean onMessage(Message message, long nowNs) throws Failed {
    if (message instanceof Refuse refuse && phase == Phase.SYNC) {
      throw new Failed("the server refused the call: " + refuse.reason(), false);
    } else if (message instanceof Reply reply && accepted) {
      onReply(reply, nowNs);
    } else if (message instanceof Cookie cookie && !accepted) {
      onCookie(cookie, nowNs);
    } else if (message instanceof Accept accept && !accepted) {
      repairNs = accept.stream().format().repairNs();
      accepted = true;
      enter(Phase.SYNC, nowNs);
    } else {
      return false;
    }
    lastHeardNs = nowNs;
    return true;
  }

  private void onCookie(Cookie cookie, long nowNs) {
    if (!Arrays.equals(cookie.cookie(), hello.cookie())) {
      cookieNs = cookieNs < 0 ? nowNs - startNs : cookieNs;
      int roundTripMs = (elapsedMs(nowNs) - cookie.helloSentMs()) & Message.TIME_MASK;
      hello = hello.withCookie(cookie.cookie(), roundTripMs);
      sentInStep = 0;
      nextSendNs = nowNs;
    }
  }

  /** Until then probes only keep the call alive, so that they do not hold up its keys. */
  public void sampleClocks(long nowNs) {
    samplesClocks = true;
    enter(Phase.SYNC, nowNs);
  }

  /** It asks for the media as soon as the clocks are sampled. */
  public void askForMedia() {
    held = false;
  }

  /** Whether the server has shown that it heard the request for the stream. */
  public boolean isPlaying() {
    return phase == Phase.PLAY
        ? repliesInPhase > 0 || lastMediaNs - phaseStartNs > 0
        : phase != Phase.SYNC;
  }

  /** From now on silence fails nothing. It ends the call, once the patience after this is over. */
  public void sitOutSilenceUntil(long mediaEndNs) {
    sitsOutSilence = true;
    this.mediaEndNs = mediaEndNs;
  }

  /** Ends an accepted call without asking for its stream. */
  public void hangUp(long nowNs) {
    enter(Phase.BYE, nowNs);
  }

  /** Media shows that the server is alive, even if a slow link queues its replies behind it. */
  public void onMedia(long arrivalNs) {
    lastMediaNs = Math.max(lastMediaNs, arrivalNs);
    lastHeardNs = Math.max(lastHeardNs, arrivalNs);
  }

  private void onReply(Reply reply, long nowNs) {
    if (reply.phase() != phase || !samplesClocks) {
      return;
    }
    if (reply.clientSendNs() - lastSampledNs > 0) {
      lastSampledNs = reply.clientSendNs();
      roundTrip.add(nowNs - reply.clientSendNs());
    }
    repliesInPhase++;
    syncNs = phase == Phase.SYNC && repliesInPhase == SYNC_SAMPLES ? nowNs - syncStartNs : syncNs;
    if (phase == Phase.SYNC && repliesInPhase >= SYNC_SAMPLES && !held) {
      enter(Phase.PLAY, nowNs);
    } else if (phase == Phase.PLAY && reply.packetsSent() != Reply.NOT_ENDED) {
      packetsAnnounced = reply.packetsSent();
      lastMediaNs = nowNs;
      enter(Phase.DRAIN, nowNs);
    } else if (phase == Phase.BYE) {
      ended = true;
    } else if (phase != Phase.PLAY && repliesInPhase < SYNC_SAMPLES) {
      // One probe for each reply: quick on a short path, and no queue builds on a slow one.
      nextSendNs = nowNs;
    }
  }

  private void enter(Phase next, long nowNs) {
    phase = next;
    phaseStartNs = nowNs;
    sentInPhase = 0;
    repliesInPhase = 0;
    nextSendNs = nowNs;
  }

  public long nextSendNs() {
    return nextSendNs;
  }

  public boolean ended() {
    return ended;
  }

  /** From the first hello until the cookie came, or -1. */
  public long cookieNs() {
    return cookieNs;
  }

  /** How long the clock probes before the media took, or -1. */
  public long syncNs() {
    return syncNs;
  }

  public long packetsAnnounced() {
    return packetsAnnounced;
  }
}
