/** Ciphers, MACs and key derivation that several families of suites share. */
package curvecall.crypto.suite.primitives;
