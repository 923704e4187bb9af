/** The parts of a call that both ends have: its socket, DTLS on it, and its streams' records. */
package curvecall.io.call;
