/** How an endpoint agrees its keys: it takes notices, and gives notices and keys. */
package curvecall.rtp.keying;
