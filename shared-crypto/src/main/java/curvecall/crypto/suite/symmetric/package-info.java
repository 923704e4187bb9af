/** What all symmetric suites share, and the suites that are only an AEAD cipher. */
package curvecall.crypto.suite.symmetric;
