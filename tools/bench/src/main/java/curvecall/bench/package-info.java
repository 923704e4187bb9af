/** The benchmark commands, and their ways of timing. */
package curvecall.bench;
