/** The sockets of a call, and DTLS on them. */
package curvecall.io.call;
