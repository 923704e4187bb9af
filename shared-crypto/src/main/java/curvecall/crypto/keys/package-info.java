/** Reads and writes key files. */
package curvecall.crypto.keys;
