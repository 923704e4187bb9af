/** All of a call that is not media: its topology, its messages and their order. */
package curvecall.rtp.control;
