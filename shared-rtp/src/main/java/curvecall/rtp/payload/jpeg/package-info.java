/** JPEG files as RFC 2435 payloads. */
package curvecall.rtp.payload.jpeg;
