/** RTP packets: their headers, and the checks that an arriving one must pass. */
package curvecall.rtp.packet;
