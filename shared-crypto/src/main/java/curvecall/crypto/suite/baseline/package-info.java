/** Suites that protect nothing, to compare the others with. */
package curvecall.crypto.suite.baseline;
