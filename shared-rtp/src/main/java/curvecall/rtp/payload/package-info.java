/** What RTP carries: a stream's format, and its plain payloads. */
package curvecall.rtp.payload;
