/** SFrame (RFC 9605). */
package curvecall.crypto.suite.sframe;
