/** The control messages, and both ends of the exchange that sets up and ends a call. */
package curvecall.rtp.handshake;
