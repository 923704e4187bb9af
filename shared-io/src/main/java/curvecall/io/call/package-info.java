/** The parts of a call that both ends have: DTLS on its socket, and its streams' records. */
package curvecall.io.call;
