package curvecall.crypto.suite;

/** How a speaker's packets reach the listeners of a conference. */
public enum Forwarding {
  /** The speaker seals a copy for each listener, and the server passes it on. */
  SEALED_FOR_EACH,
  /** The speaker seals once, under a key that it gave each listener, and the server copies that. */
  SEALED_ONCE,
  /** The speaker seals once, for the server, which opens it and seals it for each listener. */
  HOP_BY_HOP
}
