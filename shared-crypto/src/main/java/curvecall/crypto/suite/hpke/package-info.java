/** HPKE (RFC 9180). */
package curvecall.crypto.suite.hpke;
