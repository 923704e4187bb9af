/** The tuned engine: our own constant-time arithmetic for 256-bit curves. */
package curvecall.crypto.engine.tuned;
