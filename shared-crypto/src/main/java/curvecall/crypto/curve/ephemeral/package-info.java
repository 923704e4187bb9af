/** Derives a new curve from a seed. */
package curvecall.crypto.curve.ephemeral;
