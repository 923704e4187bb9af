/** Curves, their checks and files, and the operations that an engine must offer on them. */
package curvecall.crypto.curve;
