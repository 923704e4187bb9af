/** JPEG frames as RFC 2435 payloads, and back. */
package curvecall.rtp.payload.jpeg;
